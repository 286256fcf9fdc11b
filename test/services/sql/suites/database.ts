import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { sql } from "dagwire/operators";
import { Temporal } from "temporal-polyfill";
import { expect, test } from "vitest";
import { connectionChecks } from "#src/operators/services/checks.js";
import { attempt } from "../../support/attempt.js";
import { connection, runOn, type Settings, withHook } from "../../support/sql-tasks.js";

export const ENDLESS_ROWS = {
  postgres: "SELECT generate_series(1, 10000000000) AS n",
  mariadb: "SELECT seq FROM seq_1_to_10000000000",
  // Without the hint, a hash join would work for a minute before its first row.
  mysql:
    "SELECT /*+ NO_BNL() */ 1 FROM mysql.help_keyword a, mysql.help_keyword b, mysql.help_keyword c, mysql.help_keyword d",
  sqlite: "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r",
  "jdbc-postgres": "SELECT generate_series(1, 10000000000) AS n",
  "jdbc-h2": "SELECT * FROM SYSTEM_RANGE(1, 5000)",
};

/** What holds on every database that has transactions. */
export function testDatabase(name: keyof typeof ENDLESS_ROWS, settings: Settings) {
  const run = runOn(settings);
  const TIME = name === "sqlite" ? "2021-03-04 05:06:07" : "2021-03-04T05:06:07";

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
    const deletion = attempt(settings());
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

  test("compares parameters by their type, and spreads a list after IN", async () => {
    await run("CREATE TABLE listed (n int, t varchar(9)); INSERT INTO listed VALUES (1, 'a'), (2, 'b'), (3, 'c')");
    const where = async (condition: string, parameters: object) =>
      (await run(`SELECT n FROM listed WHERE ${condition} ORDER BY n`, { parameters, rows: "arrays" })).flat();
    expect(await where("%(a)s > %(b)s AND n = 1", { a: 10, b: 9 })).toEqual([1]);
    expect(await where("n IN %(ns)s AND t not in /* */ :ts", { ns: [1, 2], ts: ["a", "'"] })).toEqual([2]);
    expect(
      await where("n > ? AND (n, t) IN ?", [
        1,
        [
          [1, "a"],
          [2, "x"],
          [3, "c"],
        ],
      ]),
    ).toEqual([3]);
    await expect(where("t IN (?)", [["a", "b"]])).rejects.toThrow(/without parentheses|operator does not exist/);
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

  test("rolls back what follows a script's own COMMIT, or a statement that commits by itself", async () => {
    await run("CREATE TABLE resumed (n int)");
    const add = (n: number) => `INSERT INTO resumed VALUES (${n})`;
    await expect(run(`BEGIN; ${add(1)}; COMMIT; DELETE FROM resumed; SELECT nope`)).rejects.toThrow(/nope/i);
    await expect(run(`CREATE TABLE beside (n int); DELETE FROM resumed; SELECT nope`)).rejects.toThrow(/nope/i);
    await run(`${add(2)}; ROLLBACK; ${add(3)}; COMMIT; ${add(4)}`);
    await withHook(settings(), async (database) => {
      await database.transaction(() => database.run(`COMMIT; ${add(5)}; SELECT nope`)).catch(() => {});
      await database.query(add(6));
    });
    expect((await run("SELECT n FROM resumed ORDER BY n", { rows: "arrays" })).flat()).toEqual([1, 3, 4, 6]);
  });

  test("fails a task that leaves its own transaction open", async () => {
    await run("CREATE TABLE leaked (n int)");
    const begun = (n: number) => `BEGIN; INSERT INTO leaked VALUES (${n})`;
    await expect(run(begun(1), { autocommit: true })).rejects.toThrow("End it with COMMIT");
    const byHand = (script: string) => withHook(settings(), (database) => database.query(script));
    await expect(byHand(`${begun(2)}; SAVEPOINT s; ROLLBACK TO SAVEPOINT s`)).rejects.toThrow("End it with COMMIT");
    await byHand(`${begun(3)}; ROLLBACK`);
    await byHand(`${begun(4)}; COMMIT`);
    await run(begun(5));
    expect(await run("SELECT n FROM leaked ORDER BY n")).toEqual([{ n: 4 }, { n: 5 }]);
  });

  test("lets run and transaction join a transaction that was begun by hand", async () => {
    const rows = await withHook(settings(), async (database) => {
      await database.run("CREATE TABLE joined (n int)");
      for (const [n, end] of ["ROLLBACK", "COMMIT"].entries()) {
        await (n ? database.query("BEGIN") : database.run("begin;"));
        await database.run("INSERT INTO joined VALUES (?)", { parameters: [n] });
        await database.transaction(() => database.query("INSERT INTO joined VALUES (?)", [n]));
        await database.run(end);
      }
      return database.query("SELECT n FROM joined");
    });
    expect(rows).toEqual([{ n: 1 }, { n: 1 }]);
  });

  test("leaves a script's unended BEGIN open for later calls, however it is written", async () => {
    const postgres = ["BEGIN; LOCK TABLE spared", "BEGIN DEFERRABLE", "SELECT 1; BEGIN; SELECT 1; COMMIT AND CHAIN"];
    const mysql = ["START TRANSACTION WITH CONSISTENT SNAPSHOT", "# note\nSET @@session.autocommit = 0"];
    const own = { postgres, "jdbc-postgres": postgres, mariadb: mysql, mysql, sqlite: ["BEGIN EXCLUSIVE"] }[name] ?? [];
    await run("CREATE TABLE spared (n int); INSERT INTO spared VALUES (1)");
    for (const begin of ["-- note\nBEGIN", "BEGIN /* c */", "BEGIN; COMMIT; BEGIN; SELECT 1", ...own]) {
      await withHook(settings(), async (database) => {
        for (const script of [begin, "DELETE FROM spared", "ROLLBACK"]) await database.run(script);
      });
      expect(await run("SELECT n FROM spared"), begin).toEqual([{ n: 1 }]);
    }
    const unended = withHook(settings(), (database) => database.run("BEGIN; DELETE FROM spared"));
    await expect(unended).rejects.toThrow("End it with COMMIT");
    expect(await run("SELECT n FROM spared")).toEqual([{ n: 1 }]);
  });

  test("keeps nothing of a transaction that the database rolled back, even if the error is caught", async () => {
    await run("CREATE TABLE contested (n int PRIMARY KEY, m int); CREATE TABLE halves (n int, half int)");
    await run("INSERT INTO contested VALUES (0, 0), (1, 0)");
    // A server is given a real deadlock. These two files take one writer at a time.
    const fatal = {
      sqlite: "INSERT OR ROLLBACK INTO contested VALUES (0, 0)",
      "jdbc-h2": "CALL SIGNAL('40001', 'deadlock')",
    }[name];
    const locked = new Set<number>();
    const contend = (n: number) =>
      withHook(settings(), (database) =>
        database.transaction(async () => {
          const lock = (row: number) => database.query("UPDATE contested SET m = m + 1 WHERE n = ?", [row]);
          await database.query("INSERT INTO halves VALUES (?, 1)", [n]);
          if (fatal) {
            await database.query(n ? "INSERT INTO contested VALUES (0, 0)" : fatal).catch(() => {});
          } else {
            await lock(n);
            locked.add(n);
            while (locked.size < 2) await sleep(10);
            await lock(1 - n).catch(() => {});
          }
          await database.query("INSERT INTO halves VALUES (?, 2)", [n]).catch(() => {});
        }),
      );
    const first = contend(0);
    if (fatal) await first.catch(() => {});
    const outcomes = await Promise.allSettled([first, contend(1)]);
    const winner = outcomes.findIndex(({ status }) => status === "fulfilled");
    expect(outcomes[1 - winner].reason.message).toMatch(/rolled (the transaction )?back/);
    expect(await run("SELECT n, half FROM halves ORDER BY half", { rows: "arrays" })).toEqual([
      [winner, 1],
      [winner, 2],
    ]);
  });

  test("gives the next task no temporary table", async () => {
    await run(`CREATE ${name === "jdbc-h2" ? "LOCAL TEMPORARY" : "TEMPORARY"} TABLE scratch (n int)`);
    await expect(run("SELECT n FROM scratch")).rejects.toThrow(/scratch/);
  });

  test("keeps overlapping transactions of one hook apart", async () => {
    const rows = await withHook(settings(), async (database) => {
      await database.run("CREATE TABLE turns (n int)");
      const insert = (n: number) => database.query("INSERT INTO turns VALUES (?)", [n]);
      const doomed = database.transaction(() => Promise.all([insert(1), database.query("SELECT nope"), insert(2)]));
      await Promise.allSettled([doomed, database.transaction(() => insert(3)), insert(4)]);
      return database.query("SELECT n FROM turns ORDER BY n");
    });
    expect(rows).toEqual([{ n: 3 }, { n: 4 }]);
  });

  test("passes the connection test, and leaves nothing that keeps a process alive", async () => {
    await attempt(settings()).call((context) => connectionChecks[settings().type](context, connection));
    const script = `
      const { sqlHook } = await import("dagwire/hooks");
      const ends = [];
      const connection = async (id) => ({ id, extra: {}, ...JSON.parse(process.argv[1]) });
      const context = { connection, signal: new AbortController().signal, onEnd: (end) => ends.push(end) };
      for (const n of [1, 2]) {
        console.log((await (await sqlHook(context, "service")).run("SELECT " + n)).rows[0][0]);
        await ends.pop()();
      }`;
    const json = JSON.stringify(settings()).replace("/h2;", "/other;");
    const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script, json], {
      timeout: 45_000,
      env: { PATH: process.env.PATH },
    });
    expect(stdout).toBe("1\n2\n");
  });

  test("stores a bigint and a Date exactly", async () => {
    const [row] = await withHook(settings(), async (database) => {
      await database.run(
        `CREATE TABLE exact (n bigint, at ${["mariadb", "mysql"].includes(name) ? "datetime" : "timestamp"}(3))`,
      );
      await database.query("INSERT INTO exact VALUES (?, ?)", [
        -9007199254740993n,
        new Date("2021-03-04T05:06:07.123Z"),
      ]);
      return database.query("SELECT * FROM exact");
    });
    expect(row).toEqual({ n: "-9007199254740993", at: `${TIME}.123` });
  });

  test("binds Temporal's values and a template's dates as dates", async () => {
    const at = Temporal.ZonedDateTime.from("2021-03-04T14:06:07[Asia/Tokyo]");
    const rows = await withHook(settings(), async (database) => {
      await database.run("CREATE TABLE dated (at timestamp, written varchar(40))");
      await database.query("INSERT INTO dated VALUES (?, ?)", [at, at.toPlainDate()]);
      return database.query("SELECT * FROM dated WHERE at IN ?", [[at.toInstant()]]);
    });
    expect(rows).toEqual([{ at: TIME, written: "2021-03-04" }]);
    const matching = { parameters: ["{{ logical_date.date() | native }}"] };
    expect(await run("SELECT written FROM dated WHERE written = ?", matching)).toEqual([{ written: "2021-03-04" }]);
  });
}
