// Spark's Thrift server speaks HiveServer2's protocol, and keeps its tables in a Hive metastore.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { sql } from "dagwire/operators";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connectionChecks } from "#src/operators/services/checks.js";
import { freePort } from "../../support/ports.js";
import { attempt } from "../support/attempt.js";
import { COMMENTED, expectUnchanged } from "../support/hostile.js";
import { installed, Programs } from "../support/programs.js";
import { connection } from "../support/sql-tasks.js";
import { expectPartitionsToBeSensed } from "./shared.js";

const programs = new Programs();
let hive: object;
let server: Awaited<ReturnType<Programs["start"]>>;
const run = (text, options = {}) => attempt(hive).run(sql(text, { connection, rows: "arrays", ...options }));

beforeAll(async () => {
  const lib = installed("spark/lib");
  const python = readdirSync(lib).find((name) => /^python3\.\d\d$/.test(name));
  const home = join(lib, python, "site-packages/pyspark");
  const port = await freePort();
  hive = { type: "hiveserver2", host: "127.0.0.1", port, login: "etl" };
  const args = [
    ...[
      "--class",
      "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2",
      "--master",
      "local[1]",
      "--driver-memory",
      "1g",
    ],
    // With generated code, the task of the slow statement below runs on after it is cancelled.
    ...["--conf", "spark.sql.codegen.wholeStage=false"],
    ...["--driver-java-options", "-XX:TieredStopAtLevel=1", "--conf", "spark.ui.enabled=false", "spark-internal"],
    ...["--hiveconf", "hive.server2.thrift.bind.host=127.0.0.1", "--hiveconf", `hive.server2.thrift.port=${port}`],
  ];
  const env = { SPARK_HOME: home, SPARK_LOCAL_IP: "127.0.0.1", LC_ALL: "C.UTF-8" };
  server = await programs.start(join(home, "bin/spark-submit"), args, () => run("SELECT 1"), {
    cwd: programs.folder(),
    env,
  });
});
afterAll(() => programs.stop());

test("passes the connection test", () =>
  expect(attempt(hive).call((context) => connectionChecks.hiveserver2(context, connection))).resolves.toBeUndefined());

test("values arrive as faithful JSON", async () => {
  const cells =
    "9223372036854775807, -5L, 1.10, double('NaN'), DATE '2021-03-04', TIMESTAMP '2021-03-04 05:06:07.123456', X'00ff', int(NULL), true, 1-?";
  expect(await run(`SELECT ${cells}`, { parameters: [-1] })).toEqual([
    ["9223372036854775807", -5, "1.10", "NaN", "2021-03-04", "2021-03-04T05:06:07.123456", "AP8=", null, true, 2],
  ]);
});

test("reads every page, an empty result, and an error", async () => {
  const rows = await run("SELECT if(id % 3 = 0, NULL, id) FROM range(12000)");
  expect(rows).toEqual(Array.from({ length: 12_000 }, (_, id) => [id % 3 === 0 ? null : id]));
  expect(await run("SELECT 1 WHERE false")).toEqual([]);
  await expect(run("SELECT nope")).rejects.toThrow("UNRESOLVED_COLUMN");
});

test("returns hostile strings unchanged", () => expectUnchanged(hive, ["'VALUE'", '"VALUE"', COMMENTED], 20));

test("senses partitions", async () => {
  await run(
    "CREATE DATABASE lake; CREATE TABLE lake.events (n int) USING csv PARTITIONED BY (ds string, country string)",
  );
  await expectPartitionsToBeSensed(hive);
  expect(await attempt({ ...hive, schema: "lake" }).run(sql("SELECT max(n) AS n FROM events", { connection }))).toEqual(
    [{ n: 2 }],
  );
});

const slow = sql("SELECT max(md5(string(id))) FROM range(1000000000000)", { connection });
/** The server has one core, so nothing else that needs it finishes while the slow statement runs. */
async function startSlow() {
  const task = attempt(hive);
  const before = server
    .output()
    .match(/Running task .*\(TID \d+\)/g)
    ?.at(-1);
  const outcome = task.run(slow).catch((error) => error);
  await expect
    .poll(
      () =>
        server
          .output()
          .match(/Running task .*\(TID \d+\)/g)
          ?.at(-1) ?? before,
    )
    .not.toBe(before);
  return { task, outcome };
}

test("cancelling stops the statement on the server", async () => {
  const { task, outcome } = await startSlow();
  task.cancel();
  expect((await outcome).message).toBe("Cancelled by the test.");
  await expect.poll(server.output, { timeout: 20_000 }).toMatch(/Executor killed task|TaskKilled/);
  expect(await run("SELECT max(id) FROM range(10)")).toEqual([[9]]);
});

test("a server that dies fails the statement", async () => {
  const { outcome } = await startSlow();
  await server.stop();
  expect((await outcome).message).toMatch(/closed the connection|ECONNRESET/);
});
