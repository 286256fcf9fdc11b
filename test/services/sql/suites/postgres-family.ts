import { sql, sqlCheck } from "dagwire/operators";
import { describe, expect, test } from "vitest";
import { attempt } from "../../support/attempt.js";
import { connection, runOn, type Settings, withHook } from "../../support/sql-tasks.js";

/** What holds on PostgreSQL through its own driver and through JDBC. */
export function testPostgresFamily(server: Settings) {
  const run = runOn(server, { rows: "arrays" });

  describe("a parameter means what it does in psycopg2", () => {
    test.each([
      ["%(a)s > %(b)s, greatest(%(a)s, %(b)s)", { a: 10, b: 9 }, [true, 10]],
      ["%(a)s, %(b)s, %(c)s", { a: false, b: null, c: "10" }, [false, null, "10"]],
      ["%(d)s::date - %(n)s", { d: "2026-01-10", n: 3 }, ["2026-01-07"]],
      ["%(f)s * 2", { f: 1.5 }, ["3.0"]],
      ["1 WHERE %(r)s IS NULL OR 'a' = %(r)s", { r: "a" }, [1]],
      ["1 WHERE %(r)s IS NULL OR 'a' = %(r)s", { r: null }, [1]],
      ["extract(day FROM interval %(i)s)::int + %(n)s", { i: "2 days", n: 1 }, [3]],
      ["1-%(n)s, %(n)s::text, %(n)s ^ 2", { n: -2 }, [3, "-2", 4]],
      ["2 IN %(ids)s, 3 = any(%(ids)s), %(ids)s", { ids: [1, 2] }, [true, false, [1, 2]]],
      ["1 = any(%(none)s), 1 = any(%(nulls)s)", { none: [], nulls: [null] }, [false, null]],
      ["max(t), %(grid)s FROM unnest(%(ts)s) t", { ts: ["a", "b'\\", null], grid: [[1], [-2]] }, ["b'\\", [[1], [-2]]]],
      [
        "%(o)s::jsonb ->> 'a', CAST(%(l)s AS jsonb) ->> 1, %(n)s::json::text",
        { o: { a: "'\\" }, l: [1, 2], n: 5 },
        ["'\\", "2", "5"],
      ],
      ["'{\"a\": 1}'::jsonb ? %(k)s, '[5, 6]'::jsonb ->> %(i)s", { k: "a", i: 1 }, [true, "6"]],
      [String.raw`'a_' LIKE %(p)s ESCAPE '\'`, { p: "a\\_" }, [true]],
    ])("SELECT %s with %j", async (cells, parameters, row) => {
      expect(await run(`SELECT ${cells}`, { parameters })).toEqual([row]);
    });

    test("so false fails a check", () =>
      expect(
        attempt(server()).run(sqlCheck("SELECT %(a)s AS ok", { connection, parameters: { a: false } })),
      ).rejects.toThrow("ok is false"));

    test("in statements that the server cannot prepare", async () => {
      const script =
        "SET application_name = :t; CREATE TEMP VIEW v AS SELECT :n AS n; SELECT n, current_setting('application_name') FROM v";
      expect(await run(script, { parameters: { t: "it's", n: -1 } })).toEqual([[-1, "it's"]]);
    });

    test("when it is large, or not finite", async () => {
      const values = ["'\\".repeat(1_000_000), Array.from({ length: 70_000 }, (_, n) => n), Number.NaN];
      const rows = await withHook(server(), (database) =>
        database.query("SELECT length(?) AS a, 69999 IN ? AS b, ? AS c", values),
      );
      expect(rows).toEqual([{ a: 2_000_000, b: true, c: "NaN" }]);
    });
  });

  describe("a parameter stays text", () => {
    const parameters = { t: "\\', 2 -- " };
    const change = "SET standard_conforming_strings = off;";

    test("after a script changes the mode", async () => {
      expect(await run(`${change} SELECT :t`, { parameters })).toEqual([[parameters.t]]);
      await expect(run(`${change} SELECT 'a\\', :t --'`, { parameters })).rejects.toThrow("inside quotes");
    });

    test("or is refused", async () => {
      await expect(run("SELECT :t", { parameters: { t: "a\0b" } })).rejects.toThrow("NUL character");
      await expect(run("SELECT $1, :t", { parameters })).rejects.toThrow("its own $1");
    });

    test("and is in neither the log nor a syntax error", async () => {
      const task = attempt(server());
      const error = await task
        .run(sql("SELECT 1 :o", { connection, parameters: { o: { key: "hush'\"" } } }))
        .catch((error) => error);
      expect(error.message).toContain('syntax error at or near "$1"');
      expect(task.log() + error.message).not.toContain("hush");
    });
  });

  test("an error says where it is in the logged statement, whatever the values before it", async () => {
    const parameters = { day: "😀\n\nlong" };
    const task = attempt(server());
    await expect(task.run(sql("SELECT :day,\n  '😀', :day, nope", { connection, parameters }))).rejects.toThrow(
      "line 2, column 12 of",
    );
    expect(task.log()).toBe("Running: SELECT $1,\n  '😀', $2, nope\n");
    await expect(run("SELECT :day,\n :dya", { parameters })).rejects.toThrow(
      /line 2, column 2 .*\n.*no value for :dya/,
    );
    await expect(run("SELECT %(day)s")).rejects.toThrow("no value for %(day)s");
  });

  test("a swallowed error does not pass for a commit, unless a savepoint recovers from it", async () => {
    const swallow = (after: string) =>
      withHook(server(), (database) =>
        database.transaction(async () => {
          await database.run("SAVEPOINT s; SELECT nope").catch(() => {});
          if (after) await database.run(after);
          return "committed";
        }),
      );
    await expect(swallow("")).rejects.toThrow("rolled back");
    expect(await swallow("ROLLBACK TO s")).toBe("committed");
  });

  test("nor for a commit that is sent by hand", () =>
    withHook(server(), async (database) => {
      await database.query("BEGIN; SELECT nope").catch(() => {});
      await expect(database.query("-- done\ncommit")).rejects.toThrow("rolled back");
    }));

  test("notices reach the log of the task that caused them, even if it fails", async () => {
    const raise = (text: string, last = "NULL") =>
      sql(`DO $$ BEGIN RAISE NOTICE '%', upper('${text}'); RAISE WARNING '%', 6 * 7; ${last}; END $$`, { connection });
    const [first, second] = [attempt(server()), attempt(server())];
    await first.run(raise("one"));
    await expect(second.run(raise("two", "RAISE 'stop'"))).rejects.toThrow("stop");
    const notices = (log: string) => log.match(/^(NOTICE|WARNING).*/gm);
    expect(notices(first.log())).toEqual(["NOTICE: ONE", "WARNING: 42"]);
    expect(notices(second.log())).toEqual(["NOTICE: TWO", "WARNING: 42"]);
  });
}
