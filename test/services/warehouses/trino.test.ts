import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "dagwire/operators";
import { afterAll, beforeAll, expect, test } from "vitest";
import { freePort } from "../../support/ports.js";
import { attempt } from "../support/attempt.js";
import { COMMENTED, expectUnchanged } from "../support/hostile.js";
import { installed, Programs } from "../support/programs.js";
import { connection, expectPartitionsToBeSensed } from "./shared.js";

const programs = new Programs();
let trino: object;
const run = (text, options = {}) => attempt(trino).run(sql(text, { connection, rows: "arrays", ...options }));

beforeAll(async () => {
  const home = installed("trino/opt/trino-server");
  const folder = programs.folder();
  const port = await freePort();
  trino = { type: "trino", host: "127.0.0.1", port, login: "etl" };
  for (const path of ["etc/catalog", "plugin"]) mkdirSync(join(folder, path), { recursive: true });
  for (const plugin of ["hive", "tpch"]) symlinkSync(join(home, "plugin", plugin), join(folder, "plugin", plugin));
  const files = {
    config: [
      "node.environment=test",
      "node.bind-ip=127.0.0.1",
      "node.internal-address=127.0.0.1",
      `http-server.http.port=${port}`,
      `discovery.uri=http://127.0.0.1:${port}`,
    ],
    "catalog/tpch": ["connector.name=tpch"],
    "catalog/hive": [
      "connector.name=hive",
      "hive.metastore=file",
      `hive.metastore.catalog.dir=file://${folder}/lake`,
      "hive.security=allow-all",
    ],
  };
  for (const [name, lines] of Object.entries(files))
    writeFileSync(join(folder, `etc/${name}.properties`), lines.join("\n"));
  const java = [
    "-Xmx1g",
    "-XX:+UseG1GC",
    "-XX:TieredStopAtLevel=1",
    "-Djdk.attach.allowAttachSelf=true",
    "-Dconfig=etc/config.properties",
  ];
  await programs.start(
    "java",
    [...java, "-cp", `${home}/lib/*`, "io.trino.server.TrinoServer"],
    () => run("SELECT * FROM tpch.tiny.region"),
    { cwd: folder, env: { LC_ALL: "C.UTF-8" } },
  );
});
afterAll(() => programs.stop());

test("values arrive as faithful JSON", async () => {
  const cells = `9223372036854775807, DECIMAL '1.10', nan(), DATE '2021-03-04', TIMESTAMP '2021-03-04 05:06:07.123456',
    TIMESTAMP '2021-03-04 05:06:07 UTC', X'00ff', ARRAY[1, NULL], MAP(ARRAY['a'], ARRAY[0.1e0]), JSON '{"a": 1}', 1-?`;
  expect(await run(`SELECT ${cells}`, { parameters: [-1] })).toEqual([
    [
      "9223372036854775807",
      "1.10",
      "NaN",
      "2021-03-04",
      "2021-03-04T05:06:07.123456",
      "2021-03-04T05:06:07+00:00",
      "AP8=",
      [1, null],
      { a: 0.1 },
      { a: 1 },
      2,
    ],
  ]);
});

test("reads every page, an empty result, and an error", async () => {
  expect(await run("SELECT orderkey, comment FROM tpch.tiny.lineitem")).toHaveLength(60_175);
  expect(await run("SELECT 1 WHERE false")).toEqual([]);
  await expect(run("SELECT nope")).rejects.toThrow("COLUMN_NOT_FOUND");
});

test("carries the session from one statement to the next, and not to the next task", async () => {
  const script = `USE tpch.tiny; SET SESSION query_max_run_time = '7m'; PREPARE q FROM SELECT count(*), 'a,b' FROM region;
    START TRANSACTION; EXECUTE q; COMMIT; SHOW SESSION LIKE 'query_max_run_time'`;
  expect((await run(script))[0][1]).toBe("7m");
  await expect(run("SELECT * FROM region")).rejects.toThrow("MISSING_SCHEMA_NAME");
});

test("cancelling stops the query on the server", async () => {
  const slow = "SELECT max(comment) FROM tpch.sf1000.lineitem";
  const state = () =>
    run("SELECT state, error_code FROM system.runtime.queries WHERE query = ?", { parameters: [slow] });
  const task = attempt(trino);
  const outcome = task.run(sql(slow, { connection })).catch((error) => error);
  await expect.poll(state).toEqual([["RUNNING", null]]);
  task.cancel();
  expect((await outcome).message).toBe("Cancelled by the test.");
  await expect.poll(state).toEqual([["FAILED", "USER_CANCELED"]]);
});

test("returns hostile strings unchanged", () => expectUnchanged(trino, ["'VALUE'", COMMENTED], 20));

test("senses partitions through the Hive connector", async () => {
  await run(
    "CREATE SCHEMA lake; CREATE TABLE lake.events (n int, ds varchar, country varchar) WITH (partitioned_by = ARRAY['ds', 'country'])",
  );
  await expectPartitionsToBeSensed(trino);
});
