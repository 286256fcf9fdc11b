import { execFile, execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { PythonDags } from "#src/airflow/index.js";
import { copyExamples } from "./compare/project.js";
import { writeProject } from "./support/project.js";

const CLI = join(import.meta.dirname, "../../dist/src/cli/main.js");
const HEAD = `
from datetime import datetime, timedelta
from airflow.sdk import DAG, Asset, Param, Variable, task
from airflow.providers.standard.operators.bash import BashOperator
`;

function check(folder: string, env: object = {}) {
  return new Promise<{ dags: { id: string }[]; errors: { file: string; message: string }[] }>((resolve) => {
    const options = { env: { ...process.env, ...env } };
    execFile(process.execPath, [CLI, "check", folder, "--json"], options, (_, out) => resolve(JSON.parse(out)));
  });
}

describe("a DAG file", () => {
  const project = writeProject({ "helpers.py": "LIMIT = 3", "shops.json": "[]", "load.sql": "select 1" });
  const lookUp = async ({ key }) => (key === "api_key" ? { value: "hunter2-hunter2", secret: true } : null);
  const python = new PythonDags({ watchdog: { watch() {}, forget() {} }, lookUp });
  let files = 0;
  const inspect = (source: string) => {
    project.write(`dag_${++files}.py`, HEAD + source);
    return python.inspect(project.dags, join(project.dags, `dag_${files}.py`));
  };
  const manifestOf = async (source: string) => {
    const found = await inspect(source);
    if ("error" in found) throw new Error(found.error);
    return found.dags[0].manifest;
  };
  beforeAll(() => inspect(""));
  afterAll(() => python.close().finally(project.remove));

  test("gives a mapped TaskFlow task its DAG's default_args", async () => {
    const { tasks } = await manifestOf(`
with DAG("d", default_args={"retries": 2, "pool": "etl", "retry_delay": timedelta(seconds=7)}):
    @task
    def each(x): pass
    each.expand(x=[1])`);
    expect(tasks).toMatchObject([{ retries: 2, pool: "etl", retryDelayMs: 7_000 }]);
  });

  test("takes Airflow's defaults, and keeps its operators' arguments to itself", async () => {
    const manifest = await manifestOf(
      `with DAG("d", schedule="@daily"): BashOperator(task_id="t", bash_command="echo private")`,
    );
    expect(manifest).toMatchObject({
      paused: true,
      catchup: false,
      maxActiveRuns: 16,
      maxActiveTasks: 16,
      schedule: { kind: "cron", expression: "0 0 * * *", lookbackMs: 0 },
      tasks: [{ id: "t", weightRule: "downstream", pool: "default_pool" }],
    });
    expect(JSON.stringify(manifest)).not.toContain("private");
  });

  test.each([
    ['schedule_interval="@daily"', { kind: "cron", expression: "0 0 * * *" }],
    ["schedule_interval=timedelta(days=5)", { kind: "every", duration: "P5D" }],
    ["schedule=timedelta(hours=25, seconds=61)", { kind: "every", duration: "P1DT1H1M1S", lookbackMs: 0 }],
    ["schedule_interval=None", undefined],
    ['schedule="@continuous", max_active_runs=1', { kind: "continuous" }],
    [
      'schedule=Asset("a") | (Asset("b") & Asset("c"))',
      { kind: "assets", condition: { any: ["a", { all: ["b", "c"] }] } },
    ],
    ["schedule=[]", undefined],
  ])("with %s has its schedule", async (options, schedule) => {
    expect((await manifestOf(`dag = DAG("d", start_date=datetime(2024, 1, 1), ${options})`)).schedule).toEqual(
      schedule,
    );
  });

  test("names the assets that its tasks read and write", async () => {
    const { tasks } = await manifestOf(
      `with DAG("d"): task(lambda: 1, task_id="t", inlets=[Asset("a")], outlets=[Asset("b", uri="file:///b")])()`,
    );
    expect(tasks).toMatchObject([{ inlets: ["a"], outlets: ["b", "file:///b"] }]);
  });

  test("has its params as a schema", async () => {
    const { paramsSchema } = await manifestOf(
      `dag = DAG("d", params={"n": Param(2, type="integer"), "who": Param(type="string")})`,
    );
    expect(paramsSchema).toMatchObject({ properties: { n: { type: "integer", default: 2 } }, required: ["who"] });
  });

  test("depends on its helpers, its templates and what it reads", async () => {
    const { files, againInMs } = await inspect(`
import helpers, os
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
open(os.path.join(os.path.dirname(__file__), "shops.json")).read()
with DAG("d"): SQLExecuteQueryOperator(task_id="t", sql="load.sql")`);
    const names = files.map((file) => file.slice(project.dags.length + 1)).filter((name) => !name.startsWith("dag_"));
    expect([names.sort(), againInMs]).toEqual([[".airflowignore", "helpers.py", "load.sql", "shops.json"], 300_000]);
  });

  test("depends on the templates that are included, nested in a field or mapped over", async () => {
    const names = ["included", "macros", "mapped", "nested"].map((name) => `${name}.sql`);
    for (const name of names) project.write(name, name === "included.sql" ? "{% import 'macros.sql' as m %}" : "");
    const { files } = await inspect(`
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator as Sql
with DAG("d"):
    Sql(task_id="a", sql="{% include 'included.sql' %}", parameters={"query": ["nested.sql", "absent.sql"]})
    Sql(task_id="b", sql="{% unclosed")
    Sql.partial(task_id="c").expand(sql=["mapped.sql"])`);
    expect(files.filter((file) => file.endsWith(".sql"))).toEqual(names.map((name) => join(project.dags, name)));
  });

  test("that reads a secret is loaded again, and shows the secret nowhere", async () => {
    const read = `key = Variable.get("api_key")\n`;
    const loaded = await inspect(`${read}dag = DAG("d", description=f"Uses {key}", params={"key": key, "n": 1})`);
    const broken = await inspect(`${read}raise ValueError(key)`);
    expect(loaded).toMatchObject({ againInMs: 30_000, dags: [{ manifest: { description: "Uses ***" } }] });
    expect(broken.error).toContain("ValueError: ***");
    expect(JSON.stringify([loaded, broken])).not.toContain("hunter2");
  });

  test.each([
    ["def broken(:", /dag_\d+\.py", line 5[\s\S]*SyntaxError/],
    ['BashOperator(task_id="no spaces", bash_command="")', /^Traceback.*\n.*dag_\d+\.py", line 5.*\n( {4}.*\n)*\S/],
    ["import os; os._exit(4)", /exited with code 4 while the file was loading/],
    ['dag = DAG("d", concurrency=3)', /'concurrency' is replaced by max_active_tasks/],
    ["from airflow.operators.subdag import SubDagOperator", /replaced by TaskGroup/],
    ["from airflow.operators.postgres_operator import PostgresOperator", /replaced by SQLExecuteQueryOperator/],
    ["from airflow.hooks.postgres_hook import PostgresHook", /replaced by airflow.providers.postgres.hooks.postgres/],
    ["from airflow.operators import BashOperator", /replaced by a module under airflow.providers.standard.operators/],
    ['BashOperator(task_id="t", bash_command="", xcom_push=True)', /replaced by do_xcom_push/],
    ["from airflow.hooks.base_hook import BaseHook", /replaced by BaseHook from airflow.sdk/],
    [
      'dag = DAG("d", max_consecutive_failed_dag_runs=2)',
      /"d" uses max_consecutive_failed_dag_runs, which Dagwire does not/,
    ],
    ['with DAG("d"): BashOperator(task_id="t", bash_command="", run_as_user="other")', /run_as_user in the task "t"/],
    [
      'with DAG("d"): BashOperator(task_id="t", bash_command="", end_date=datetime(2020, 1, 1)); task(lambda: 1, task_id="u")()',
      /end_date other than/,
    ],
    ["from airflow.models import DagRun\nDagRun.find()", /database access.*not allowed/i],
  ])("with %j is refused, with the cause", async (source, message) => {
    expect((await inspect(source)).error).toMatch(message);
  });

  test("leaves nothing behind in its project", () => {
    expect(
      readdirSync(project.home, { recursive: true }).filter((path) => !/^dags(\/\w+\.(py|json|sql))?$/.test(path)),
    ).toEqual([]);
  });
});

test.each([process.env.DAGWIRE_PYTHON as string, "python3"])(
  "%s tells a file's calls from its libraries'",
  (python) => {
    const source = `
import datetime, json, logging, uuid
from dagwire_observer import Observer
observer = Observer(lambda path: path == "mine.py")
with observer.watching():
    exec(compile("datetime.datetime.now(); datetime.time(1); uuid.uuid4(); logging.makeLogRecord({})", "mine.py", "exec"))
print(json.dumps(sorted(observer.calls)))`;
    const cwd = join(import.meta.dirname, "../../src/airflow/bridge");
    const calls = JSON.parse(execFileSync(python, ["-B", "-c", source], { cwd, encoding: "utf8" }));
    expect(calls).toEqual(["datetime.now", "makeLogRecord", "urandom", "uuid4"]);
  },
);

test("each of Airflow's examples loads, or names the feature that it lacks", async () => {
  const { home, dags, remove } = writeProject({});
  onTestFinished(remove);
  copyExamples(home);
  const checked = await check(dags);
  expect(checked.dags.length).toBeGreaterThan(70);
  expect(checked.errors).toEqual([
    { file: "example_asset_with_watchers.py", message: expect.stringContaining("uses an asset watcher") },
    { file: "example_custom_weight.py", message: expect.stringContaining("uses a custom priority strategy") },
    { file: "standard/example_hitl_operator.py", message: expect.stringContaining("uses assigned_users") },
  ]);
});

test.each([
  ["python3", /python3 has no Airflow.*Run `python3 -m pip install/],
  ["python-absent", /Run `python-absent -m pip install.*DAGWIRE_PYTHON[\s\S]*Cannot start python-absent/],
])("with the interpreter %s, only a file that builds a DAG is reported", async (interpreter, message) => {
  const { dags, remove } = writeProject({
    "pipeline.py": `${HEAD}dag = DAG("d")`,
    "script.py": "from airflow.models import Variable\ndef main(dag_run): pass",
    "plain.py": "print(1)",
  });
  onTestFinished(remove);
  const { errors } = await check(dags, { DAGWIRE_PYTHON: interpreter });
  expect(errors).toEqual([{ file: "pipeline.py", message: expect.stringMatching(message) }]);
});
