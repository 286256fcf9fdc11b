import { existsSync } from "node:fs";
import { join } from "node:path";
import { sql } from "dagwire/operators";
import { describe, expect, test } from "vitest";
import { connectionChecks } from "#src/operators/services/checks.js";
import { attempt } from "../services/support/attempt.js";
import { connection, runOn, withHook } from "../services/support/sql-tasks.js";
import { folderWith } from "./support.js";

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
