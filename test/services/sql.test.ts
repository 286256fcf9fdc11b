import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { sqlHook } from "dagwire/hooks";
import { sql, sqlCheck, sqlSensor, sqlValueCheck } from "dagwire/operators";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { connectionChecks } from "#src/operators/services/checks.js";
import { freePort } from "../support/ports.js";
import { attempt } from "./support/attempt.js";
import { DATABASES, startDatabases } from "./support/databases.js";
import { COMMENTED, expectUnchanged, throughName } from "./support/hostile.js";
import { Programs } from "./support/programs.js";

const programs = new Programs();
let connections: Awaited<ReturnType<typeof startDatabases>>;
beforeAll(async () => {
  connections = await startDatabases(programs);
});
afterAll(() => programs.stop());

const connection = "service";
const on =
  (name: string) =>
  (text, options = {}) =>
    attempt(connections[name]).run(sql(text, { connection, ...options }));
const withHook = (settings: object, work) =>
  attempt(settings).call(async (context) => work(await sqlHook(context, connection)));

const ENDLESS_ROWS = {
  postgres: "SELECT generate_series(1, 10000000000) AS n",
  mariadb: "SELECT seq FROM seq_1_to_10000000000",
  sqlite: "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r",
  "jdbc-postgres": "SELECT generate_series(1, 10000000000) AS n",
  "jdbc-h2": "SELECT * FROM SYSTEM_RANGE(1, 5000)",
};

describe.each(DATABASES)("%s", (name) => {
  const run = on(name);

  test("runs a list of scripts and returns the last statement's rows", async () => {
    const rows = await run([
      "CREATE TABLE pets (id int, name varchar(20)); INSERT INTO pets VALUES (1, 'a;b'); -- one; two\n",
      "SELECT 1; /* ; */ INSERT INTO pets VALUES (2, NULL);; SELECT id, name, id FROM pets ORDER BY 1; -- end",
    ]);
    expect(rows).toEqual([
      { id: 1, name: "a;b", id_2: 1 },
      { id: 2, name: null, id_2: 2 },
    ]);
    expect(await run("SELECT id FROM pets WHERE id > 2")).toEqual([]);
    expect(await run("SELECT id FROM pets", { rows: "none", maxRows: 1 })).toEqual([]);
    const deletion = attempt(connections[name]);
    expect(await deletion.run(sql("SELECT 1; DELETE FROM pets", { connection }))).toEqual([]);
    expect(deletion.log()).toBe("Running: SELECT 1\nRunning: DELETE FROM pets\nRows changed: 2\n");
  });

  test("binds parameters in every style", async () => {
    await run("CREATE TABLE bound (n int, t varchar(20))");
    await run("INSERT INTO bound VALUES (?, ?)", { parameters: [1, "it's"] });
    await run("INSERT INTO bound VALUES (%s, %s)", { parameters: [2, "{{ ds }}"] });
    await run("INSERT INTO bound (t, n) VALUES ($2, $1)", { parameters: [3, null] });
    await run("INSERT INTO bound VALUES (:n, ':n ?'); INSERT INTO bound VALUES (%(m)s, '5%%')", {
      parameters: { n: 4, m: 5 },
    });
    const rows = await run("SELECT t FROM bound ORDER BY n LIMIT ?", { parameters: [5], rows: "arrays" });
    expect(rows.flat()).toEqual(["it's", "2021-03-04", null, ":n ?", "5%"]);
  });

  test("rolls everything back on an error, unless autocommit is on", async () => {
    await run("CREATE TABLE ledger (n int PRIMARY KEY)");
    const script = "INSERT INTO ledger VALUES (1); INSERT INTO ledger VALUES (1)";
    await expect(run(script)).rejects.toThrow(/unique|duplicate/i);
    expect(await run("SELECT n FROM ledger")).toEqual([]);
    await expect(run(script, { autocommit: true })).rejects.toThrow(/unique|duplicate/i);
    expect(await run("SELECT n FROM ledger")).toEqual([{ n: 1 }]);
  });

  test("stops a result that is too long, and commits nothing", async () => {
    await run("CREATE TABLE bounded (n int)");
    const script = ["INSERT INTO bounded VALUES (1)", ENDLESS_ROWS[name]];
    await expect(run(script, { maxRows: 10 })).rejects.toThrow("more than 10 rows");
    expect(await run("SELECT n FROM bounded")).toEqual([]);
  });

  test("gives the next task neither a transaction nor a temporary table", async () => {
    await run("CREATE TABLE leaked (n int)");
    const temporary = name === "jdbc-h2" ? "LOCAL TEMPORARY" : "TEMPORARY";
    await run(`CREATE ${temporary} TABLE scratch (n int); BEGIN; INSERT INTO leaked VALUES (1)`, { autocommit: true });
    expect(await run("SELECT n FROM leaked")).toEqual([]);
    await expect(run("SELECT n FROM scratch")).rejects.toThrow(/scratch/);
  });

  test("keeps overlapping transactions of one hook apart", async () => {
    const rows = await withHook(connections[name], async (database) => {
      await database.run("CREATE TABLE turns (n int)");
      const insert = (n: number) => database.query("INSERT INTO turns VALUES (?)", [n]);
      const doomed = database.transaction(() => Promise.all([insert(1), database.query("SELECT nope"), insert(2)]));
      await Promise.allSettled([doomed, database.transaction(() => insert(3)), insert(4)]);
      return database.query("SELECT n FROM turns ORDER BY n");
    });
    expect(rows).toEqual([{ n: 3 }, { n: 4 }]);
  });

  test("passes the connection test, and leaves nothing that keeps a process alive", async () => {
    await attempt(connections[name]).call((context) => connectionChecks[connections[name].type](context, connection));
    const script = `
      const { sqlHook } = await import("dagwire/hooks");
      const ends = [];
      const connection = async (id) => ({ id, extra: {}, ...JSON.parse(process.argv[1]) });
      const context = { connection, signal: new AbortController().signal, onEnd: (end) => ends.push(end) };
      for (const n of [1, 2]) {
        console.log((await (await sqlHook(context, "service")).run("SELECT " + n)).rows[0][0]);
        await ends.pop()();
      }`;
    const settings = JSON.stringify(connections[name]).replace("/h2;", "/other;");
    const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script, settings], {
      timeout: 45_000,
      env: { PATH: process.env.PATH },
    });
    expect(stdout).toBe("1\n2\n");
  });
});

describe("hostile strings come back unchanged", () => {
  const postgres = ["'VALUE'", "E'VALUE'", "$q$VALUE$q$", COMMENTED, throughName('"')];
  const keep = (text: string) => text;
  test.each([
    ["postgres", postgres, keep],
    ["jdbc-postgres", postgres, keep],
    ["mariadb", ["'VALUE'", '"VALUE"', COMMENTED, "'VALUE' # VALUE\n"], keep],
    // Its names are short, and have three bytes for a character.
    ["mariadb", [throughName("`")], (text: string) => text.replaceAll("😀", "").slice(0, 60)],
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
    await expectUnchanged({ ...connections.postgres, extra }, ["'VALUE'", "E'VALUE'"], 20);
  });

  test("MariaDB without them", async () => {
    await on("mariadb")("SET GLOBAL sql_mode = 'NO_BACKSLASH_ESCAPES'");
    try {
      await expectUnchanged({ ...connections.mariadb, schema: "other" }, ["'VALUE'", '"VALUE"'], 20);
    } finally {
      await on("mariadb")("SET GLOBAL sql_mode = DEFAULT");
    }
  });
});

describe("values arrive as faithful JSON", () => {
  const binary = Buffer.from([0, 255]);
  const shared = [
    9007199254740991,
    "9223372036854775807",
    "12345678901234567890.1200",
    1.5,
    "2021-03-04",
    "2021-03-04T05:06:07.123456",
    "AP8=",
  ];
  const casts = (bytes: string, timestamp: string) =>
    `9007199254740991, 9223372036854775807, CAST(12345678901234567890.12 AS decimal(30, 4)), CAST(1.5 AS float), CAST('2021-03-04' AS date), CAST('2021-03-04 05:06:07.123456' AS ${timestamp}(6)), CAST(? AS ${bytes})`;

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
      "mariadb",
      `${casts("binary", "datetime")}, 18446744073709551615, JSON_OBJECT('a', 9007199254740993)`,
      [...shared, "18446744073709551615", { a: "9007199254740993" }],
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

  test.each(DATABASES)("%s stores a bigint and a Date exactly", async (name) => {
    const [row] = await withHook(connections[name], async (database) => {
      await database.run(`CREATE TABLE exact (n bigint, at ${name === "mariadb" ? "datetime" : "timestamp"}(3))`);
      await database.query("INSERT INTO exact VALUES (?, ?)", [
        -9007199254740993n,
        new Date("2021-03-04T05:06:07.123Z"),
      ]);
      return database.query("SELECT * FROM exact");
    });
    expect(row).toEqual({ n: "-9007199254740993", at: expect.stringMatching(/^2021-03-04T05:06:07\.123Z?$/) });
  });
});

describe("cancelling", () => {
  const postgres = [
    "SELECT pg_sleep(600)",
    "postgres",
    "SELECT 1 FROM pg_stat_activity WHERE query = 'SELECT pg_sleep(600)' AND state = 'active'",
  ];
  test.each([
    ["postgres", ...postgres],
    ["jdbc-postgres", ...postgres],
    [
      "mariadb",
      "SELECT BENCHMARK(1e12, SHA1('x'))",
      "mariadb",
      "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'SELECT BENCHMARK%'",
    ],
  ])("stops the statement on the server: %s", async (name, slow, observer, running) => {
    await on(name)("CREATE TABLE cancelled (n int)");
    const task = attempt(connections[name]);
    const outcome = task.run(sql(["INSERT INTO cancelled VALUES (1)", slow], { connection })).catch((error) => error);
    await expect.poll(() => on(observer)(running)).toHaveLength(1);
    task.cancel();
    expect((await outcome).message).toBe("Cancelled by the test.");
    await expect.poll(() => on(observer)(running), { timeout: 5_000 }).toHaveLength(0);
    expect(await on(name)("SELECT n FROM cancelled")).toEqual([]);
  });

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

describe.each([
  [
    "postgres",
    "pg_backend_pid()",
    "SELECT pg_terminate_backend(ID, 5000)",
    "SET search_path = nowhere",
    "current_schema()",
    "public",
  ],
  ["mariadb", "CONNECTION_ID()", "KILL ID", "USE other", "DATABASE()", "shop"],
])("the pool on %s", (name, sessionId, kill, change, setting, original) => {
  const cell = async (settings: object, expression: string) =>
    (await attempt(settings).run(sql(`SELECT ${expression}`, { connection, rows: "arrays" })))[0][0];
  const fresh = () => ({ ...connections[name], extra: { label: crypto.randomUUID() } });
  const end = (id) => attempt(connections[name]).run(sql(kill.replace("ID", id), { connection: "other" }));

  test("reuses a session without its settings, until the connection changes", async () => {
    const settings = fresh();
    const first = await cell(settings, sessionId);
    await attempt(settings).run(sql(change, { connection }));
    expect(await cell(settings, setting)).toBe(original);
    expect(await cell(settings, sessionId)).toBe(first);
    expect(await cell(fresh(), sessionId)).not.toBe(first);
  });

  test("replaces a session that died while idle", async () => {
    const settings = fresh();
    const first = await cell(settings, sessionId);
    await end(first);
    expect(await cell(settings, sessionId)).not.toBe(first);
  });

  test("fails a statement whose session dies", async () => {
    const work = withHook(fresh(), async (database) => {
      const { rows } = await database.run(`SELECT ${sessionId}`);
      await Promise.all([
        database.query(name === "postgres" ? "SELECT pg_sleep(600)" : "SELECT SLEEP(600)"),
        end(rows[0][0]),
      ]);
    });
    await expect(work).rejects.toThrow(/connection/i);
  });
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
      "mariadb",
      `CREATE FUNCTION one() RETURNS int DETERMINISTIC BEGIN IF true THEN RETURN 1; END IF; END;
      DELIMITER $$
      CREATE PROCEDURE three() BEGIN DO 0; SELECT one() + 2 AS n; END$$
      DELIMITER ;
      /*!40101 SET @a = 1 */; # it's over;
      CALL three()`,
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
    ["SELECT repeat('x', 1000000) FROM generate_series(1, 20)", {}, "more than 16777216 characters"],
  ])("%s", (text, options, message) => expect(on("postgres")(text, options)).rejects.toThrow(message));

  test("an error in a later row of SQLite is not lost", async () => {
    const text = "SELECT json(t) FROM (SELECT '1' AS t UNION ALL SELECT '{')";
    await expect(on("sqlite")(text)).rejects.toThrow("malformed JSON");
  });

  test("a swallowed error does not pass for a commit on PostgreSQL", async () => {
    const work = withHook(connections.postgres, (database) =>
      database.transaction(() => database.query("SELECT nope").catch(() => {})),
    );
    await expect(work).rejects.toThrow("rolled back");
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
      [{ ...connections.mariadb, password: "wrong" }, "Access denied"],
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
