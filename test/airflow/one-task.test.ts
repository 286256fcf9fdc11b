import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { dagwire } from "../cli/support.js";
import { serve, writeProject } from "./support/project.js";
import { python } from "./support/python.js";

const project = writeProject({
  "shared.py": "FACTOR = 10",
  "team/sales.py": `
    from pathlib import Path
    from airflow.providers.standard.operators.bash import BashOperator
    from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
    from airflow.sdk import DAG, BaseOperator, Variable, task
    from shared import FACTOR

    def mark(*args):
        Path("marker").touch()

    class Plain(BaseOperator):
        def execute(self, context):
            mark()

    with DAG("sales", params={"shop": "north"}):
        @task
        def fetch():
            return [5, 20]

        @task
        def total(sales, params=None, run_id=None):
            print(Variable.get("api_token", "none"))
            return [sum(sales) * FACTOR, params["shop"], run_id]

        @task
        def double(n):
            return 2 * n

        @task
        def halt():
            answer = 42
            breakpoint()

        sales = fetch()
        total(sales)
        double.expand(n=sales)
        halt()
        BashOperator(task_id="report", bash_command="touch marker {{ ds }} {{ params.shop }}", cwd=".")
        BashOperator(task_id="broken", bash_command="{{ nope }}", on_failure_callback=mark)
        Plain(task_id="plain")
        TriggerDagRunOperator(task_id="next", trigger_dag_id="other", conf={"day": "{{ ds }}"})

    with DAG("numbers"):
        @task
        def make(padding):
            return [1.0, 2**63 + 1, 'é"' * padding]

        @task
        def echo(small, large):
            return [small[:2], large[:2], large[2] == 'é"' * 50_000]

        echo(make(0), make.override(task_id="make_large")(50_000))

    with DAG("small"):
        sales = fetch()
        total.override(task_id="sum")(sales)
  `,
});
afterAll(project.remove);

const tasks = (verb: string, args: string[], input = "") =>
  dagwire(["tasks", verb, "dags/team/sales.py", ...args], {
    cwd: project.home,
    env: { DAGWIRE_PYTHON: python, DAGWIRE_VAR_API_TOKEN: "hunter2" },
    input,
  });
const json = async (verb: string, ...args: string[]) => {
  const { stdout, stderr } = await tasks(verb, [...args, "--json"]);
  expect(stdout + stderr).not.toContain("hunter2");
  return JSON.parse(stdout || stderr);
};

test("tasks test runs a task of a Python DAG, with given values or a real run's", async () => {
  expect((await json("test", "total", "--input", "fetch=[1,2]")).value).toEqual([30, "north", expect.any(String)]);
  expect((await json("test", "double", "--input", "fetch=[1,2]", "--map-index", "1")).value).toBe(4);
  expect((await tasks("test", ["total"])).stdout).toContain("--input fetch=JSON");
  expect((await json("test", "next", "--logical-date", "2024-03-01")).wouldTrigger).toEqual({
    dagId: "other",
    params: { day: "2024-03-01" },
  });
  expect((await tasks("test", ["halt"], "p answer + 1\nc\n")).stderr).toContain("43");

  const { server, client, run, stop } = await serve(project.dags, ["small"]);
  onTestFinished(stop);
  const { id } = await run("small", { params: { shop: "south" } });
  const stored = await client.xcoms.get({ runId: id, taskId: "sum" });
  const tried = await json("test", "sum", "--run", id, "--url", server.url, "--token", server.token);
  expect(tried.value).toEqual(stored?.value);
  expect(tried.value).toEqual([250, "south", expect.stringContaining(id)]);
});

test("tasks test passes and shows Python's numbers exactly", async () => {
  const { server, run, stop } = await serve(project.dags, ["numbers"]);
  onTestFinished(stop);
  const real = ["echo", "--run", (await run("numbers")).id, "--url", server.url, "--token", server.token];
  const shown = async (...args: string[]) => (await tasks("test", [...real, ...args])).stdout.replaceAll(" ", "");
  expect(await shown()).toContain("Value:[[1.0,9223372036854775809],[1.0,9223372036854775809],true]");
  expect(await shown("--json", "--input", "make=[2.0,9223372036854775811]")).toContain(
    '"value":[[2.0,9223372036854775811],',
  );
});

test("tasks render runs no operator, and neither command calls a callback", async () => {
  expect(await json("render", "report", "--logical-date", "2024-03-01")).toMatchObject({
    state: "RENDERED",
    rendered: { bash_command: "touch marker 2024-03-01 north" },
  });
  expect((await json("render", "plain")).state).toBe("RENDERED");
  for (const verb of ["render", "test"]) expect((await json(verb, "broken")).error.message).toContain("nope");
  expect(existsSync(join(project.home, "marker"))).toBe(false);
  await json("test", "plain");
  expect(existsSync(join(project.home, "marker"))).toBe(true);
});
