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

/** Each old name, as an error spells it, with what takes its place. */
const REPLACEMENTS: [old: RegExp, replacement: string][] = [
  [/\b(SubDagOperator|subdag(_operator)?)\b/, "TaskGroup from airflow.sdk, or TriggerDagRunOperator"],
  [/\b(Postgres|MySql|Sqlite|MsSql|Oracle|Jdbc|Snowflake|Trino)Operator\b/, SQL],
  [/operators\.(postgres|mysql|sqlite|mssql|oracle|jdbc)(_operator)?\b/, SQL],
  [/\b(SimpleHttpOperator|http_operator)\b/, "HttpOperator from airflow.providers.http.operators.http"],
  [/\bexternal_task_sensor\b/, `${STANDARD}.sensors.external_task`],
  [/\btime_delta_sensor\b/, `${STANDARD}.sensors.time_delta`],
  [/\bfile_sensor\b/, `${STANDARD}.sensors.filesystem`],
  [/\bbase_sensor_operator\b/, "BaseSensorOperator from airflow.sdk"],
  [/\bbase_hook\b/, "BaseHook from airflow.sdk"],
  [/\bairflow\.(contrib|hooks\.\w+_hook)\b/, "its provider's package, under airflow.providers"],
  [/\bapply_defaults\b/, "nothing: remove the decorator"],
  [/'(concurrency)'/, "max_active_tasks"],
  [/'(task_concurrency)'/, "max_active_tis_per_dag"],
  [/'(fail_stop)'/, "fail_fast"],
  [/argument '(timetable)'/, "schedule"],
  [/'(default_view|orientation|full_filepath)'/, "nothing: remove the argument"],
  [/'(xcom_push)'/, "do_xcom_push"],
  [/\bnone_failed_or_skipped\b/i, "none_failed_min_one_success"],
  [/'dummy'|\bDUMMY\b/, "the trigger rule always"],
  [/'next_(execution_date|ds|ds_nodash)'/, "data_interval_end"],
  [/'prev_(execution_date\w*|ds|ds_nodash)'/, "prev_data_interval_start_success"],
  [/'(yesterday|tomorrow)_ds(_nodash)?'/, "macros.ds_add(ds, days)"],
  [/'execution_date'/, "logical_date"],
];

/** Adds the new name to an error whose last line shows an old one. */
export function withNewName(message: string): string {
  const last = message.trimEnd().split("\n").at(-1) ?? "";
  for (const [old, replacement] of REPLACEMENTS) {
    const [found] = old.exec(last) ?? [];
    if (found) return `${message.trimEnd()}\nIn Airflow 3, ${found} is replaced by ${replacement}.`;
  }
  return message.trimEnd();
}
