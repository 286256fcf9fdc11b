import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { dag } from "dagwire";
import { bash, defineOperator, fileSensor, sql, triggerDag } from "dagwire/operators";
import { runDag } from "dagwire/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { loadDriver } from "#src/operators/drivers.js";
import { folderWith, runOperator } from "./support.js";

test("the file sensor waits until a file appears", async () => {
  const { folder, file } = folderWith({ "in/other.txt": "" });
  const onLog = () => writeFileSync(join(folder, "in/2024-02-28.csv"), "");
  const task = await runOperator(fileSensor({ path: "in/{{ ds }}.csv" }), { file, onLog });
  expect(task.value).toEqual([join(folder, "in/2024-02-28.csv")]);
  expect(task.log).toContain(": 0");
});

test.each([
  ["*.csv", ["a.csv", "b[1].csv"]],
  ["b[1].csv", ["b[1].csv"]],
  ["**/?.csv", ["a.csv", "x/y/c.csv"]],
  ["x", ["x"]],
])("the file sensor matches %s", async (path, names) => {
  const { folder, file } = folderWith({ "a.csv": "", "b[1].csv": "", ".d.csv": "", "x/y/c.csv": "" });
  expect((await runOperator(fileSensor({ path }), { file })).value).toEqual(names.map((name) => join(folder, name)));
});

test("triggerDag starts a run with rendered params, and can wait for its result", async () => {
  const child = dag("child", { params: z.object({ n: z.number(), day: z.string() }) }, (d) =>
    d.task("echo", { run: (_, { params, logicalDate }) => [params.n + 1, params.day, logicalDate.year] }),
  );
  const params = { n: "{{ params.n | native }}", day: "{{ ds }}" };
  const options = { dags: [child], params: { n: 1 } };
  const waited = await runOperator(
    triggerDag({ dagId: "child", params, logicalDate: "2020-05-05", wait: true }),
    options,
  );
  expect(waited.value).toEqual([2, "2024-02-28", 2020]);
  expect((await runOperator(triggerDag({ dagId: "child", params }), options)).value).toEqual({
    runId: expect.any(String),
  });
  expect((await runOperator(triggerDag({ dagId: "nope" }))).error?.message).toContain("nope");
});

test("an operator of one's own gets its templated arguments rendered, and the others as they are", async () => {
  const repeat = defineOperator({
    kind: "repeat",
    templated: { query: { sql: "postgresql" } },
    execute: ({ query, note }: { query: string; note: string }, { taskId }) => [taskId, query, note],
  });
  const task = await runOperator(repeat({ query: "'{{ params.v }}'", note: "{{ ds }}" }), { params: { v: "it's" } });
  expect(task).toMatchObject({ value: ["it", "'it''s'", "{{ ds }}"], rendered: { query: "'it''s'" } });
});

test("an operator can choose a branch", async () => {
  const branching = dag("branching", {}, (d) => {
    const choice = d.branch("choose", { run: bash("echo right") });
    for (const id of ["left", "right"]) d.task(id, { after: choice });
  });
  const { tasks } = await runDag(branching);
  expect([tasks.left?.state, tasks.right?.state]).toEqual(["SKIPPED", "SUCCESS"]);
});

test("a missing driver gives its install command", async () => {
  const script = `import { loadDriver } from "#src/operators/drivers.js";
    await loadDriver("absent-driver", () => import("absent-driver/promise")).catch((error) => console.log(error.message));`;
  expect(execFileSync(process.execPath, ["--input-type=module", "-e", script], { encoding: "utf8" })).toContain(
    "npm install absent-driver",
  );
  await expect(loadDriver("broken", () => Promise.reject(new Error("its own fault")))).rejects.toThrow("its own fault");
});

test("loading the runtime loads no executor, driver or template engine", () => {
  const hook = `import { writeSync } from "node:fs"; export const load = (url, context, next) => (writeSync(1, url + " "), next(url, context));`;
  const script = `import { register } from "node:module";
    register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    await import("#src/operators/index.js");`;
  const loaded = execFileSync(process.execPath, ["--input-type=module", "-e", script], { encoding: "utf8" }).split(" ");
  const heavy = loaded.filter((url) => /node_modules\/(?!valibot)|dist\/src\//.test(url));
  expect(heavy.map((url) => url.split("/dist/").at(-1))).toEqual([
    "src/operators/index.js",
    "src/operators/services/kinds.js",
  ]);
});

test("a path with spaces names an SQL file, and a command that ends in a script stays a command", async () => {
  const { folder, file } = folderWith({
    "my queries/day one.sql": "SELECT '{{ ds }}' AS day",
    "raw.sh": "echo '{{ ds }}'",
  });
  const connections = { lite: { type: "sqlite", host: `${folder}/lite.db` } };
  const query = await runOperator(sql("my queries/day one.sql", { connection: "lite" }), { file, connections });
  expect(query.value).toEqual([{ day: "2024-02-28" }]);
  expect((await runOperator(bash("bash raw.sh", { cwd: "." }), { file })).value).toBe("{{ ds }}");
});
