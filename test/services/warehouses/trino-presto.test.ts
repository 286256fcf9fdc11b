import { sql } from "dagwire/operators";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { connectionChecks } from "#src/operators/services/checks.js";
import { attempt } from "../support/attempt.js";
import { COMMENTED, expectUnchanged } from "../support/hostile.js";
import { Programs } from "../support/programs.js";
import { connection, runOn } from "../support/sql-tasks.js";
import { startCoordinator } from "./coordinator.js";
import { expectPartitionsToBeSensed } from "./shared.js";

describe.each([
  {
    type: "trino",
    timestamps: ["2021-03-04T05:06:07.123456", "2021-03-04T05:06:07+00:00"],
    noColumn: "COLUMN_NOT_FOUND",
    noSchema: "MISSING_SCHEMA_NAME",
  },
  {
    type: "presto",
    // Its timestamps always have milliseconds.
    timestamps: ["2021-03-04T05:06:07.123", "2021-03-04T05:06:07.000+00:00"],
    noColumn: /SYNTAX_ERROR: .*'nope' cannot be resolved/,
    noSchema: /SYNTAX_ERROR: .*Schema must be specified/,
  },
] as const)("$type", ({ type, timestamps, noColumn, noSchema }) => {
  const programs = new Programs();
  let server: Awaited<ReturnType<typeof startCoordinator>>;
  const run = runOn(() => server, { rows: "arrays" });
  const stateOf = (query: string) =>
    run("SELECT state FROM system.runtime.queries WHERE query = ?", { parameters: [query] });
  beforeAll(async () => {
    server = await startCoordinator(programs, type);
  });
  afterAll(() => programs.stop());

  test("passes the connection test", () =>
    expect(
      attempt(server).call(async (context) => void (await connectionChecks[type](context, connection))),
    ).resolves.toBeUndefined());

  test("values arrive as faithful JSON", async () => {
    const cells = `9223372036854775807, DECIMAL '1.10', nan(), DATE '2021-03-04', TIMESTAMP '2021-03-04 05:06:07.123456',
    TIMESTAMP '2021-03-04 05:06:07 UTC', X'00ff', ARRAY[1, NULL], MAP(ARRAY['a'], ARRAY[0.1e0]), JSON '{"a": 1}', 1-?`;
    expect(await run(`SELECT ${cells}`, { parameters: [-1] })).toEqual([
      ["9223372036854775807", "1.10", "NaN", "2021-03-04", ...timestamps, "AP8=", [1, null], { a: 0.1 }, { a: 1 }, 2],
    ]);
  });

  test("values inside arrays, maps and rows arrive as they do alone", async () => {
    const at = "TIMESTAMP '2021-03-04 05:06:07.123'";
    const iso = "2021-03-04T05:06:07.123";
    const cases = [
      ["ARRAY[9223372036854775807, 1]", ["9223372036854775807", 1]],
      ["ARRAY[ARRAY['[1]'], NULL, ARRAY[]]", [["[1]"], null, []]],
      ["ARRAY[nan(), -infinity(), 1e21, 1e23]", ["NaN", "-Infinity", 1e21, 1e23]],
      ["1e23", 1e23],
      [`ARRAY[JSON '{"a": 1}', JSON '"b"']`, [{ a: 1 }, "b"]],
      [`MAP(ARRAY[1], ARRAY[ARRAY[${at}]])`, { 1: [iso] }],
      ["ROW(1.10, TIMESTAMP '2021-03-04 05:06:07.123 UTC', ARRAY[1])", ["1.10", `${iso}+00:00`, [1]]],
      [`CAST(ROW('x', ${at}, ARRAY[1]) AS ROW(json varchar, at timestamp, "a, b" array(int)))`, ["x", iso, [1]]],
    ];
    expect(await run(`SELECT ${cases.map(([cell]) => cell).join(", ")}`)).toEqual([cases.map(([, value]) => value)]);
  });

  test.runIf(type === "trino")("acts as another user, and as its own again", async () => {
    const change = "SET SESSION AUTHORIZATION ann";
    expect(await run(`${change}; SELECT current_user`)).toEqual([["ann"]]);
    expect(await run(`${change}; RESET SESSION AUTHORIZATION; SELECT current_user`)).toEqual([["etl"]]);
  });

  test("reads every page, an empty result, and an error", async () => {
    expect(await run("SELECT orderkey, comment FROM tpch.tiny.lineitem")).toHaveLength(60_175);
    expect(await run("SELECT 1 WHERE false")).toEqual([]);
    await expect(run("SELECT nope")).rejects.toThrow(noColumn);
    await expect(run("SELECT 1 / (20 - nationkey) FROM tpch.tiny.nation")).rejects.toThrow("DIVISION_BY_ZERO");
  });

  test("carries the session from one statement to the next, and not to the next task", async () => {
    const script = `USE tpch.tiny; SET SESSION query_max_run_time = '7m'; PREPARE q FROM SELECT count(*), 'a,b' FROM region;
    START TRANSACTION; EXECUTE q; COMMIT; SHOW SESSION LIKE 'query_max_run_time'`;
    expect((await run(script))[0][1]).toBe("7m");
    await expect(run("SELECT * FROM region")).rejects.toThrow(noSchema);
  });

  test("keeps a prepared statement until it is deallocated", async () => {
    const prepare = "PREPARE q FROM SELECT ?, ?, 'a,b=é +%'";
    expect(await run(`${prepare}; EXECUTE q USING :n, :t`, { parameters: { n: -1, t: "it's" } })).toEqual([
      [-1, "it's", "a,b=é +%"],
    ]);
    await expect(run(`${prepare}; DEALLOCATE PREPARE q; EXECUTE q`)).rejects.toThrow("Prepared statement not found");
  });

  if (type === "presto") {
    test("keeps a temporary function until it is dropped", async () => {
      const create = "CREATE TEMPORARY FUNCTION twice(x int) RETURNS int RETURN x * 2";
      expect(await run(`${create}; SELECT twice(2)`)).toEqual([[4]]);
      await expect(run(`${create}; DROP TEMPORARY FUNCTION twice(int); SELECT twice(2)`)).rejects.toThrow(
        "not registered",
      );
    });
  }

  test("a script's transaction counts only if it commits, and is never left open", async () => {
    await run("CREATE SCHEMA books; CREATE TABLE books.ledger (n int)");
    const insert = (n: number) => `START TRANSACTION; INSERT INTO books.ledger VALUES ${n}`;
    await run(`${insert(1)}; COMMIT`);
    await run(`${insert(2)}; ROLLBACK`);
    await expect(run(insert(3))).rejects.toThrow("End it with COMMIT");
    await expect(run(`${insert(4)}; SELECT nope`)).rejects.toThrow(noColumn);
    const open = () => run("SELECT transaction_id FROM system.runtime.transactions WHERE NOT auto_commit_context");
    await expect.poll(open, { timeout: 15_000 }).toEqual([]);
    expect(await run("SELECT n FROM books.ledger")).toEqual([[1]]);
  });

  test("a result that is too long stops the query on the server", async () => {
    const long = "SELECT orderkey FROM tpch.sf1000.orders";
    await expect(run(long, { maxRows: 10 })).rejects.toThrow("more than 10 rows");
    await expect.poll(() => stateOf(long)).toEqual([["FAILED"]]);
  });

  test("cancelling stops the query on the server", async () => {
    const slow = "SELECT max(comment) FROM tpch.sf1000.lineitem";
    const task = attempt(server);
    const outcome = task.run(sql(slow, { connection })).catch((error) => error);
    await expect.poll(() => stateOf(slow)).toEqual([["RUNNING"]]);
    task.cancel();
    expect((await outcome).message).toBe("Cancelled by the test.");
    await expect.poll(() => stateOf(slow)).toEqual([["FAILED"]]);
    // Presto's table of queries does not say why one failed.
    const [[id]] = await run("SELECT query_id FROM system.runtime.queries WHERE query = ?", { parameters: [slow] });
    const reply = await fetch(`http://127.0.0.1:${server.port}/v1/query/${id}`, {
      headers: { [`x-${type}-user`]: "etl" },
    });
    expect(await reply.json()).toMatchObject({ errorCode: { name: "USER_CANCELED" } });
  });

  test("returns hostile strings unchanged", () => expectUnchanged(server, ["'VALUE'", COMMENTED], 20));

  test("senses partitions through the Hive connector", async () => {
    await run(
      "CREATE SCHEMA lake; CREATE TABLE lake.events (n int, ds varchar, country varchar) WITH (partitioned_by = ARRAY['ds', 'country'])",
    );
    await expectPartitionsToBeSensed(server);
  });
});
