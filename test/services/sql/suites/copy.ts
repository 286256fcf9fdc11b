import { createReadStream, createWriteStream } from "node:fs";
import { PassThrough, Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { setImmediate as nextTurn } from "node:timers/promises";
import { beforeAll, expect, test } from "vitest";
import { runOn, type Settings, withHook } from "../../support/sql-tasks.js";

const ENDLESS = "COPY (SELECT generate_series(1, 10000000000)) TO STDOUT";

/** PostgreSQL's COPY, with the task as its other end. */
export function testCopy(server: Settings) {
  const run = runOn(server, { rows: "arrays" });
  beforeAll(() => run("CREATE TABLE copied (n int, t text); CREATE TABLE untouched (n int)"));

  test("streams rows in and out, inside a transaction too", () =>
    withHook(server(), async (database) => {
      const rows = Array.from({ length: 50_000 }, (_, n) => `${n},"é,${n}"\n`);
      expect(await database.copyFrom("COPY copied FROM STDIN (FORMAT csv)", rows)).toBe(50_000);
      const undone = database.transaction(async () => {
        await database.copyFrom("/* one more */ copy copied (n) from stdin;", "7\n");
        throw new Error("undo");
      });
      await expect(undone).rejects.toThrow("undo");

      const pieces: Buffer[] = [];
      const slow = new Writable({ write: (piece, _, done) => nextTurn(pieces.push(piece)).then(() => done()) });
      const out = "COPY (SELECT * FROM copied WHERE n >= ? ORDER BY n) TO STDOUT (FORMAT csv)";
      expect(await database.copyTo(out, slow, [1])).toBe(49_999);
      expect(slow.writableFinished).toBe(true);
      expect(String(Buffer.concat(pieces))).toBe(rows.slice(1).join(""));
      expect(await database.copyTo(out, new PassThrough(), [50_000])).toBe(0);
    }));

  test("a failure at either end rejects, keeps no row, and leaves the session usable", () =>
    withHook(server(), async (database) => {
      const load = (source) => database.copyFrom("COPY untouched FROM STDIN", source);
      async function* breaking() {
        yield "1\n".repeat(100_000);
        throw new Error("the source broke");
      }
      await expect(load(breaking())).rejects.toThrow("the source broke");
      await expect(load(createReadStream("/nowhere/rows.csv"))).rejects.toThrow("ENOENT");
      await expect(load(["1\nx\n", ...Array(5_000).fill("2\n".repeat(100))])).rejects.toThrow(/"x"\n.*line 2/);
      await expect(database.copyFrom("COPY missing FROM STDIN", "1\n")).rejects.toThrow("does not exist");

      await expect(database.copyTo(ENDLESS, createWriteStream("/nowhere/rows.csv"))).rejects.toThrow("ENOENT");
      let room = 5;
      const filling = new Writable({ write: (_, __, done) => done(room-- > 0 ? null : new Error("no room")) });
      await expect(database.copyTo(ENDLESS, filling)).rejects.toThrow("no room");
      const reader = new PassThrough();
      const read = text(reader).catch((error) => error.message);
      const failing = "COPY (SELECT 1 / (50000 - n) FROM generate_series(1, 50000) n) TO STDOUT";
      await expect(database.copyTo(failing, reader)).rejects.toThrow("division by zero");
      expect(await read).toBe("division by zero");

      expect(await database.query("SELECT * FROM untouched")).toEqual([]);
    }));

  test("a statement that is no such COPY is refused", () =>
    withHook(server(), async (database) => {
      for (const statement of ["SELECT 1", "COPY copied FROM STDIN", "COPY copied TO '/x'", `${ENDLESS}; SELECT 1`]) {
        await expect(database.copyTo(statement, new PassThrough())).rejects.toThrow("takes one statement");
      }
    }));

  test.each([
    ["COPY (SELECT 1 FROM untouched) TO STDOUT", "copyTo(sql, destination)"],
    ["INSERT INTO untouched VALUES (1); -- load\n copy untouched (n) from stdin", "copyFrom(sql, source)"],
  ])("the operator names the route for %j", async (script, route) => {
    for (const splitStatements of [true, false]) {
      await expect(run(script, { autocommit: true, splitStatements })).rejects.toThrow(route);
    }
    expect(await run("SELECT * FROM untouched")).toEqual([]);
  });
}
