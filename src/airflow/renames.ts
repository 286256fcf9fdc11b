// Airflow 2's spellings. Those of the tutorials still load, and the others get an error that gives the new one.
const STANDARD = "airflow.providers.standard";

/** Airflow 3 itself still answers to airflow.operators.bash, airflow.operators.python and the like. */
export const RENAMES = {
  modules: {
    "airflow.operators.dummy": `${STANDARD}.operators.empty`,
    "airflow.operators.dummy_operator": `${STANDARD}.operators.empty`,
    "airflow.operators.bash_operator": `${STANDARD}.operators.bash`,
    "airflow.operators.python_operator": `${STANDARD}.operators.python`,
    "airflow.operators.branch_operator": `${STANDARD}.operators.branch`,
    "airflow.operators.dagrun_operator": `${STANDARD}.operators.trigger_dagrun`,
    "airflow.operators.latest_only_operator": `${STANDARD}.operators.latest_only`,
    "airflow.operators.email_operator": "airflow.providers.smtp.operators.smtp",
  },
  names: { DummyOperator: "EmptyOperator" },
  /** Arguments of operators that no longer mean anything. */
  ignored: ["provide_context"],
};

const SQL = "SQLExecuteQueryOperator from airflow.providers.common.sql.operators.sql";

/** An old name, as an error spells it, with what takes its place. */
type Replacements = [old: RegExp, replacement: string][];

const OF_FILES: Replacements = [
  [/\b(SubDagOperator|subdag(_operator)?)\b/, "TaskGroup from airflow.sdk, or TriggerDagRunOperator"],
  [/\b(Postgres|MySql|Sqlite|MsSql|Oracle|Jdbc|Snowflake|Trino)Operator\b/, SQL],
  [/\boperators\.(postgres|mysql|sqlite|mssql|oracle|jdbc)(_operator)?\b/, SQL],
  [/\b(SimpleHttpOperator|http_operator)\b/, "HttpOperator from airflow.providers.http.operators.http"],
  [/\bbase_sensor_operator\b/, "BaseSensorOperator from airflow.sdk"],
  [/\bbase_hook\b/, "BaseHook from airflow.sdk"],
  [/\b(external_task|time_delta|time|date_time|python|bash|weekday)_sensor\b/, `${STANDARD}.sensors.$1`],
  [/\bfile_sensor\b/, `${STANDARD}.sensors.filesystem`],
  [/\bsql_sensor\b/, "airflow.providers.common.sql.sensors.sql"],
  [/\bS3_hook\b/, "airflow.providers.amazon.aws.hooks.s3"],
  [
    /\b(postgres|mysql|sqlite|oracle|jdbc|presto|http|docker|slack|samba)_(hook|operator|sensor)\b/,
    "airflow.providers.$1.$2s.$1",
  ],
  [/\bairflow\.(contrib|(hooks|operators|sensors)\.\w+)\b/, "a module of its provider, under airflow.providers"],
  [/'\w+' from 'airflow\.(operators|sensors)'/, `a module under ${STANDARD}.$1`],
  [/\bapply_defaults\b/, "nothing: remove the decorator"],
  [/(?<=argument )'concurrency'/, "max_active_tasks"],
  [/(?<=argument )'fail_stop'/, "fail_fast"],
  [/(?<=argument )'timetable'/, "schedule"],
  [/(?<=argument )'(default_view|orientation|full_filepath)'/, "nothing: remove the argument"],
  [/'task_concurrency'/, "max_active_tis_per_dag"],
  [/'xcom_push'(?=:)/, "do_xcom_push"],
  [/\bnone_failed_or_skipped\b/i, "none_failed_min_one_success"],
  [/'dummy'(?=.*TriggerRule)|\bDUMMY\b/, "the trigger rule always"],
];

const OF_CONTEXTS: Replacements = [
  [/'next_(execution_date|ds|ds_nodash)'/, "data_interval_end"],
  [/'prev_(execution_date\w*|ds|ds_nodash)'/, "prev_data_interval_start_success"],
  [/'(yesterday|tomorrow)_ds(_nodash)?'/, "macros.ds_add(ds, days)"],
  [/'execution_date'/, "logical_date"],
];

/** Adds the new name to an error, of a file or of a task, whose last line shows an old one. */
export function withNewName(text: string, of: "file" | "task"): string {
  const message = text.trimEnd();
  const last = message.split("\n").at(-1) ?? "";
  for (const [old, replacement] of of === "file" ? OF_FILES : OF_CONTEXTS) {
    const match = old.exec(last);
    const named = match && replacement.replace(/\$(\d)/g, (_, group) => match[group] as string);
    if (match) return `${message}\nIn Airflow 3, ${match[0]} is replaced by ${named}.`;
  }
  return message;
}
