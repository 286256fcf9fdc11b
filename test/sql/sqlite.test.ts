import { existsSync } from "node:fs";
import { join } from "node:path";
import { sql } from "dagwire/operators";
import { Temporal } from "temporal-polyfill";
import { describe, expect, test } from "vitest";
import { connectionChecks } from "#src/operators/services/checks.js";
import { folderWith } from "../operators/support.js";
import { attempt } from "../services/support/attempt.js";
import { connection, runOn, withHook } from "../services/support/sql-tasks.js";

const memory = { type: "sqlite", host: ":memory:" };
const run = runOn(() => memory, { rows: "arrays" });

describe("placeholders", () => {
  test.each([":dya", "@dya", "$dya", ":día", "?", "?2", "$2"])("%s without a value is named", async (placeholder) => {
    const message = `no value for ${placeholder}`;
    await expect(run(`SELECT :day, ${placeholder}`, { parameters: { day: 1 } })).rejects.toThrow(message);
    await expect(withHook(memory, (database) => database.query(`SELECT ${placeholder}`))).rejects.toThrow(message);
  });

  test("a name among numbered ones has no value", () =>
    expect(run("SELECT ?, :day", { parameters: [1] })).rejects.toThrow("no value for :day"));

  test("SQLite's own styles are bound", async () => {
    expect(await run("SELECT @a, $b, :a, '@c' AS a$c", { parameters: { a: 1, b: 2 } })).toEqual([[1, 2, 1, "@c"]]);
    expect(await run("SELECT ?2, ?1, ?2, 1 IN ?3", { parameters: [1, 2, []] })).toEqual([[2, 1, 2, 0]]);
  });
});

describe("a script's own transaction", () => {
  test("commits and rolls back, and what is outside it is still undone by an error", async () => {
    const host = join(folderWith().folder, "shop.db");
    const onFile = runOn(() => ({ type: "sqlite", host }), { rows: "arrays" });
    const add = (n: number) => `INSERT INTO t VALUES (${n})`;
    await onFile(`CREATE TABLE t (n); -- load\nBEGIN; ${add(1)}; COMMIT; VACUUM; begin immediate; ${add(2)}; ROLLBACK`);
    await onFile(`BEGIN; ${add(3)}; SAVEPOINT s; ${add(4)}; ROLLBACK TRANSACTION TO s; END TRANSACTION`);
    await expect(onFile(`${add(5)}; BEGIN; ${add(6)}; SELECT nope; COMMIT`)).rejects.toThrow("nope");
    await expect(onFile(`BEGIN; ${add(7)}; COMMIT; ${add(8)}; SELECT nope`)).rejects.toThrow("nope");
    expect(await onFile("SELECT n FROM t")).toEqual([[1], [3], [7]]);
  });

  test.each([0, 1])("may follow PRAGMA foreign_keys = %i", async (on) => {
    expect(await run(`PRAGMA foreign_keys = ${on}; BEGIN; SELECT 1; COMMIT; PRAGMA foreign_keys`)).toEqual([[on]]);
  });
});

describe("foreign keys", () => {
  const family = `CREATE TABLE parent (id integer PRIMARY KEY); CREATE TABLE child (id REFERENCES parent ON DELETE CASCADE);
    INSERT INTO parent VALUES (1); INSERT INTO child VALUES (1)`;
  const replace = "INSERT OR REPLACE INTO parent VALUES (1); SELECT count(*) FROM child";

  test("are off until a script turns them on, as in SQLite's shell and Python", async () => {
    expect(await run([family, replace])).toEqual([[1]]);
    expect(await run(["PRAGMA foreign_keys = ON", family, replace])).toEqual([[0]]);
  });

  test("a change inside a transaction waits for its end, and nothing is written meanwhile", async () => {
    await expect(run([family, "pragma foreign_keys('yes')", replace])).rejects.toThrow("Put it first");
    await expect(run(["PRAGMA foreign_keys = 1", family, "PRAGMA foreign_keys = OFF", replace])).rejects.toThrow(
      "Put it first",
    );
    expect(await run([family, "PRAGMA foreign_keys = OFF", replace])).toEqual([[1]]);
    expect(await run([family, "PRAGMA foreign_keys = ON; SELECT 1; COMMIT", replace])).toEqual([[0]]);
  });
});

test("what needs autocommit says so", async () => {
  await expect(run("CREATE TABLE t (n); VACUUM")).rejects.toThrow("Set autocommit");
  await expect(run("ATTACH ':memory:' AS o; CREATE TABLE o.t (n); DETACH o")).rejects.toThrow("Set autocommit");
});

test("a time compares with those that SQLite and Python write", async () => {
  const day = Temporal.ZonedDateTime.from("2024-03-01T09:00[Asia/Tokyo]");
  const inside = ["2024-03-01 00:00:00", "2024-03-01 00:00:00+00:00", "2024-03-01T12:00:00Z"];
  const times = JSON.stringify(["2024-02-29 23:59:59.9", ...inside, "2024-03-02 00:00:00", "2024-03-02 12:00:00"]);
  for (const from of [day, new Date(day.epochMilliseconds), Temporal.PlainDateTime.from("2024-03-01")]) {
    const parameters = [times, from, day.add({ days: 1 })];
    const { rows } = await withHook(memory, (database) =>
      database.run("SELECT value FROM json_each(?) WHERE value >= ? AND value < ?", { parameters }),
    );
    expect(rows.flat()).toEqual(inside);
  }
});

test("no statement is dropped without splitStatements", async () => {
  const whole = sql("SELECT 1 AS n; SELECT 2 AS n", { connection, splitStatements: false });
  expect(await attempt(memory).run(whole)).toEqual([{ n: 2 }]);
});

test("the connection test needs a database, and creates none", async () => {
  const { folder } = folderWith({ "notes.txt": "This is not a database.".repeat(50) });
  const check = (type: string, host: string) =>
    attempt({ type, host }).call((context) => connectionChecks[type]?.(context, connection));
  const path = join(folder, "shpo.db");
  await expect(check("sqlite", path)).rejects.toThrow(`${path}, which does not exist`);
  await expect(check("jdbc", `jdbc:sqlite:${path}?busy_timeout=1`)).rejects.toThrow(`${path}, which does not exist`);
  expect(existsSync(path)).toBe(false);
  await expect(check("sqlite", join(folder, "notes.txt"))).rejects.toThrow("not a database");
  await check("sqlite", ":memory:");
});
