import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql, sqlCheck, sqlSensor, sqlValueCheck } from "dagwire/operators";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { freePort } from "../../support/ports.js";
import { attempt } from "../support/attempt.js";
import { DATABASES, startDatabases } from "../support/databases.js";
import { COMMENTED, expectUnchanged, throughName } from "../support/hostile.js";
import { Programs } from "../support/programs.js";
import { connection, runOn, withHook } from "../support/sql-tasks.js";
import { binary, casts, shared } from "../support/values.js";
import { testCopy } from "./suites/copy.js";
import { ENDLESS_ROWS, testDatabase } from "./suites/database.js";
import { testMysqlFamily } from "./suites/mysql-family.js";
import { testPostgresFamily } from "./suites/postgres-family.js";
import { testCancelling, testPool } from "./suites/sessions.js";

const programs = new Programs();
let connections: Awaited<ReturnType<typeof startDatabases>>;
beforeAll(async () => {
  connections = await startDatabases(programs);
});
afterAll(() => programs.stop());

const on = (name: string) => runOn(() => connections[name]);

describe.each(DATABASES)("%s", (name) => testDatabase(name, () => connections[name]));
describe("COPY", () => testCopy(() => connections.postgres));
describe("MariaDB", () => testMysqlFamily(() => connections.mariadb));
describe.each(["postgres", "jdbc-postgres"])("%s", (name) => testPostgresFamily(() => connections[name]));

describe("PostgreSQL takes a parameter as its column's type", () => {
  test.each([false, true])("for text and JSON, with autocommit %s", async (autocommit) => {
    const script = `CREATE TEMP TABLE kinds (t text, j json, b jsonb, greater boolean);
      INSERT INTO kinds VALUES (:v, :v, :v, :a > :b); SELECT * FROM kinds`;
    for (const [v, t] of [
      [-1.5, "-1.5"],
      [true, "true"],
      [{ a: "'" }, `{"a":"'"}`],
      [[1, 2], "{1,2}"],
      [[], "{}"],
    ]) {
      const rows = await on("postgres")(script, { autocommit, parameters: { v, a: 10, b: 9 } });
      expect(rows).toEqual([{ t, j: v, b: v, greater: true }]);
    }
  });

  test("for lists of text and of objects", async () => {
    const parameters = { days: ["2021-03-04", null], objects: [{ a: '"\\' }], numbers: [1] };
    const text = "SELECT date '2021-03-04' = any(:days), :objects::jsonb[], '1'::jsonb = any(:numbers)";
    expect(await on("postgres")(text, { parameters, rows: "arrays" })).toEqual([[true, parameters.objects, true]]);
  });
});

describe("hostile strings come back unchanged", () => {
  const lists = ["(SELECT unnest(LIST))", "OBJECT::jsonb ->> 'text'"];
  const postgres = [...lists, "'VALUE'", "E'VALUE'", "$q$VALUE$q$", COMMENTED, throughName('"')];
  const keep = (text: string) => text;
  test.each([
    ["postgres", postgres, keep],
    ["jdbc-postgres", postgres, keep],
    ["sqlite", ["'VALUE'", COMMENTED, throughName('"'), throughName("`")], keep],
    ["jdbc-h2", [], keep],
    // In an unknown dialect, a template refuses a backslash.
    ["jdbc-h2", ["'VALUE'", COMMENTED, throughName('"')], (text: string) => text.replaceAll("\\", "")],
  ])("from %s, through a parameter and %j", (name, contexts, tame) =>
    expectUnchanged(connections[name], contexts, name === "sqlite" ? 15 : 40, tame),
  );
});

describe("quoting follows the session's mode", () => {
  test("PostgreSQL with backslash escapes", async () => {
    const extra = { options: "-c standard_conforming_strings=off" };
    await expectUnchanged(
      { ...connections.postgres, extra },
      ["'VALUE'", "E'VALUE'", "(SELECT unnest(LIST))", "(LIST::varchar[])[1]"],
      20,
    );
  });

  test("PostgreSQL after a reload changes the mode of a pooled session", async () => {
    const alter = (change: string) =>
      on("postgres")(`ALTER SYSTEM ${change}; SELECT pg_reload_conf()`, { autocommit: true });
    const mode = () => on("postgres")("SHOW standard_conforming_strings", { rows: "arrays" });
    await alter("SET standard_conforming_strings = off");
    try {
      await expect.poll(mode).toEqual([["off"]]);
      await expectUnchanged(connections.postgres, ["'VALUE'"], 5);
    } finally {
      await alter("RESET standard_conforming_strings");
      await expect.poll(mode).toEqual([["on"]]);
    }
  });

  test("a backslash is refused after a script changes PostgreSQL's mode", async () => {
    const script = sql("SET standard_conforming_strings TO off; SELECT '{{ params.text }}'", { connection });
    const task = attempt(connections.postgres, { params: { text: "a\\" } });
    await expect(task.run(script)).rejects.toThrow("change of the SQL mode");
  });

  test("and after an earlier script of a list does", async () => {
    const [change, select] = ["SET standard_conforming_strings TO off", "SELECT '{{ params.text }}' AS t"];
    const run = (scripts: string[], text: string) =>
      attempt(connections.postgres, { params: { text } }).run(sql(scripts, { connection }));
    await expect(run([change, "SELECT 1", select], "\\' AS a, 2 AS t -- ")).rejects.toThrow("change of the SQL mode");
    expect(await run([change, select], "it's")).toEqual([{ t: "it's" }]);
    expect(await run([select, change], "a\\")).toEqual([]);
  });
});

describe("values arrive as faithful JSON", () => {
  test.each([
    [
      "postgres",
      `${casts("bytea", "timestamp")}, true, 'NaN'::float8, '2021-03-04 05:06+02'::timestamptz, '{{1,NULL},{9007199254740993,2}}'::int8[], '{"a": [9007199254740993, 0.1]}'::jsonb, '1 day'::interval`,
      [
        ...shared,
        true,
        "NaN",
        "2021-03-04T03:06:00+00:00",
        [
          [1, null],
          ["9007199254740993", 2],
        ],
        { a: ["9007199254740993", 0.1] },
        "1 day",
      ],
    ],
    [
      "sqlite",
      "9007199254740991, 9223372036854775807, 1.5, ?, 1e999",
      [9007199254740991, "9223372036854775807", 1.5, "AP8=", "Infinity"],
    ],
    [
      "jdbc-postgres",
      `${casts("bytea", "timestamp")}, '2021-03-04 05:06+02'::timestamptz, ARRAY[1, NULL], '05:06:07.5'::time`,
      [...shared, "2021-03-04T03:06:00Z", [1, null], "05:06:07.5"],
    ],
    ["jdbc-h2", `${casts("varbinary", "timestamp")}, true`, [...shared, true]],
  ])("%s", async (name, cells, expected) => {
    const result = await withHook(connections[name], (database) =>
      database.run(`SELECT ${cells}`, { parameters: [binary] }),
    );
    expect(result.rows).toEqual([expected]);
  });
});

describe.each(["postgres", "jdbc-postgres"])("cancelling on %s", (name) =>
  testCancelling(
    () => connections[name],
    "SELECT pg_sleep(600)",
    () => on("postgres")("SELECT 1 FROM pg_stat_activity WHERE query = 'SELECT pg_sleep(600)' AND state = 'active'"),
  ),
);

describe("cancelling", () => {
  test("stops SQLite and frees its lock", async () => {
    const task = attempt(connections.sqlite);
    const slow = ENDLESS_ROWS.sqlite.replace("SELECT n FROM", "SELECT max(n) FROM");
    const outcome = task.run(sql(["CREATE TABLE cancelled (n int)", slow], { connection })).catch((error) => error);
    await expect.poll(task.log).toContain("RECURSIVE");
    task.cancel();
    expect((await outcome).message).toBe("Cancelled by the test.");
    expect(await on("sqlite")("CREATE TABLE cancelled (n int)")).toEqual([]);
  });
});

describe("the pool on postgres", () =>
  testPool(() => connections.postgres, {
    sessionId: "pg_backend_pid()",
    kill: "SELECT pg_terminate_backend(ID, 5000)",
    sleep: "SELECT pg_sleep(600)",
    change: "SET search_path = nowhere",
    setting: "current_schema()",
    original: "public",
  }));

test("on PostgreSQL, a script may commit and then do what no transaction allows, without warnings", async () => {
  const run = on("postgres");
  await run(`CREATE TABLE tidied (n int UNIQUE DEFERRABLE INITIALLY DEFERRED);
    CREATE PROCEDURE tidy() LANGUAGE plpgsql AS $$ BEGIN INSERT INTO tidied VALUES (2); COMMIT; END $$`);
  const task = attempt(connections.postgres);
  const script = "BEGIN; INSERT INTO tidied VALUES (1); END; VACUUM tidied; CREATE INDEX CONCURRENTLY ON tidied (n)";
  await task.run(sql(`${script}; CALL tidy()`, { connection }));
  expect(task.log()).not.toContain("WARNING");
  await expect(run("VACUUM tidied")).rejects.toThrow("inside a transaction block\nSet autocommit");
  await expect(run("DELETE FROM tidied; CALL tidy()")).rejects.toThrow("Set autocommit");

  const whole = ["COMMIT", "UPDATE tidied SET n = n + 10; COMMIT; VACUUM tidied"];
  await expect(run(whole, { splitStatements: false })).rejects.toThrow("inside a transaction block");
  const afterFailedCommit = withHook(connections.postgres, (database) =>
    database.transaction(async () => {
      await database.run("INSERT INTO tidied VALUES (11); COMMIT").catch(() => {});
      await database.run("DELETE FROM tidied; SELECT nope");
    }),
  );
  await expect(afterFailedCommit).rejects.toThrow("nope");
  expect(await run("SELECT n FROM tidied ORDER BY n")).toEqual([{ n: 11 }, { n: 12 }]);
});

describe("scripts with bodies", () => {
  test.each([
    [
      "postgres",
      `CREATE FUNCTION one() RETURNS int AS $b$ BEGIN RETURN 1; END $b$ LANGUAGE plpgsql;
      CREATE FUNCTION two() RETURNS int BEGIN ATOMIC SELECT 0; SELECT CASE WHEN true THEN 2 END; END; VACUUM;
      SELECT one() + two() AS n WHERE '{"a": 1}'::jsonb ? 'a'`,
    ],
    [
      "sqlite",
      `CREATE TABLE a (n); CREATE TABLE [b;] (n);
      CREATE TRIGGER copy AFTER INSERT ON a BEGIN INSERT INTO [b;] VALUES (CASE WHEN 1 THEN new.n END); SELECT 1; END;
      INSERT INTO a VALUES (3) RETURNING n; SELECT n FROM [b;]`,
    ],
  ])("%s", async (name, script) => {
    expect(await on(name)(script, { autocommit: true })).toEqual([{ n: 3 }]);
  });

  test("a file gives the same result however it was saved", async () => {
    const folder = programs.folder();
    const text = "-- café\n\nSELECT 0;\n\nSELECT 'é\n{{ ds }} 5%%' AS t, %(n)s::int AS n;\n\n";
    for (const saved of [text, `\ufeff${text.replaceAll("\n", "\r\n")}`]) {
      writeFileSync(join(folder, "load.sql"), saved);
      const task = attempt(connections.postgres, { file: join(folder, "dag.ts") });
      expect(await task.run(sql("load.sql", { connection, parameters: { n: 1 } }))).toEqual([
        { t: "é\n2021-03-04 5%", n: 1 },
      ]);
    }
  });
});

describe("faults are named", () => {
  test.each([
    ["-- nothing", {}, "holds no statement"],
    ["SELECT ?, ?", { parameters: [1] }, "2 placeholders for 1 parameters"],
    ["SELECT '%s'", { parameters: [1] }, "no placeholder"],
    ["SELECT %(a)s", { parameters: { b: 1 } }, "parameters has no a"],
    ["SELECT '%(n)s days'", { parameters: { n: 1 } }, "%(n)s is inside quotes"],
    ["SELECT 1 NOT IN :ids", { parameters: { ids: [] } }, "list for IN :ids is empty"],
    ["SELECT repeat('x', 1000000) FROM generate_series(1, 70)", {}, "more than 67108864 characters"],
  ])("%s", (text, options, message) => expect(on("postgres")(text, options)).rejects.toThrow(message));

  test("an error in a later row of SQLite is not lost", async () => {
    const text = "SELECT json(t) FROM (SELECT '1' AS t UNION ALL SELECT '{')";
    await expect(on("sqlite")(text)).rejects.toThrow("malformed JSON");
  });

  test("connections that cannot work", async () => {
    const closed = { host: "127.0.0.1", port: await freePort(), login: "etl" };
    const jdbc = connections["jdbc-h2"];
    const faults = [
      ...["postgres", "mysql", "trino", "hiveserver2"].map((type) => [
        { type, ...closed },
        /connection service: .*ECONNREFUSED/,
      ]),
      [{ type: "mssql", ...closed }, /connection service: Could not connect/],
      [{ ...connections.postgres, extra: { sslmode: "require" } }, "does not support SSL"],
      [{ ...connections.mariadb, extra: { ssl_mode: "REQUIRED" } }, "does not support secure"],
      [{ type: "sqlite", host: join(programs.folder(), "missing/shop.db") }, /Unable to open/i],
      [{ ...jdbc, extra: { ...jdbc.extra, driver_class: "org.Missing" } }, "Check driver_path and driver_class"],
      [{ type: "postgres" }, "needs a host"],
      [{ type: "http" }, "has the type http"],
    ];
    for (const [settings, message] of faults)
      await expect(attempt(settings).run(sql("SELECT 1", { connection }))).rejects.toThrow(message);
  });
});

describe("the sensor and the checks", () => {
  const run = (operator) => attempt(connections.postgres).run(operator);

  test.each(["SELECT 0", "SELECT 0.00", "SELECT ''", "SELECT NULL", "SELECT false, 1", "SELECT 1 WHERE false"])(
    "%s is not truthy",
    async (text) => {
      expect(await run(sqlSensor(text, { connection }))).toBe(false);
      await expect(run(sqlCheck(text, { connection }))).rejects.toThrow("The check failed");
    },
  );

  test("a truthy result gives its first row", async () => {
    const text = "SELECT n, 0.01 AS d FROM generate_series(1, 200000) n";
    expect(await run(sqlSensor(text, { connection }))).toEqual({ n: 1, d: "0.01" });
    expect(await run(sqlCheck(text, { connection }))).toEqual({ n: 1, d: "0.01" });
  });

  test("the sensor takes its own rules", async () => {
    const rules = { connection, success: (cell) => cell === "done", failure: (cell) => cell === "lost" };
    expect(await run(sqlSensor("SELECT 'busy'", rules))).toBe(false);
    expect(await run(sqlSensor("SELECT 'done' AS state", rules))).toEqual({ state: "done" });
    await expect(run(sqlSensor("SELECT 'lost'", rules))).rejects.toMatchObject({ name: "FailTask" });
    await expect(run(sqlSensor("SELECT 1 WHERE false", { connection, failOnEmpty: true }))).rejects.toThrow("no rows");
  });

  test.each([
    ["5.00", { passValue: 5 }, true],
    ["date '2021-03-04'", { passValue: "{{ ds }}" }, true],
    ["9007199254740993", { passValue: "9007199254740992" }, false],
    ["-109", { passValue: -100, tolerance: 0.1 }, true],
    ["111", { passValue: 100, tolerance: 0.1 }, false],
    ["3, 4", { min: 3, max: "4" }, true],
    ["3, 5", { max: 4 }, false],
    ["NULL", { min: 0 }, false],
  ])("a value check of %s against %j", async (cells, expectation, passes) => {
    const outcome = run(sqlValueCheck(`SELECT ${cells}`, { connection, ...expectation }));
    await (passes ? expect(outcome).resolves.toBeTruthy() : expect(outcome).rejects.toThrow("The check failed"));
  });
});
