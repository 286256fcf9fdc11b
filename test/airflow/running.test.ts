// What the comparison with Airflow cannot show: processes, secrets, versions, people and TypeScript DAGs.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { SMTPServer } from "smtp-server";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Served, serve, writeProject } from "./support/project.js";

const HEAD = `
import os, random, time
from datetime import timedelta
from pathlib import Path
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset, BaseHook, Param, Variable, task
HERE = Path(__file__).parent
`;
const versioned = (version: string) => `${HEAD}
import sys
sys.path.append(str(HERE.parent))
from include import far
with DAG("versioned", template_searchpath=f"{HERE.parent}/include"):
    @task
    def wait():
        while not (HERE / "go").exists(): time.sleep(0.05)
    @task
    def read():
        from helpers import WORD
        return ["${version}", WORD, str(HERE)]
    @task
    def shared():
        return far.WORD
    outer = BashOperator(task_id="outer", bash_command="outer.sh")
    wait() >> [read(), shared(), outer, BashOperator(task_id="script", bash_command="say.sh")]`;

const plugin = (word: string) => `
from airflow.plugins_manager import AirflowPlugin
def word(): return "${word}"
class Words(AirflowPlugin):
    name, macros = "words", [word]`;

const TOP_LEVEL = { with_uuid: "uuid.uuid4()", with_now: "datetime.datetime.now()", with_pendulum: "pendulum.now()" };

const project = writeProject({
  "tasks.py": `${HEAD}
from airflow.providers.standard.operators.hitl import ApprovalOperator
from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.providers.standard.sensors.filesystem import FileSensor
from airflow.exceptions import AirflowSkipException
from airflow.sdk import AssetAlias
SEEN = []
def note(name):
    return lambda context: (HERE / name).write_text(f"{context['ti'].task_id} {context.get('reason') or context['exception']}")

with DAG("fresh"):
    @task
    def look(n):
        SEEN.append(n)
        return [len(SEEN), os.getpid(), random.random()]
    look.expand(n=[1, 2, 3])

with DAG("secrets"):
    @task
    def leak():
        password = BaseHook.get_connection("shop").password
        print("the password is", password, flush=True)
        os.system("env > /dev/stdout")
        return password
    @task
    def receive(password):
        print("received", password)
        return len(password)
    receive(leak())

with DAG("stubborn"):
    BashOperator(task_id="shell", bash_command=f"trap '' TERM; sleep 600 & echo $! > {HERE}/pid; wait")
    @task
    def tidy():
        try:
            (HERE / "started").touch()
            time.sleep(600)
        finally:
            (HERE / "tidied").touch()
    tidy()

with DAG("dies", on_failure_callback=note("dag_failed")):
    task(task_id="killed", on_failure_callback=note("task_failed"))(lambda: os.kill(os.getpid(), 9))()
    task(task_id="mails", email="team@example.com")(lambda: 1 / 0)()

with DAG("asks", params={"what": Param("nothing", type="string")}):
    ask = ApprovalOperator(task_id="ask", subject="Ship {{ dag_run.conf.what }} with {{ conn.shop.password }}?", params={"note": Param("", type="string")})
    ask >> task(task_id="ship")(lambda: 1)()

with DAG("defers"):
    FileSensor.partial(task_id="file", deferrable=True, poke_interval=0.2).expand(filepath=[f"{HERE}/arrived"] * 6)

with DAG("calls_typescript"):
    TriggerDagRunOperator(task_id="call", trigger_dag_id="typed", conf={"n": 2}, wait_for_completion=True, poke_interval=1)
    task(task_id="load", outlets=[Asset("orders")])(lambda: None)()

with DAG("odd"):
    @task
    def give():
        return [2**62 + 1, 1.0, "x" * 3_000_000]
    @task
    def take(values, scale, ti):
        return [repr(values[:2]), len(values[2]), ti.xcom_pull("no such task")]
    take(give(), float("nan"))
    task(task_id="long_key")(lambda ti: ti.xcom_push("k" * 300, 1))()
    task(task_id="old_name")(lambda **context: context["execution_date"])()
    @task
    def broken_connection():
        try: BaseHook.get_connection("c" * 300)
        except Exception: return "went on without it"
    broken_connection()
    task(task_id="from_backend")(lambda: print("token", Variable.get("vault_token")))()

with DAG("overruns", dagrun_timeout=timedelta(seconds=3), on_failure_callback=lambda context:
        (HERE / "overran").write_text(f"{context['reason']} {context['ti'].task_id} {context['ti'].try_number}")):
    task(task_id="last")(lambda: 1)() >> task(task_id="a_sleeper")(lambda: time.sleep(600))()

with DAG("leaves_value"):
    @task
    def stop(error, ti):
        ti.xcom_push("return_value", f"{error} {ti.try_number}")
        if error == "fail" or error == "once" and ti.try_number == 1: raise ValueError()
        if error == "skip": raise AirflowSkipException()
    @task(trigger_rule="all_done")
    def report(ti):
        return ti.xcom_pull(["fail", "skip", "once"])
    [stop.override(task_id=it, retries=1, retry_delay=0)(it) for it in ("fail", "skip", "once")] >> report()

NUMBERS, watermark, alias = {"id": 2**62 + 1, "rate": 1.0}, Asset("watermark"), AssetAlias("marks")
with DAG("sends_numbers"):
    TriggerDagRunOperator(task_id="call", trigger_dag_id="gets_conf", conf=NUMBERS)
    @task(outlets=[watermark, alias])
    def update(outlet_events):
        outlet_events[watermark].extra = NUMBERS
        outlet_events[alias].add(Asset("other"), extra=NUMBERS)
    update()
with DAG("gets_conf", params={"rate": Param(2.5, type="number")}, is_paused_upon_creation=False):
    task(task_id="t")(lambda dag_run, params: [repr(dag_run.conf), repr(params["rate"])])()
with DAG("gets_extra", schedule=[watermark], is_paused_upon_creation=False):
    @task(inlets=[watermark, alias])
    def t(triggering_asset_events, inlet_events):
        return [repr(it[-1].extra) for it in (triggering_asset_events[watermark], inlet_events[watermark], inlet_events[alias])]
    t()

with DAG("once_a_date", is_paused_upon_creation=False):
    task(task_id="t")(lambda: 1)()
with DAG("triggers_again"):
    to = dict(trigger_dag_id="once_a_date", logical_date="2025-03-01")
    TriggerDagRunOperator(task_id="fails", **to)
    TriggerDagRunOperator(task_id="skips", skip_when_already_exists=True, **to)
    TriggerDagRunOperator(task_id="resets_another", reset_dag_run=True, **to)
    TriggerDagRunOperator(task_id="resets", reset_dag_run=True, trigger_run_id="march", **to)
    TriggerDagRunOperator(task_id="undated", trigger_dag_id="once_a_date")

with DAG("called"):
    task(task_id="double")(lambda dag_run: dag_run.conf["n"] * 2)()`,
  "steady.py": `${HEAD}
import datetime, uuid
LOADED_UNDER, TODAY = os.getppid(), datetime.date.today()
with DAG("steady"):
    task(task_id="forked")(lambda: [os.getppid() != LOADED_UNDER, uuid.uuid4().hex, datetime.datetime.now()][0])()`,
  "seeded.py": `${HEAD}
random.seed(7)
with DAG("seeded"):
    task(task_id="draw")(lambda: random.random())()`,
  ...Object.fromEntries(
    Object.entries(TOP_LEVEL).map(([id, value]) => [
      `${id}.py`,
      `${HEAD}
import datetime, pendulum, uuid
VALUE = str(${value})
with DAG("${id}"):
    task(task_id="t")(lambda n: VALUE).expand(n=[1, 2, 3])`,
    ]),
  ),
  "../plugins/words.py": plugin("one"),
  "../variables.json": '{"vault_token": "open-sesame"}',
  "versioned.py": versioned("one"),
  "helpers.py": "WORD = 'one'",
  "../include/far.py": "WORD = 'one'",
  "../include/outer.sh": "echo {% include 'inner.sh' %}",
  "../include/inner.sh": "one",
  "say.sh": "echo one {{ macros.words.word() }}",
  "script.py": `
from airflow.sdk import Variable, get_current_context
def main(dag_run): return [Variable.get("region"), get_current_context()["ti"].task_id]`,
  "typed.ts": `
    import { dag } from "dagwire";
    import { airflowOperator, python, triggerDag } from "dagwire/operators";
    const standard = "airflow.providers.standard";
    export const typed = dag("typed", {}, (d) => {
      d.task("back", { run: triggerDag({ dagId: "called", params: { n: 21 }, wait: true }) });
    });
    export const listens = dag("listens", { schedule: { assets: ["orders"] } }, (d) => d.task("t", { run: () => 1 }));
    export const borrows = dag("borrows", {}, (d) => {
      const word = d.task("word", { run: () => "hello" });
      const bash_command = "echo {{ inputs.word }} {{ ti.xcom_pull('word') }} {{ ds }}";
      return {
        bash: d.task("bash", { inputs: { word }, run: airflowOperator(standard + ".operators.bash.BashOperator", { bash_command }) }),
        waited: d.task("waited", { run: airflowOperator(standard + ".sensors.date_time.DateTimeSensorAsync", { target_time: "2020-01-01" }) }),
        script: d.task("script", { run: python({ file: "script.py", callable: "main" }) }),
      };
    });`,
});
const path = (name: string) => join(project.dags, name);
const textOf = (name: string) => (existsSync(path(name)) ? readFileSync(path(name), "utf8") : "");
const isAlive = (pid: string) => existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
const mails: string[] = [];
const smtp = new SMTPServer({
  authOptional: true,
  disabledCommands: ["STARTTLS"],
  disableReverseLookup: true,
  onData: (stream, _, done) => stream.toArray().then((parts) => done(void mails.push(parts.join("")))),
});
let served: Served;

beforeAll(async () => {
  await new Promise<void>((resolve) => smtp.listen(0, "127.0.0.1", resolve));
  Object.assign(process.env, {
    AIRFLOW__SMTP__SMTP_HOST: "127.0.0.1",
    AIRFLOW__SMTP__SMTP_PORT: String((smtp.server.address() as AddressInfo).port),
    AIRFLOW__SMTP__SMTP_STARTTLS: "False",
    AIRFLOW_CONN_SHOP: "postgres://me:correct-horse@db/sales",
    AIRFLOW_CONN_UNUSED: "postgres://me:battery-staple@db/sales",
    AIRFLOW_CONN_FS_DEFAULT: "fs://",
    AIRFLOW__SECRETS__BACKEND: "airflow.secrets.local_filesystem.LocalFilesystemBackend",
    AIRFLOW__SECRETS__BACKEND_KWARGS: JSON.stringify({ variables_file_path: path("../variables.json") }),
    AIRFLOW_VAR_REGION: "eu",
  });
  served = await serve(project.dags, ["fresh", "seeded", "steady", "versioned", "typed", ...Object.keys(TOP_LEVEL)], {
    concurrency: 4,
  });
});
afterAll(async () => {
  await served?.stop();
  smtp.close();
  project.remove();
});

test("each attempt has a fresh process, and random numbers as a fresh process would", async () => {
  const [run, seeded] = await Promise.all([served.run("fresh"), served.run("seeded")]);
  const values = await Promise.all([0, 1, 2].map((index) => served.task(run, "look", index).value()));
  expect([0, 1, 2].map((part) => new Set(values.map((value) => value[part])).size)).toEqual([1, 3, 3]);
  expect(await served.task(seeded, "draw").value()).toBeCloseTo(0.323832765);
});

test.each(Object.keys(TOP_LEVEL))("no two attempts share a value that is new at each load: %s", async (id) => {
  const run = await served.run(id);
  const values = await Promise.all([0, 1, 2].map((index) => served.task(run, "t", index).value()));
  expect(new Set(values).size).toBe(3);
});

test("a file that calls such functions only inside its tasks is not loaded for each attempt", async () => {
  expect(await served.task(await served.run("steady"), "forked").value()).toBe(true);
});

test("numbers in a conf and in an asset's extra arrive exactly", async () => {
  const received = async (dagId: string) => {
    const [run] = await served.client.runs.list({ dagId, states: ["SUCCESS"] }).toArray();
    return run && served.task(run, "t").value();
  };
  const numbers = "{'id': 4611686018427387905, 'rate': 1.0}";
  await served.run("sends_numbers");
  await expect.poll(() => received("gets_conf")).toEqual([numbers, "1.0"]);
  await expect.poll(() => received("gets_extra")).toEqual([numbers, numbers, numbers]);
});

test("TriggerDagRunOperator starts no second run for a logical date", async () => {
  await served.run("once_a_date", { logicalDate: "2025-03-01", idempotencyKey: "march" });
  const run = await served.run("triggers_again");
  const ids = ["fails", "skips", "resets_another", "resets", "undated"];
  const states = await Promise.all(ids.map((id) => served.task(run, id).state()));
  expect(states).toEqual(["FAILED", "SKIPPED", "FAILED", "SUCCESS", "SUCCESS"]);
  expect(await served.client.runs.list({ dagId: "once_a_date" }).toArray()).toHaveLength(2);
});

test("a return value that was pushed outlasts a failure or a skip", async () => {
  expect(await served.task(await served.run("leaves_value"), "report").value()).toEqual(["fail 2", "skip 1", "once 2"]);
});

test("a DAG's callback is told that the run timed out, and its last task's try", async () => {
  await served.run("overruns");
  await expect.poll(() => textOf("overran")).toBe("timed_out last 1");
});

test("a secret is masked in logs and values, and reaches the next task whole", async () => {
  const run = await served.run("secrets");
  const [leak, receive] = ["leak", "receive"].map((id) => served.task(run, id));
  const logs = (await leak.log()) + (await receive.log());
  expect(logs).toMatch(/the password is \*\*\*[\s\S]*AIRFLOW_CTX_TASK_ID=leak[\s\S]*received \*\*\*/);
  expect(logs).not.toMatch(/correct-horse|battery-staple/);
  expect([await leak.value(), await receive.value()]).toEqual(["***", "correct-horse".length]);
});

test("values arrive exactly, and what goes wrong is named", async () => {
  const run = await served.run("odd");
  const errorOf = async (id: string) => (await served.task(run, id).get())?.error?.message;
  expect(await served.task(run, "take").value()).toEqual(["[4611686018427387905, 1.0]", 3_000_000, null]);
  expect(await errorOf("long_key")).toContain("at most 256 characters");
  expect(await errorOf("old_name")).toContain("replaced by logical_date");
  expect(await errorOf("broken_connection")).toContain("LookUpFailed");
  expect(await served.task(run, "from_backend").log()).toContain("token ***");
});

test("a file is built from the server's variables", async () => {
  await served.client.variables.set("shops", "north,south");
  project.write(
    "shops.py",
    `${HEAD}\nwith DAG("shops"):\n  for shop in Variable.get("shops").split(","): task(lambda: 1, task_id=shop)()`,
  );
  await expect.poll(() => served.client.dags.get("shops")).toBeTruthy();
  const run = await served.run("shops");
  expect(await Promise.all(["north", "south"].map((id) => served.task(run, id).value()))).toEqual([1, 1]);
});

test("cancelling runs finally blocks, and kills what an operator started", async () => {
  const run = await served.start("stubborn");
  await expect.poll(() => textOf("pid") !== "" && existsSync(path("started"))).toBe(true);
  await served.client.runs.cancel(run);
  await expect.poll(() => [isAlive(textOf("pid").trim()), existsSync(path("tidied"))]).toEqual([false, true]);
});

test("callbacks and email follow a failure, even if the process died", async () => {
  const run = await served.run("dies");
  expect((await served.task(run, "killed").get())?.error?.message).toContain("SIGKILL");
  await expect.poll(() => textOf("task_failed")).toMatch(/^killed Python was ended by SIGKILL/);
  await expect.poll(() => textOf("dag_failed")).toBe("mails task_failure");
  expect(mails).toEqual([expect.stringContaining("To: team@example.com")]);
});

test("a person answers a human-in-the-loop operator", async () => {
  const { client } = served;
  await expect(served.start("asks", { params: { what: 2 } })).rejects.toThrow("what must be string");
  const run = await served.start("asks", { params: { what: "v2" } });
  const ask = served.task(run, "ask");
  await expect
    .poll(() => client.approvals.list().toArray())
    .toMatchObject([{ approval: { prompt: "Ship v2 with ***?" } }]);
  await expect(client.approvals.answer(ask.key, { chosen_options: ["Maybe"] })).rejects.toThrow("Approve");
  await client.approvals.answer(ask.key, { chosen_options: ["Approve"], params_input: { note: "fine" } });
  expect((await client.runs.wait(run)).state).toBe("SUCCESS");
  expect(await ask.value()).toMatchObject({ chosen_options: ["Approve"], params_input: { note: "fine" } });
  expect(await served.task(run, "ship").state()).toBe("SUCCESS");
});

test("deferred tasks hold no slot, and go on after a restart", async () => {
  const run = await served.start("defers");
  const tasks = () => served.client.tasks.list({ runId: run.id }).toArray();
  await expect.poll(async () => (await tasks()).map(({ state }) => state)).toEqual(Array(6).fill("DEFERRED"));
  expect((await served.run("fresh")).state).toBe("SUCCESS");
  await served.server.restart();
  writeFileSync(path("arrived"), "");
  await served.client.runs.wait(run);
  expect((await tasks()).map(({ state, attempt }) => [state, attempt])).toEqual(Array(6).fill(["SUCCESS", 1]));
});

test("a run keeps its code, while __file__ means the live folder", async () => {
  const versions = async () => (await served.client.dags.versions("versioned").toArray()).length;
  const valuesOf = (run) =>
    Promise.all(["read", "script", "shared", "outer"].map((id) => served.task(run, id).value()));
  const old = await served.start("versioned");
  await expect.poll(served.task(old, "wait").state).toBe("RUNNING");
  project.write("helpers.py", "WORD = 'two'");
  project.write("say.sh", "echo two {{ macros.words.word() }}");
  project.write("../plugins/words.py", plugin("two"));
  project.write("../include/far.py", "WORD = 'two'");
  project.write("../include/inner.sh", "two");
  project.write("versioned.py", versioned("two"));
  await expect.poll(versions).toBeGreaterThan(1);
  project.write("go", "");
  await served.client.runs.wait(old);
  expect(await valuesOf(old)).toEqual([["one", "one", project.dags], "one one", "one", "one"]);
  await expect
    .poll(() => served.run("versioned").then(valuesOf))
    .toEqual([["two", "two", project.dags], "two two", "two", "two"]);
});

test("Python and TypeScript DAGs trigger each other and share assets", async () => {
  const runsOf = (dagId: string) => served.client.runs.list({ dagId }).toArray();
  await served.client.dags.unpause("called");
  expect((await served.run("calls_typescript")).state).toBe("SUCCESS");
  expect(await served.task((await runsOf("called"))[0], "double").value()).toBe(42);
  await expect.poll(() => runsOf("listens")).toMatchObject([{ state: "SUCCESS" }]);
});

test("a TypeScript DAG runs providers' operators, and a script that imports the real Airflow", async () => {
  const { result } = await served.run("borrows", { logicalDate: "2024-02-29" });
  expect(result).toEqual({ bash: "hello hello 2024-02-29", script: ["eu", "script"] });
  expect(await served.client.dags.importErrors().toArray()).toEqual([]);
});
