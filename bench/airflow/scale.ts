// Python at scale on Dagwire alone: many files, many deferred tasks, and `python()` hops.
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Client, createClient } from "dagwire";
import { until } from "../../test/airflow/support/real-airflow.js";
import type { Postgres } from "../../test/support/postgres.js";
import { figure, median, printTable, timed } from "../support/figures.js";
import { launch, newDatabase } from "../support/server.js";
import { scaled } from "../support/trial.js";
import { family, megabytes } from "../support/usage.js";

const LIMIT_MS = 15 * 60_000;
const HOPS = 50;

const pipeline = (id: string): string => `from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, task
with DAG("${id}", schedule="@daily"):
    BashOperator(task_id="start", bash_command="date") >> [task(lambda: 1, task_id=f"t{n}")() for n in range(9)]
`;
const waiting = (count: number): string => `from airflow.providers.standard.sensors.date_time import DateTimeSensorAsync
from airflow.sdk import DAG, task
with DAG("waits", is_paused_upon_creation=False):
    DateTimeSensorAsync.partial(task_id="wait").expand(target_time=["2200-01-01"] * ${count})
with DAG("quick", is_paused_upon_creation=False):
    task(lambda: 1, task_id="t")()
`;
const HOPPING = `import { chain, dag } from "dagwire";
import { python } from "dagwire/operators";
const run = python({ file: "step.py", callable: "main" });
export default dag("hops", {}, (d) => void chain(...Array.from({ length: ${HOPS} }, (_, n) => d.task("t" + n, { run }))));
`;

async function serving(
  postgres: Postgres,
  files: [string, string][],
  use: (client: Client, pid: number, startedAt: number) => Promise<string[][]>,
): Promise<string[][]> {
  const dags = join(mkdtempSync(join(tmpdir(), "python-")), "dags");
  mkdirSync(dags);
  for (const [name, text] of files) writeFileSync(join(dags, name), text);
  const databaseUrl = await newDatabase(postgres);
  const startedAt = performance.now();
  const server = await launch({ dags, databaseUrl });
  const client = createClient(server);
  return use(client, server.pid, startedAt).finally(() => client.close().then(() => server.stop()));
}

const loaded = (client: Client, count: number) =>
  until("the DAGs", LIMIT_MS, async () => (await client.dags.list().toArray()).length >= count);

async function succeed(client: Client, dagId: string): Promise<void> {
  const { state } = await client.runs.wait(await client.runs.trigger(dagId));
  if (state !== "SUCCESS") throw new Error(`${dagId} ended as ${state}.`);
}

export async function pythonAtScale(postgres: Postgres): Promise<void> {
  const [files, deferred] = [scaled(500), scaled(5_000)];
  const pipelines = Array.from({ length: files }, (_, n): [string, string] => [`p${n}.py`, pipeline(`p${n}`)]);
  const loading = await serving(postgres, pipelines, async (client, _, startedAt) => {
    await loaded(client, files);
    return [[`Start and load ${files} files of 10 tasks`, `${figure((performance.now() - startedAt) / 1000)} s`]];
  });
  const deferring = await serving(postgres, [["waits.py", waiting(deferred)]], async (client, pid) => {
    await loaded(client, 2);
    await client.pools.set("default_pool", { slots: 16 });
    const { id: runId } = await client.runs.trigger("waits");
    const allDeferred = async () =>
      (await client.tasks.summaries(runId))[0]?.counts.find(({ state }) => state === "DEFERRED")?.count === deferred;
    await until("the tasks to defer", LIMIT_MS, allDeferred);
    const [pool] = await client.pools.list();
    return [
      [`Slots held by ${deferred} deferred tasks`, String(pool?.used)],
      ["Another run meanwhile", `${figure(await timed(() => succeed(client, "quick")))} ms`],
      ["Memory meanwhile", `${figure(megabytes(...family(pid)))} MB`],
    ];
  });
  const scripts: [string, string][] = [
    ["hops.ts", HOPPING],
    ["step.py", "def main(): return 1"],
  ];
  const hopping = await serving(postgres, scripts, async (client) => {
    await loaded(client, 1);
    const samples = [];
    for (let run = 0; run < 5; run++) samples.push((await timed(() => succeed(client, "hops"))) / HOPS);
    return [["A python() task", `${figure(median(samples))} ms a hop`]];
  });
  printTable("Python at scale", ["", "Dagwire"], [...loading, ...deferring, ...hopping]);
}
