import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { createClient, dag } from "dagwire";
import { bash, type PythonOptions, python } from "dagwire/operators";
import { runDag } from "dagwire/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { folderWith, runOperator } from "../operators/support.js";
import { startTestServer } from "../support/server.js";

function call(source: string, options: Partial<PythonOptions> = {}, taskOptions: object = {}) {
  const { file } = folderWith({ "job.py": source });
  return runOperator(
    python({ file: "job.py", callable: "main", ...options }),
    {
      file,
      params: { name: "é'" },
      variables: { region: "eu", limits: '{"rows": 5}' },
      connections: { shop: "postgres://me:pa%40ss-word@db:5432/sales" },
    },
    taskOptions,
  );
}

test("passes arguments and the parts of the context that are named, logs output and returns the value", async () => {
  const source =
    "def main(first, name, ds, params, logical_date, other=7):\n  print('working é')\n  return [first, name, ds, params, logical_date, other]";
  const task = await call(source, { args: [1], kwargs: { name: "{{ params.name }}" } });
  expect(task.value).toEqual([1, "é'", "2024-02-28", { name: "é'" }, "2024-02-28T00:00:00+00:00", 7]);
  expect(task.log).toContain("working é\n");
});

test("gives the whole context to **kwargs, and runs a coroutine saved on Windows", async () => {
  const task = await call(
    "\uFEFFimport dagwire\r\nasync def main(**context):\r\n  return context['ti'].task_id + context['ts_nodash'] + dagwire.variable('region')\r\n",
  );
  expect(task.value).toBe("it20240228T000000eu");
});

test("gives the dates of the previous successful run, or None", async () => {
  const { folder } = folderWith({
    "job.py": "def main(prev_data_interval_end_success): return [prev_data_interval_end_success]",
    "since.ts": `import { dag } from "dagwire"; import { python } from "dagwire/operators";
      export default dag("since", {}, (d) => d.task("t", { run: python({ file: "job.py", callable: "main" }) }));`,
  });
  const server = await startTestServer({ dags: folder });
  const client = createClient(server);
  onTestFinished(() => client.close().then(() => server.stop()));
  const runOn = async (logicalDate) =>
    (await client.runs.wait(await client.runs.trigger("since", { logicalDate }))).result;
  expect(await runOn("2020-01-01T00:00:00Z")).toEqual([null]);
  expect(await runOn("2020-01-02T00:00:00Z")).toEqual(["2020-01-01T00:00:00+00:00"]);
});

test("pushes and pulls XComs, imports its neighbours and chooses a branch", async () => {
  const { folder, file } = folderWith({
    "names.py": "BEST = 'right'",
    "job.py": [
      "import names",
      "def score(ti): ti.xcom_push(key='score', value={'a': 9})",
      "def choose(ti):",
      "  assert ti.xcom_pull(task_ids=['score', 'nope'], key='score') == [{'a': 9}, None]",
      "  return names.BEST",
    ].join("\n"),
  });
  const scored = dag("scored", {}, (d) => {
    const score = d.task("score", { run: python({ file: "job.py", callable: "score" }) });
    const choice = d.branch("choose", { after: score, run: python<string>({ file: "job.py", callable: "choose" }) });
    for (const id of ["left", "right"]) d.task(id, { after: choice });
  });
  const { tasks } = await runDag(scored, { file });
  expect([tasks.left?.state, tasks.right?.state]).toEqual(["SKIPPED", "SUCCESS"]);
  expect(readdirSync(folder).sort()).toEqual(["job.py", "names.py"]);
});

test.each([
  ["def main(): raise KeyError('lost')", "KeyError: 'lost'"],
  ["def other(): pass", "has no attribute 'main'"],
  ["def main(): return object()", "type object cannot be stored as JSON"],
  ["def main(): return 2 ** 60", "too large to be stored exactly"],
  ["from airflow import DAG", "no stand-in for airflow.DAG"],
  ["from airflow.providers.postgres.hooks.postgres import PostgresHook", "no stand-in for airflow.providers"],
  ["from airflow.models import Variable\ndef main(): Variable.get('nope')", "There is no variable nope"],
  ["import os\ndef main(): os._exit(3)", "exited with code 3"],
])("fails clearly for %j", async (source, message) => {
  expect((await call(source)).error?.message).toContain(message);
});

test("can skip, or fail without a retry", async () => {
  expect(
    (await call("class AirflowSkipException(Exception): pass\ndef main(): raise AirflowSkipException()")).state,
  ).toBe("SKIPPED");
  const failed = await call("from dagwire import FailTask\ndef main(): raise FailTask('no')", {}, { retries: 2 });
  expect(failed).toMatchObject({ state: "FAILED", attempts: 1, log: expect.stringContaining("Traceback") });
});

test("each task has a fresh process, whose threads end and whose files are flushed", async () => {
  const { folder } = folderWith();
  const source = `
import json, os, threading, time
out = open(os.environ["OUT"], "a")
def main():
    json.marks = getattr(json, "marks", 0) + 1
    out.write("unflushed ")
    threading.Thread(target=lambda: (time.sleep(0.1), out.write("late "))).start()
    return json.marks`;
  const options = { env: { OUT: `${folder}/out` } };
  expect([(await call(source, options)).value, (await call(source, options)).value]).toEqual([1, 1]);
  expect((await call("import os\ndef main(): return os.environ.get('OUT')")).value).toBe(null);
  expect(readFileSync(`${folder}/out`, "utf8")).toBe("unflushed late unflushed late ");
});

test("names an interpreter that is missing", async () => {
  expect((await call("", { interpreter: "python-absent" })).error?.message).toContain("Cannot start python-absent");
});

test("a timeout ends the interpreter, after its finally blocks", async () => {
  const { folder } = folderWith();
  const task = await call(
    "import os, time\ndef main():\n  print('pid', os.getpid())\n  try: time.sleep(50)\n  finally: open(os.environ['MARK'], 'w').close()",
    { env: { MARK: `${folder}/cleaned` } },
    { executionTimeout: "6s" },
  );
  const pid = Number(/pid (\d+)/.exec(task.log)?.[1]);
  expect([task.state, pid > 0]).toEqual(["FAILED", true]);
  expect(() => process.kill(pid, 0)).toThrow("ESRCH");
  expect(readdirSync(folder)).toEqual(["cleaned"]);
});

test("runs a callable that was written for Airflow", async () => {
  const source = `
import dataclasses, logging
from airflow.exceptions import AirflowException
from airflow.hooks.base import BaseHook
from airflow.models import Variable
from airflow.sdk import get_current_context

@dataclasses.dataclass
class Row:
    day: str

def main(macros, var, conn, ds):
    shop = BaseHook.get_connection("shop")
    logging.getLogger(__name__).info("using %s", shop.get_uri())
    Variable.set("seen", [1], serialize_json=True)
    return [
        Row(macros.ds_add(ds, 2)), var["value"].region, var["json"].get("limits")["rows"], conn.shop.port,
        Variable.get("nope", default_var=None), Variable.get("seen", deserialize_json=True),
        shop.password == "pa@ss-word", get_current_context()["dag_run"].run_type,
    ]`;
  const task = await call(source);
  expect(task.value).toEqual([{ day: "2024-03-01" }, "eu", 5, 5432, null, [1], true, "manual"]);
  expect(task.log).toContain("INFO using postgres://me:***@db:5432/sales");
});

test("a list of task ids pulls each value of a mapped task, as it does in a template", async () => {
  const pull = "ti.xcom_pull(task_ids=['list', 'doubled'])";
  const { file } = folderWith({ "job.py": `def main(ti): return ${pull}` });
  const mapped = dag("mapped", {}, (d) => {
    const list = d.task("list", { run: () => [1, 2] });
    const after = d.task("doubled", { expand: { n: list }, run: ({ n }) => n * 2 });
    d.task("python", { after, run: python({ file: "job.py", callable: "main" }) });
    d.task("template", { after, run: bash(`echo {{ ${pull} }}`) });
  });
  const { tasks } = await runDag(mapped, { file });
  expect([tasks.python?.value, tasks.template?.value]).toEqual([[[1, 2], 2, 4], "[[1, 2], 2, 4]"]);
});

test("gives the times of the task and its run", async () => {
  const task = await call(`
def main(ti, dag_run, task_reschedule_count):
    ordered = dag_run.run_after <= dag_run.start_date <= ti.start_date
    return [ordered, ti.start_date.tzname(), ti.end_date, ti.duration, dag_run.end_date, task_reschedule_count]`);
  expect(task.value).toEqual([true, "UTC", null, null, null, 0]);
});

test("gives an alert the attempt's duration, and refuses it to an alert of the whole DAG", async () => {
  const { folder, file } = folderWith({
    "job.py": `
import os
def main(**context):
    ti = context["ti"]
    repr(context)
    try: text = str(0.05 <= ti.duration == (ti.end_date - ti.start_date).total_seconds())
    except NotImplementedError as error: text = "%s, %s" % (error, context["dag_run"].end_date > context["dag_run"].start_date)
    with open(os.path.join(os.path.dirname(__file__), ti.task_id or "run"), "w") as out: out.write(text)`,
  });
  const onFailure = python({ file: "job.py", callable: "main" });
  const failing = dag("failing", { onFailure }, (d) => {
    d.task("it", { onFailure, run: bash("sleep 0.1; false") });
  });
  await runDag(failing, { file, sendAlerts: true });
  expect(["it", "run"].map((name) => readFileSync(`${folder}/${name}`, "utf8"))).toEqual([
    "True",
    "ti.duration in an alert of the whole DAG is not supported, True",
  ]);
});

test("gives the events that caused the run, by asset", async () => {
  const { folder } = folderWith({
    "job.py": `
from airflow.sdk import Asset
def main(triggering_asset_events, dag_run):
    events = triggering_asset_events
    made, posted = events[Asset("orders", uri="s3://lake/orders")]
    return [
        {asset.name: len(own) for asset, own in events.items()}, dag_run.run_type, events[Asset("other")],
        [made.source_dag_id, made.source_task_id, made.source_dag_run.logical_date, made.extra],
        [posted.source_dag_run, posted.extra, posted.timestamp >= made.timestamp, events.for_asset(name="go")[0].asset.uri],
    ]`,
    "dags.ts": `import { dag } from "dagwire"; import { python } from "dagwire/operators";
      export const producer = dag("producer", {}, (d) => { d.task("load", { outlets: ["orders"] }); });
      export const consumer = dag("consumer", { schedule: { assets: ["orders", "go"] } }, (d) =>
        d.task("t", { run: python({ file: "job.py", callable: "main" }) }));`,
  });
  const server = await startTestServer({ dags: folder });
  const client = createClient(server);
  onTestFinished(() => client.close().then(() => server.stop()));
  await client.runs.wait(await client.runs.trigger("producer", { logicalDate: "2020-01-02T00:00:00Z" }));
  await client.assets.post("orders", { extra: { rows: 5 } });
  await client.assets.post("go");
  const runs = () => client.runs.list({ dagIds: ["consumer"] }).toArray();
  await expect.poll(runs).toHaveLength(1);
  expect((await client.runs.wait((await runs())[0])).result).toEqual([
    { orders: 2, go: 1 },
    "asset_triggered",
    [],
    ["producer", "load", "2020-01-02T00:00:00+00:00", {}],
    [null, { rows: 5 }, true, "go"],
  ]);
});

test("imports from the dags folder and from its own package, and knows the DAG's file and zone", async () => {
  const { folder } = folderWith({
    "lib/util.py": "ROOT = 1",
    "team/jobs/common.py": "PACKAGE = 2",
    "team/jobs/nested.py": `
import multiprocessing
from lib.util import ROOT
from .common import PACKAGE
def total(dag): return [ROOT + PACKAGE, dag.folder]
def main(dag, task, logical_date):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return [*pool.apply(total, [dag]), task.dag.fileloc, logical_date.astimezone(dag.timezone).hour]`,
    "email/send.py": "import email.utils\ndef main(): return email.utils.quote('a')",
    "team/dags.ts": `import { dag } from "dagwire"; import { python } from "dagwire/operators";
      export default dag("nested", { timezone: "Asia/Tokyo" }, (d) => ({
        nested: d.task("nested", { run: python({ file: "jobs/nested.py", callable: "main" }) }),
        shadowed: d.task("shadowed", { run: python({ file: "../email/send.py", callable: "main" }) }),
      }));`,
  });
  const server = await startTestServer({ dags: folder });
  const client = createClient(server);
  onTestFinished(() => client.close().then(() => server.stop()));
  const { result } = await client.runs.wait(
    await client.runs.trigger("nested", { logicalDate: "2020-01-02T00:00:00Z" }),
  );
  expect(result).toEqual({ nested: [3, `${folder}/team`, `${folder}/team/dags.ts`, 9], shadowed: "a" });
});

const ASKER = `
import multiprocessing, os, signal, threading, time
from concurrent.futures import ThreadPoolExecutor
from airflow.exceptions import AirflowSkipException
from airflow.sdk import BaseHook, Variable, get_current_context

def look_up(n):
    ti = get_current_context()["ti"]
    ti.xcom_push(key="k%d" % n, value=n)
    return [Variable.get(["region", "limits"][n % 2]), BaseHook.get_connection("shop").port, ti.xcom_pull(key="k%d" % n)]
`;
const ANSWERS = Array.from({ length: 40 }, (_, n) => [n % 2 ? '{"rows": 5}' : "eu", 5432, n]);

test.each([
  "ThreadPoolExecutor(40)",
  "multiprocessing.get_context('fork').Pool(4)",
  "multiprocessing.get_context('spawn').Pool(2)",
  "multiprocessing.get_context('forkserver').Pool(2)",
])("each request from %s gets its own answer", async (pool) => {
  const source = `${ASKER}
def main():
    with ${pool} as pool: return [list(pool.map(look_up, range(40))), list(pool.map(Variable.get, ["region"]))]`;
  const task = await call(source, {}, { executionTimeout: "20s" });
  expect(task.value).toEqual([ANSWERS, ["eu"]]);
});

test.each(["fork", "spawn"])(
  "a child started by %s logs with secrets masked, and can skip the task",
  async (method) => {
    const task = await call(`${ASKER}
def leak(_):
    print("password", BaseHook.get_connection("shop").password)
    raise AirflowSkipException()
def main():
    with multiprocessing.get_context("${method}").Pool(1) as pool: pool.map(leak, [0])`);
    expect(task).toMatchObject({ state: "SKIPPED", log: expect.stringContaining("password ***\n") });
  },
);

test("children that are forked or killed in the middle of a request disturb no other", async () => {
  const source = `${ASKER}
def pester(done):
    while not done.is_set(): Variable.get("x" * 200, None), Variable.get("limits")
def main(ti):
    done, seen = threading.Event(), set()
    threading.Thread(target=pester, args=[done]).start()
    for n in range(20):
        child = os.fork()
        while child == 0: ti.xcom_push(key="large", value="x" * 300000) if n % 2 else Variable.get("limits")
        time.sleep(n / 1000)
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        seen.add(Variable.get("region"))
    done.set()
    return seen`;
  expect((await call(source, {}, { executionTimeout: "20s" })).value).toEqual(["eu"]);
});

test.each([
  ["return 'child'", 0],
  ["raise KeyError('child')", 1],
])("a forked child that ends with %s does not end the task", async (ending, code) => {
  const task = await call(`
import atexit, os
def main(ti):
    waiting, release = os.pipe()
    child = os.fork()
    if child == 0:
        os.read(waiting, 1)
        ${ending}
    atexit.register(lambda: os.write(release, b"!") and print("code", os.WEXITSTATUS(os.waitpid(child, 0)[1])))
    return "parent"`);
  expect(task).toMatchObject({ value: "parent", log: expect.stringContaining(`code ${code}\n`) });
});

test("works where the temporary folder's path is too long for a socket, and leaves nothing there", async () => {
  const folder = `${folderWith().folder}/${"long".repeat(30)}`;
  const { file } = folderWith({ "job.py": "import dagwire\ndef main(): return dagwire.variable('region')" });
  mkdirSync(folder);
  vi.stubEnv("TMPDIR", folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  const task = await runOperator(python({ file: "job.py", callable: "main" }), { file, variables: { region: "eu" } });
  expect([task.value, readdirSync(folder)]).toEqual(["eu", []]);
});
