import { sql } from "dagwire/operators";
import { expect, test } from "vitest";
import { attempt } from "../../support/attempt.js";
import { connection, runOn, type Settings, withHook } from "../../support/sql-tasks.js";

/** `running` lists the server's statements that are `slow`. */
export function testCancelling(server: Settings, slow: string, running: () => Promise<unknown[]>) {
  const run = runOn(server);

  test("stops the statement on the server", async () => {
    await run("CREATE TABLE cancelled (n int)");
    const task = attempt(server());
    const outcome = task.run(sql(["INSERT INTO cancelled VALUES (1)", slow], { connection })).catch((error) => error);
    await expect.poll(running).toHaveLength(1);
    task.cancel();
    expect((await outcome).message).toBe("Cancelled by the test.");
    await expect.poll(running, { timeout: 5_000 }).toHaveLength(0);
    expect(await run("SELECT n FROM cancelled")).toEqual([]);
  });
}

/** The statement `change` moves the expression `setting` away from `original`. */
export function testPool(server: Settings, { sessionId, kill, sleep, change, setting, original }) {
  const cell = async (settings: object, expression: string) =>
    (await attempt(settings).run(sql(`SELECT ${expression}`, { connection, rows: "arrays" })))[0][0];
  const fresh = () => ({ ...server(), extra: { label: crypto.randomUUID() } });
  const end = (id) => attempt(server()).run(sql(kill.replace("ID", id), { connection: "other" }));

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
      await Promise.all([database.query(sleep), end(rows[0][0])]);
    });
    await expect(work).rejects.toThrow(/connection/i);
  });
}
