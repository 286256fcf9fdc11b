// A Python task names other DAGs only as it runs, so the server must check each request against the worker's token.

import { dag } from "dagwire";
import { afterAll, beforeAll, expect, test } from "vitest";
import { FolderWorker } from "#src/runner/folder-worker.js";
import { type Served, serve, writeProject } from "./support/project.js";

const REQUESTS = {
  run_state: 'ti.get_dagrun_state(dag_id, "march")',
  run_count: "ti.get_dr_count(dag_id)",
  task_count: 'ti.get_ti_count(dag_id, task_ids=["pay"])',
  task_states: 'ti.get_task_states(dag_id, run_ids=["march"])',
  previous_run:
    "task_runner.SUPERVISOR_COMMS.send(comms.GetPreviousDagRun(dag_id=dag_id, logical_date=utcnow())).dag_run.run_id",
  xcom: 'ti.xcom_pull("pay", dag_id=dag_id, run_id="march")',
  prior_xcom: 'ti.xcom_pull("pay", dag_id=dag_id, include_prior_dates=True)',
  asset_events: "len(inlet_events[Asset(dag_id)])",
};
const TRIGGERS = ["trigger", "reset"];

const project = writeProject({
  "asks.py": `
from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sdk import DAG, Asset, task
from airflow.sdk.execution_time import comms, task_runner
from airflow.sdk.timezone import utcnow
for dag_id in ("shared", "payroll"):
    with DAG(f"asks_{dag_id}"):
        asks = [${Object.entries(REQUESTS).map(
          ([id, call]) =>
            `task(lambda dag_id, ti, inlet_events: ${call}, task_id="${id}", inlets=[Asset(dag_id)])(dag_id)`,
        )}]
        options = dict(trigger_dag_id=dag_id, trigger_rule="all_done")
        asks >> TriggerDagRunOperator(task_id="trigger", **options)
        asks >> TriggerDagRunOperator(task_id="reset", trigger_run_id="march", reset_dag_run=True, **options)`,
});
let served: Served;
let worker: FolderWorker;

beforeAll(async () => {
  const others = ["shared", "payroll"].map((id) =>
    dag(id, {}, (d) => d.task("pay", { outlets: [id], run: () => 100 })),
  );
  served = await serve(others, ["shared", "payroll"]);
  for (const id of ["shared", "payroll"]) await served.run(id, { idempotencyKey: "march" });
  const dagIds = ["asks_shared", "asks_payroll", "shared"];
  const { secret: token } = await served.client.tokens.create({ name: "team", role: "WORKER", dagIds });
  worker = new FolderWorker({ dags: project.dags, notice() {} });
  await worker.connect({ url: served.server.url, token }).registered;
});
afterAll(async () => {
  await worker?.stop(0);
  await served?.stop();
  project.remove();
});

test("a task may ask about a DAG that its worker's token names, and trigger it", async () => {
  const run = await served.run("asks_shared");
  const values = await Promise.all(Object.keys(REQUESTS).map((id) => served.task(run, id).value()));
  expect(values).toEqual(["success", 1, 1, { march: { pay: "success" } }, "march", 100, 100, 1]);
  expect(run.state).toBe("SUCCESS");
});

test("each such request about another DAG fails the task, and changes nothing", async () => {
  const run = await served.run("asks_payroll");
  for (const id of [...Object.keys(REQUESTS), ...TRIGGERS]) {
    const error = { message: expect.stringContaining("Add that DAG to the token") };
    expect(await served.task(run, id).get(), id).toMatchObject({ state: "FAILED", error });
  }
  const runs = await served.client.runs.list({ dagId: "payroll" }).toArray();
  expect(runs).toHaveLength(1);
  expect(await served.task(runs[0], "pay").get()).toMatchObject({ state: "SUCCESS", attempt: 1 });
});
