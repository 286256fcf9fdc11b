import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readdirSync, readFileSync, renameSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { openStore } from "#src/store/index.js";
import { commit, emptyDatabase, open, openLeader, rowOf } from "./support.js";

function startScript(options, body, shellPrefix = "") {
  const script = `import { Batch, openStore } from "#src/store/index.js";
    const store = await openStore(${JSON.stringify(options)});
    await store.acquireLease();
    const put = (name, description = null) => {
      const batch = new Batch();
      batch.put("pool", { name, slots: 1, description });
      return store.commit(batch);
    };
    ${body}`;
  const args = ["-c", `${shellPrefix} exec "$@"`, "sh", process.execPath, "--input-type=module", "-e", script];
  const child = spawn("sh", args, { stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

test("refuses a second server until the first is killed, and keeps what that one committed", async () => {
  const options = await emptyDatabase("sqlite");
  const first = startScript(
    options,
    `await put("kept"); console.log("ready"); process.stdin.resume(); globalThis.kept = store;`,
  );
  await once(first.stdout, "data");
  const refusal = { code: "STARTUP_FAILED", message: expect.stringContaining("Another Dagwire server is using") };
  await expect(openStore(options)).rejects.toMatchObject(refusal);
  symlinkSync(options.file, `${options.file}.link`);
  await expect(openStore({ file: `${options.file}.link` })).rejects.toMatchObject(refusal);

  first.kill("SIGKILL");
  await once(first, "exit");
  const second = await open(options);
  expect(await second.acquireLease()).toBe(true);
  expect(await second.slowReads.pool.findMany()).toMatchObject([{ name: "kept" }]);
  await expect(openStore(options)).rejects.toMatchObject(refusal);
  await second.close();
  await open(options);
});

test("reports a file that cannot grow as unavailable, and then goes on", async () => {
  const child = startScript(
    await emptyDatabase("sqlite"),
    `const fault = await put("large", "x".repeat(8e6)).catch((error) => error.fault);
    await put("small");
    console.log(fault, await store.reads.pool.count());`,
    "trap '' XFSZ; ulimit -f 4000;",
  );
  expect(String(await once(child.stdout, "data"))).toBe("unavailable 1\n");
});

test("keeps its files private and its commits durable", async () => {
  const options = await emptyDatabase("sqlite");
  const store = await open(options);
  const folder = dirname(options.file);
  expect(readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777)).toEqual(Array(4).fill(0o600));
  expect(await store.reads.$queryRaw`SELECT * FROM pragma_journal_mode, pragma_synchronous, pragma_fullfsync`).toEqual([
    { journal_mode: "wal", synchronous: 2, fullfsync: 1 },
  ]);
});

test("commits and reads while a slow query runs", async () => {
  const store = await openLeader("sqlite");
  await store.slowReads.pool.count();
  let finished = false;
  const slow = store.slowReads
    .$queryRaw`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000000) SELECT max(i) AS last FROM n`.finally(
    () => {
      finished = true;
    },
  );
  for (let turn = 0; turn < 5; turn++) await new Promise(setImmediate);
  await commit(store, (batch) => batch.put("pool", rowOf("pool", 1)));
  expect(await store.reads.pool.count()).toBe(1);
  expect(finished).toBe(false);
  expect(await slow).toEqual([{ last: 3_000_000 }]);
  await expect(store.slowReads.$queryRaw`SELECT nothing FROM nowhere`).rejects.toThrow();
  expect(await store.slowReads.pool.count()).toBe(1);
});

test("refuses a file that is not a database, and leaves it alone", async () => {
  const options = await emptyDatabase("sqlite");
  const notes = "my notes\n".repeat(100);
  writeFileSync(options.file, notes);
  await expect(openStore(options)).rejects.toMatchObject({
    code: "STARTUP_FAILED",
    message: expect.stringContaining("not a database"),
  });
  expect(readFileSync(options.file, "utf8")).toBe(notes);
});

test("refuses a newer schema", async () => {
  const options = await emptyDatabase("sqlite");
  await (await openStore(options)).close();
  const database = new Database(options.file);
  database.exec(`INSERT INTO "_Migration" VALUES ('9999_later.sql')`);
  database.close();
  await expect(openStore(options)).rejects.toMatchObject({
    code: "STARTUP_FAILED",
    message: expect.stringContaining("newer version"),
  });
});

test("writes only under the lease, and not after it is closed", async () => {
  const store = await open({ file: ":memory:" });
  const write = () => commit(store, (batch) => batch.put("pool", rowOf("pool", 1)));
  await expect(write()).rejects.toMatchObject({ fault: "fenced" });
  await store.acquireLease();
  expect(await store.renewLease()).toBe(true);
  await write();
  await store.releaseLease();
  expect(await store.renewLease()).toBe(false);
  await expect(write()).rejects.toMatchObject({ fault: "fenced" });
  await store.close();
  await expect(write()).rejects.toMatchObject({ fault: "unavailable" });
});

test("keeps in-memory stores apart, open together or one after another", async () => {
  const other = await openLeader("memory");
  for (let seed = 0; seed < 20; seed++) {
    const store = await openLeader("memory");
    await commit(store, (batch) => batch.put("pool", rowOf("pool", seed)));
    expect(await store.slowReads.pool.findMany()).toEqual([rowOf("pool", seed)]);
    expect(await other.reads.pool.count()).toBe(0);
    await store.close();
  }
});

test("confirms no commit once its file has been replaced", async () => {
  const options = await emptyDatabase("sqlite");
  const store = await open(options);
  await store.acquireLease();
  const write = (seed) => commit(store, (batch) => batch.insert("pool", rowOf("pool", seed)));
  await write(1);
  // Longer than a tick of the clock that dates files.
  await sleep(20);
  copyFileSync(options.file, `${options.file}.new`);
  renameSync(`${options.file}.new`, options.file);
  await expect(write(2)).rejects.toThrow("was deleted or replaced");
});

test("moves a burst from the write-ahead log to the database once it has passed", async () => {
  const options = await emptyDatabase("sqlite");
  const store = await open(options);
  await store.acquireLease();
  const before = statSync(options.file).size;
  await commit(store, (batch) => {
    for (let seed = 0; seed < 2_000; seed++) batch.insert("pool", rowOf("pool", seed));
  });
  expect(statSync(options.file).size).toBe(before);
  await expect.poll(() => statSync(options.file).size).toBeGreaterThan(before);
});
