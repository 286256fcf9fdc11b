import { sql } from "dagwire/operators";
import { describe, expect, onTestFinished, test } from "vitest";
import { attempt } from "../../support/attempt.js";
import { COMMENTED, expectUnchanged, throughName } from "../../support/hostile.js";
import { connection, runOn, type Settings, withHook } from "../../support/sql-tasks.js";
import { binary, casts, shared } from "../../support/values.js";
import { testCancelling, testPool } from "./sessions.js";

/** Names are short, and have three bytes for a character. */
const asName = (text: string) => text.replaceAll("😀", "").slice(0, 60);

/** What holds on both MySQL and MariaDB. */
export function testMysqlFamily(server: Settings) {
  const run = runOn(server, { rows: "arrays" });
  const withText = (script: string, text: string) =>
    attempt(server(), { params: { text } }).run(sql(script, { connection, rows: "arrays" }));

  describe("hostile strings come back unchanged", () => {
    const comments = [COMMENTED, "'VALUE' # VALUE\n", "'VALUE' --\u0001 it's; VALUE\n"];
    test("through strings and comments", () => expectUnchanged(server(), ["'VALUE'", '"VALUE"', ...comments], 40));
    test("through names", () => expectUnchanged(server(), [throughName("`")], 40, asName));
  });

  describe("quoting follows the session's mode", () => {
    /** The pooled session that makes the change is the one that the next task gets. */
    async function setMode(mode: string) {
      await run(`SET GLOBAL sql_mode = '${mode}'`);
      onTestFinished(async () => void (await run("SET GLOBAL sql_mode = DEFAULT")));
    }

    test("without backslash escapes", async () => {
      await setMode("NO_BACKSLASH_ESCAPES");
      for (const schema of ["shop", "other"])
        await expectUnchanged({ ...server(), schema }, ["'VALUE'", '"VALUE"'], 20);
    });

    test.each(["ANSI_QUOTES", "ANSI", "ANSI_QUOTES,NO_BACKSLASH_ESCAPES"])("with %s", async (mode) => {
      await setMode(mode);
      const text = "x' AS x, \\\"'y";
      const script = String.raw`SELECT 1 AS "a\"; SELECT 1 AS "a\", '{{ params.text }}' AS "{{ params.text }}"`;
      const rows = await attempt(server(), { params: { text } }).run(sql(script, { connection }));
      expect(rows).toEqual([{ "a\\": 1, [text]: text }]);
      await expectUnchanged(server(), ["'VALUE'", throughName('"')], 20, asName);
    });

    test("a backslash is refused after a script changes the mode", async () => {
      await setMode("NO_BACKSLASH_ESCAPES");
      const change = "SET sql_mode = 'TRADITIONAL';";
      expect(await withText(`${change} SELECT '{{ params.text }}'`, "it's")).toEqual([["it's"]]);
      await expect(withText(`${change} SELECT '{{ params.text }}'`, "\\', 2 -- ")).rejects.toThrow("SQL mode");
      await expect(withText(`${change} SELECT 'a\\', '{{ params.text }}'`, ", 2 -- ")).rejects.toThrow("SQL mode");
    });

    test("the mode is the server's own", async () => {
      expect(await run("CREATE TABLE position (n int); SELECT @@sql_mode = @@global.sql_mode")).toEqual([[1]]);
    });
  });

  describe("values arrive as faithful JSON", () => {
    test("of the common types", async () => {
      const cells = `${casts("binary", "datetime")}, 18446744073709551615, JSON_OBJECT('a', 9007199254740993)`;
      const { rows } = await withHook(server(), (database) =>
        database.run(`SELECT ${cells}`, { parameters: [binary] }),
      );
      expect(rows).toEqual([[...shared, "18446744073709551615", { a: "9007199254740993" }]]);
    });

    test("from columns, with and without parameters", async () => {
      await run(`CREATE TABLE kinds (j json, wide bit(64), octet bit(8), f float, y year, t time(3), s set('a', 'b'), p point);
        INSERT INTO kinds VALUES ('{"é😀": [9007199254740993, null]}', ~0, 53, 0.1, 2021, '-838:00:00.5', 'a,b', point(1, 2));
        INSERT INTO kinds () VALUES ()`);
      const json = { "é😀": ["9007199254740993", null] };
      const row = [json, "18446744073709551615", 53, 0.1, 2021, "-838:00:00.500", "a,b", { x: 1, y: 2 }];
      const rows = [row, row.map(() => null)];
      expect(await run("SELECT * FROM kinds")).toEqual(rows);
      expect(await run("SELECT * FROM kinds LIMIT ?", { parameters: [2] })).toEqual(rows);
    });

    test("a large float in JSON stays a number, whatever is beside it", async () => {
      const rows = await run("SELECT JSON_ARRAY(1e21), JSON_ARRAY(1e21, 9007199254740993)");
      expect(rows).toEqual([[[1e21], [1e21, "9007199254740993"]]]);
    });

    test("from expressions over bits", async () => {
      await run("CREATE TABLE bits (flag bit(1), octet bit(8), wide bit(64)); INSERT INTO bits VALUES (0, 5, 300)");
      expect(await run("SELECT max(flag), max(octet), max(wide) FROM bits")).toEqual([[0, 5, 300]]);
      expect(await run("SELECT ifnull(flag, flag), greatest(wide, wide) FROM bits")).toEqual([[0, 300]]);
    });
  });

  test("a repeated statement takes values of any type", () =>
    withHook(server(), async (database) => {
      for (const value of [1, "abc", 1.5, "007", null, 2, 3, "z"])
        expect(await database.query("SELECT ? AS value", [value])).toEqual([{ value }]);
    }));

  test("a repeated statement follows USE", async () => {
    await run("CREATE TABLE shop.twin (n int); CREATE TABLE other.twin (n int)");
    await run("INSERT INTO twin VALUES (?); USE other; INSERT INTO twin VALUES (?)", { parameters: [1] });
    expect(await run("SELECT (SELECT count(*) FROM shop.twin), (SELECT count(*) FROM other.twin)")).toEqual([[1, 1]]);
  });

  test("a column compares with a variable and a cast, in a new session and a reused one", async () => {
    await run("CREATE TABLE words (t varchar(5)); INSERT INTO words VALUES ('1')");
    const fresh = runOn(() => ({ ...server(), extra: { label: "collation" } }));
    const script = "SET @t = '1'; SELECT t FROM words WHERE t = @t AND t = CAST(1 AS char)";
    for (const _ of [1, 2]) expect(await fresh(script)).toEqual([{ t: "1" }]);
  });

  test("runs a script with bodies", async () => {
    const script = `CREATE FUNCTION unit() RETURNS int DETERMINISTIC BEGIN IF true THEN RETURN 1; END IF; END;
      DELIMITER $$
      CREATE PROCEDURE three() BEGIN DO 0; SELECT unit() + 2 AS n; END$$
      DELIMITER ;
      /*!40101 SET @a = 1 */; # it's over;
      CALL three()`;
    expect(await run(script, { autocommit: true, rows: "objects" })).toEqual([{ n: 3 }]);
  });

  test("a wrong password is named", () =>
    expect(runOn(() => ({ ...server(), password: "wrong" }))("SELECT 1")).rejects.toThrow("Access denied"));

  describe("cancelling", () =>
    testCancelling(server, "SELECT BENCHMARK(1e12, SHA2('x', 256))", () =>
      run("SELECT 1 FROM information_schema.processlist WHERE info LIKE 'SELECT BENCHMARK%'"),
    ));

  describe("the pool", () =>
    testPool(server, {
      sessionId: "CONNECTION_ID()",
      kill: "KILL ID",
      sleep: "SELECT SLEEP(600)",
      change: "USE other",
      setting: "DATABASE()",
      original: "shop",
    }));
}
