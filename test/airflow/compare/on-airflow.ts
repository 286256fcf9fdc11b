import { runSql, startPostgres } from "../../support/postgres.js";
import { startAirflow, until } from "../support/real-airflow.js";
import { type Outcomes, outcomesOf } from "./outcomes.js";
import { LOGICAL_DATE, type Project } from "./project.js";

const LIMIT_MS = 30 * 60_000;
/** How many looks in a row, half a second apart, must find nothing new. */
const STEADY = 30;

function steadily(look: () => Promise<unknown>): () => Promise<boolean> {
  let [last, same]: [unknown, number] = [undefined, 0];
  return async () => {
    const seen = await look();
    [last, same] = [seen, seen && seen === last ? same + 1 : 0];
    return same >= STEADY;
  };
}

export async function runOnAirflow({ home, plan }: Project): Promise<Outcomes> {
  const postgres = await startPostgres({ fsync: "off" });
  const rows = async (sql: string) => (await runSql(postgres.url, sql)).rows;
  const env = {
    ...plan.env,
    AIRFLOW__CORE__PARALLELISM: "12",
    AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL: "3600",
  };
  try {
    const airflow = await startAirflow({ home, databaseUrl: postgres.url, env });
    try {
      await until(
        "the DAGs",
        LIMIT_MS,
        steadily(async () => (await rows("SELECT 1 FROM serialized_dag")).length),
      );
      for (const { filename, stacktrace } of await rows("SELECT filename, stacktrace FROM import_error")) {
        console.warn(`Airflow cannot load ${filename}: ${stacktrace.trim().split("\n").at(-1)}`);
      }
      const ids = (await rows("SELECT dag_id FROM dag")).map((row) => row.dag_id).filter((id) => !plan.leftOut?.[id]);
      for (const id of ids) await airflow.api("PATCH", `dags/${id}`, { is_paused: false });
      for (const id of ids.filter((id) => !plan.untriggered?.includes(id))) {
        await airflow.api("POST", `dags/${id}/dagRuns`, { logical_date: LOGICAL_DATE, conf: plan.params?.[id] ?? {} });
      }
      const ended = "SELECT bool_and(state IN ('success', 'failed')) AS ended, count(*) FROM dag_run";
      await until(
        "the runs",
        LIMIT_MS,
        steadily(() => rows(ended).then(([row]) => row.ended && row.count)),
      );
      const instance = `dag_id || run_id AS run, task_id AS "taskId", map_index AS "mapIndex"`;
      const observed = {
        runs: await rows(`SELECT dag_id || run_id AS id, dag_id AS "dagId", run_type AS type, state,
          data_interval_start AS start, data_interval_end AS end FROM dag_run`),
        tasks: await rows(`SELECT ${instance}, state FROM task_instance`),
        xcoms: await rows(`SELECT ${instance}, key, value FROM xcom`),
      };
      return outcomesOf(observed, plan);
    } finally {
      await airflow.stop();
    }
  } finally {
    await postgres.stop();
  }
}
