import { existsSync } from "node:fs";
import { join } from "node:path";
import { dag } from "dagwire";
import {
  defineOperator,
  email,
  fileSensor,
  hivePartition,
  http,
  httpSensor,
  kubernetesPod,
  python,
  qubole,
  s3Key,
  slack,
  sql,
  sqlSensor,
} from "dagwire/operators";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { runToTry } from "#src/debugging/real-run.js";
import { tryTask } from "#src/debugging/try-task.js";
import { importDags } from "#src/runner/index.js";
import { host, patience } from "../assets/support.js";
import { dagwire, folderWith } from "../cli/support.js";
import { clientFor } from "../client/support.js";
import { startTestServer } from "../support/server.js";

const FILES = {
  "d.ts": `
    import { dag } from "dagwire";
    
    export default dag("d", {}, (d) => {
      const list = d.task("list", { run: async (_, { xcom }) => (await xcom.push("note", "kept"), [2, 3]) });
      const each = d.task("each", { expand: { n: list, unit: ["a", "b"] }, run: ({ n, unit }) => unit + n });
      d.task("report", {
        inputs: { each },
        run: async ({ each }, { params, logicalDate, xcom }) => [each, params, logicalDate.day, await xcom.pull(list, "note")],
      });
    });`,
  "local.ts": `
    import { dag } from "dagwire";
    import { bash, python } from "dagwire/operators";

    export default dag("local", {}, (d) => {
      const name = d.task("name", { run: () => "x" });
      d.task("touch", { inputs: { name }, run: bash("touch {{ inputs.name }}", { cwd: "." }) });
      d.task("leak", {
        retries: 3,
        run: async (_, { connection }) => {
          const { password } = await connection("db");
          console.log(password);
          throw new Error("Refused " + password);
        },
      });
      d.task("python", { run: python({ file: "job.py", callable: "main" }) });
    });`,
  "assets.ts": `
    import { dag } from "dagwire";

    export const load = dag("load", {}, (d) => {
      d.task("load", { expand: { n: [1, 2] }, outlets: ["orders"], run: ({ n }, { outlet }) => outlet("orders", n) });
    });
    const read = (d) => d.task("read", { run: (_, { assetUpdates }) => JSON.stringify(assetUpdates) });
    export const daily = dag("daily", { schedule: { assets: ["orders", "rates"], perInterval: true } }, read);
    export const gathering = dag("gathering", { schedule: { assets: ["orders", "rates"] } }, read);`,
  "secret.ts": `
    import { dag } from "dagwire";

    export default dag("secret", {}, (d) =>
      d.task("read", { run: (_, { variable }) => variable("key").then((key) => [key, key.length]) }),
    );`,
  "job.py": "def main():\n    answer = 6 * 7\n    breakpoint()\n    return answer\n",
};

describe("with no server", () => {
  test("render prints the quoted command and runs nothing, and test runs it", async () => {
    const cwd = folderWith(FILES);
    const args = ["local.ts", "touch", "--input", 'name="a b"'];
    expect((await dagwire(["tasks", "render", ...args], { cwd })).stdout).toContain("# command\ntouch 'a b'\n");
    expect(existsSync(join(cwd, "a b"))).toBe(false);
    expect(await dagwire(["tasks", "test", ...args], { cwd })).toMatchObject({ code: 0 });
    expect(existsSync(join(cwd, "a b"))).toBe(true);
  });

  test("a task that only one of the file's DAGs has needs no --dag", async () => {
    const tried = (task: string) => dagwire(["tasks", "test", "assets.ts", task], { cwd: folderWith(FILES) });
    expect(await tried("load")).toMatchObject({ code: 0 });
    expect((await tried("read")).stderr).toContain("with --dag");
  });

  test("a whole run reads mounted secrets, as one task does", async () => {
    const cwd = folderWith(FILES);
    const env = { DAGWIRE_SECRETS_DIR: folderWith({ "variables/key": "hunter2hunter2" }) };
    const { stdout } = await dagwire(["run", "secret.ts", "--json"], { cwd, env });
    expect(JSON.parse(stdout).result).toEqual(["***", 14]);
  });

  test("an input that nobody gave is named", async () => {
    const { code, stderr } = await dagwire(["tasks", "test", "local.ts", "touch"], { cwd: folderWith(FILES) });
    expect([code, stderr]).toEqual([2, expect.stringContaining("--input name=JSON")]);
  });

  test("a local connection reaches the task, and its password is masked", async () => {
    const env = { DAGWIRE_CONN_DB: "postgres://bob:hunter2hunter2@127.0.0.1/x" };
    const ran = await dagwire(["tasks", "test", "local.ts", "leak", "--json"], { cwd: folderWith(FILES), env });
    expect(JSON.parse(ran.stdout)).toMatchObject({ state: "FAILED", error: { message: "Refused ***" } });
    expect([ran.code, ran.stderr]).toEqual([1, "***\n"]);
  });

  test("Python's breakpoint() takes commands from the terminal", async () => {
    const options = { cwd: folderWith(FILES), input: "p answer + 100\nanswer = 7\ncontinue\n" };
    const { stdout, stderr } = await dagwire(["tasks", "test", "local.ts", "python", "--json"], options);
    expect(stderr).toContain("(Pdb) 142");
    expect(JSON.parse(stdout)).toMatchObject({ state: "SUCCESS", value: 7 });
  });
});

test("a real run gives its params, dates, inputs and XComs", async () => {
  const cwd = folderWith(FILES);
  const server = await startTestServer({ dags: await importDags(join(cwd, "d.ts")) });
  onTestFinished(() => server.stop());
  const client = clientFor(server);
  const run = await client.runs.trigger("d", { params: { n: 1 }, logicalDate: "2024-03-09T00:00:00Z" });
  await client.runs.wait(run);
  const valueFrom = async (...args) => {
    const env = { DAGWIRE_URL: server.url, DAGWIRE_TOKEN: server.token };
    return JSON.parse(
      (await dagwire(["tasks", "test", "d.ts", ...args, "--run", run.id, "--json"], { cwd, env })).stdout,
    ).value;
  };
  expect(await valueFrom("report")).toEqual([["a2", "b2", "a3", "b3"], { n: 1 }, 9, "kept"]);
  expect(await valueFrom("each", "--map-index", "2")).toBe("a3");
});

test("a real run chooses among the file's DAGs, and gives the asset updates that its task saw", async () => {
  const cwd = folderWith(FILES);
  const { server, client, run, ended } = await host(await importDags(join(cwd, "assets.ts")));
  await run("load", "2024-03-01");
  await run("load", "2024-03-02");
  await client.assets.post("rates", { extra: "late" });
  const [gathered] = await ended("gathering", 1);
  await run("load", "2024-03-03");
  await expect.poll(() => client.runs.list({ dagIds: ["daily"] }).toArray(), patience).not.toHaveLength(0);
  const [latest] = await client.runs.list({ dagIds: ["daily"] }).toArray();
  const env = { DAGWIRE_URL: server.url, DAGWIRE_TOKEN: server.token };
  for (const [{ id, result }, count] of [
    [gathered, 5],
    [await client.runs.wait(latest), 3],
  ]) {
    const { stdout } = await dagwire(["tasks", "test", "assets.ts", "read", "--run", id, "--json"], { cwd, env });
    expect(JSON.parse(result)).toHaveLength(count);
    expect(JSON.parse(stdout).value).toBe(result);
  }
});

// Nothing listens on port 1, so an operator that went on to act would fail.
const AT = "{{ ds }}";
const nowhere = "http://127.0.0.1:1";
const query = `SELECT * FROM missing WHERE day = '${AT}'`;
const missing = { connection: "missing" };
test.each(
  Object.entries({
    http: http({ endpoint: `${nowhere}/${AT}` }),
    httpSensor: httpSensor({ endpoint: `${nowhere}/${AT}` }),
    fileSensor: fileSensor({ path: `/nowhere/${AT}` }),
    python: python({ file: "missing.py", callable: "main", args: [AT] }),
    email: email({ to: "a@example.com", from: "b@example.com", subject: AT, text: "", connection: "mail" }),
    slack: slack({ text: AT, ...missing }),
    sql: sql(query, { connection: "db" }),
    sqlSensor: sqlSensor(query, { connection: "db" }),
    s3Key: s3Key(`s3://bucket/${AT}`, missing),
    hivePartition: hivePartition("t", { partition: `ds = '${AT}'`, ...missing }),
    qubole: qubole(query, missing),
    kubernetesPod: kubernetesPod({ image: `job:${AT}`, ...missing }),
    custom: defineOperator({ kind: "own", templated: { day: "text" }, execute: () => 1 })({ day: AT }),
  }),
)("rendering %s stops before it acts", async (_, run) => {
  vi.stubEnv("DAGWIRE_CONN_MAIL", "smtp://127.0.0.1:1");
  vi.stubEnv("DAGWIRE_CONN_DB", JSON.stringify({ type: "sqlite", host: join(folderWith(), "db") }));
  onTestFinished(() => vi.unstubAllEnvs());
  const subject = await runToTry(
    dag("d", {}, (d) => d.task("t", { run })),
    { logicalDate: "2024-03-09" },
  );
  const quiet = { write() {}, onSecret() {}, signal: new AbortController().signal };
  const report = await tryTask({ ...subject, ...quiet, taskId: "t", inputs: {}, variables: {}, renderOnly: true });
  expect(report).toMatchObject({ state: "RENDERED" });
  expect(JSON.stringify(report.rendered)).toContain("2024-03-09");
});
