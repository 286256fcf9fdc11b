import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dag } from "dagwire";
import { startServer } from "dagwire/server";
import Database from "libsql";
import { describe, expect, onTestFinished, test } from "vitest";
import { openStore, TABLES } from "#src/store/index.js";
import { unusedUrl } from "../client/support.js";
import { collect, connect, gated, quick, serve } from "../server/support.js";
import { commit, emptyDatabase, open, rowOf } from "../store/support.js";
import { createCluster } from "../support/cluster.js";
import { dialects } from "../support/databases.js";
import { runSql } from "../support/postgres.js";
import { dagwire, folderWith } from "./support.js";

const MOVED = Object.keys(TABLES).filter((table) => table !== "lease");
const failure = (message, code = 1) => ({ code, stderr: expect.stringMatching(message) });
const db = (data, args, databaseUrl = "") =>
  dagwire(["db", ...args, "--data", data], { env: { DAGWIRE_DATABASE_URL: databaseUrl } });

const secretive = dag("secretive", {}, (d) =>
  d.task("read", { run: async (_, { variable, log }) => log("Reading") ?? (await variable("word")).length }),
);

async function startOn(data, databaseUrl = "") {
  const server = await startServer({ port: 0, data, databaseUrl, dags: [quick, gated, secretive], logLevel: "error" });
  onTestFinished(() => server.stop());
  return { server, client: connect(server.url, server.token) };
}

/** A data folder whose database has three rows in every table. */
async function filledFolder(more = (_batch) => {}) {
  const data = folderWith();
  const store = await openStore({ file: join(data, "dagwire.db") });
  await store.acquireLease();
  await commit(store, (batch) => {
    for (const table of MOVED) {
      const nulls = TABLES[table].columns.filter(({ optional }) => optional).map(({ name }) => [name, null]);
      for (const seed of [1, 2, 3])
        batch.insert(table, rowOf(table, seed, seed === 3 ? Object.fromEntries(nulls) : {}));
    }
    more(batch);
  });
  await store.close();
  return data;
}

async function everyRow(options) {
  const store = await openStore(options);
  const read = (table) =>
    store.reads[table].findMany({ orderBy: TABLES[table].key.map((name) => ({ [name]: "asc" })) });
  return Promise.all(MOVED.map(read)).finally(() => store.close());
}

test("prune says where it looked for a server that is not running, and what to do", async () => {
  const url = await unusedUrl();
  // A server that was killed leaves these behind.
  const data = folderWith({ url, "admin-token": "any" });
  const prune = ["prune", "--older-than", "90d"];
  expect(await db(data, prune)).toMatchObject(
    failure(`not available at ${url} .* No server is running on the data folder ${data}. Run .dagwire start.`),
  );
  expect(await db(data, [...prune, "--url", url, "--token", "any"])).toMatchObject(
    failure(`not available at ${url} .* Start the server, or correct --url`),
  );
});

test.each([
  ["the data folder", ""],
  ["the write-ahead log", "dagwire.db-wal"],
])("once %s is deleted under a server, no trigger is acknowledged", async (_, name) => {
  const data = folderWith();
  const server = await startServer({ port: 0, data, databaseUrl: "", dags: [quick], logLevel: "silent" });
  onTestFinished(() => server.stop());
  const trigger = async () => {
    const response = await fetch(`${server.url}/graphql`, {
      method: "POST",
      headers: { authorization: `Bearer ${server.token}`, "content-type": "application/json" },
      body: JSON.stringify({ query: 'mutation { runTrigger(dagId: "quick") { run { id } } }' }),
    });
    return (await response.json()).errors?.[0].extensions.code;
  };
  const client = connect(server.url, server.token);
  await client.runs.wait(await client.runs.trigger(quick));
  rmSync(join(data, name), { recursive: true });
  expect([await trigger(), await trigger()]).toEqual(["UNAVAILABLE", "UNAVAILABLE"]);
  expect((await fetch(`${server.url}/readyz`)).status).toBe(503);
});

describe("backup and restore", () => {
  test("a backup made while the server writes holds one moment, and a server goes on from it", async () => {
    const { server, client } = await serve({ dags: [quick, gated, secretive] });
    await client.variables.set("word", "sesame", { secret: true });
    const waiting = await client.runs.trigger(gated);
    const ended = [];
    let writing = true;
    const writer = (async () => {
      while (writing) ended.push((await client.runs.wait(await client.runs.trigger(quick))).id);
    })();
    await expect.poll(() => ended.length, { timeout: 30_000 }).toBeGreaterThan(5);
    const before = [...ended];
    const file = join(folderWith(), "it's a backup.db");
    expect(await db(server.data, ["backup", file])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("encryption.key"),
    });
    writing = false;
    await writer;
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(await db(server.data, ["backup", file])).toMatchObject(failure(/exists already/));
    expect(await db(server.data, ["restore", file])).toMatchObject(
      failure(/server is using .* Stop it, and then restore/),
    );

    const data = folderWith({ "encryption.key": readFileSync(join(server.data, "encryption.key")) });
    expect(JSON.parse((await db(data, ["restore", file, "--json"])).stdout)).toMatchObject({
      secrets: 1,
      keptAs: null,
    });
    const restored = (await startOn(data)).client;
    const runs = await restored.runs.list({ dagId: "quick", order: "CREATED_ASC" }).toArray();
    expect(runs.map(({ id }) => id).slice(0, before.length)).toEqual(before);
    for (const { id, state } of runs.slice(-3).filter(({ state }) => state === "SUCCESS")) {
      expect((await collect(restored.events.watch({ runId: id }))).at(-1)).toMatchObject({ type: "RUN_STATE", state });
    }
    await restored.approvals.answer({ runId: waiting.id, taskId: "gate" });
    expect((await restored.runs.wait(waiting)).state).toBe("SUCCESS");
    expect((await restored.runs.wait(await restored.runs.trigger(secretive))).result).toBe(6);
  });

  test("a server does not start on a backup that was restored without its key", async () => {
    const { server, client } = await serve();
    await client.connections.set("shop", { type: "postgres", host: "db" });
    const data = folderWith();
    await db(server.data, ["backup", join(data, "backup.db")]);
    expect((await db(data, ["restore", join(data, "backup.db")])).stdout).toContain("need the key that encrypted them");
    await expect(startOn(data)).rejects.toThrow(/a key that is not in .*encryption.key/);
  });

  test("a token that was revoked after the backup stays revoked", async () => {
    const data = folderWith();
    const { server, client } = await startOn(data);
    const [leaked, kept] = await Promise.all(
      ["leaked", "kept"].map((name) => client.tokens.create({ name, role: "VIEWER" })),
    );
    await db(data, ["backup", join(data, "backup.db")]);
    await client.tokens.revoke(leaked.id);
    await server.stop();
    expect((await db(data, ["restore", join(data, "backup.db")])).code).toBe(0);
    const { url } = (await startOn(data)).server;
    await expect(connect(url, leaked.secret).tokens.viewer()).rejects.toMatchObject({ code: "UNAUTHENTICATED" });
    expect((await connect(url, kept.secret).tokens.viewer()).name).toBe("kept");
  });

  test("a cursor from after the backup misses nothing that happens after the restore", async () => {
    const data = folderWith();
    const first = await startOn(data);
    await db(data, ["backup", join(data, "backup.db")]);
    await first.client.runs.wait(await first.client.runs.trigger(quick));
    const { cursor } = (await first.client.events.list().toArray()).at(-1);
    await first.server.stop();
    await db(data, ["restore", join(data, "backup.db")]);
    const { client } = await startOn(data);
    for (const _ of [1, 2]) await client.runs.wait(await client.runs.trigger(quick));
    const all = await client.events.list().toArray();
    expect(new Set(all.map(({ runId }) => runId)).size).toBe(2);
    expect(await client.events.list({ after: cursor }).toArray()).toEqual(all);
  });

  test("a restore after a crash sets the old database aside whole, with its write-ahead log", async () => {
    const cluster = await createCluster({ dags: "" });
    onTestFinished(cluster.remove);
    await cluster.start(0);
    const { client } = await cluster.addClient();
    const [data, file] = [join(cluster.folder, "server"), join(cluster.folder, "backup.db")];
    await client.pools.set("early", { slots: 1 });
    await db(data, ["backup", file]);
    await client.pools.set("late", { slots: 1 });
    await cluster.halt();

    const { keptAs } = JSON.parse((await db(data, ["restore", file, "--json"])).stdout);
    const pools = async (file) => (await (await open({ file })).reads.pool.findMany()).map(({ name }) => name).sort();
    expect([await pools(join(data, "dagwire.db")), await pools(keptAs)]).toEqual([["early"], ["early", "late"]]);
  });

  test("a bad file is named, and changes nothing", async () => {
    const data = await filledFolder();
    const database = join(data, "dagwire.db");
    const folder = folderWith({ empty: "", text: "Not a database. ".repeat(100) });
    await db(data, ["backup", join(folder, "newer")]);
    const good = readFileSync(join(folder, "newer"));
    writeFileSync(join(folder, "cut"), good.subarray(0, good.length / 2));
    writeFileSync(join(folder, "damaged"), Buffer.from(good).fill(7, 8_192, 65_536));
    new Database(join(folder, "newer")).exec(`INSERT INTO "_Migration" VALUES ('9999_later.sql')`);
    new Database(join(folder, "foreign")).exec("CREATE TABLE other (id)");
    const look = () => [
      readdirSync(data).filter((name) => !/-(wal|shm)$/.test(name)),
      readFileSync(database).toString("hex"),
    ];
    const before = look();

    for (const [file, message, code = 2] of [
      [join(folder, "missing"), /There is no file/, 1],
      [join(folder, "empty"), /not a Dagwire database/],
      [join(folder, "foreign"), /not a Dagwire database/],
      [join(folder, "text"), /not a database/],
      [join(folder, "cut"), /malformed|damaged/],
      [join(folder, "damaged"), /malformed|damaged/],
      [join(folder, "newer"), /newer version/, 1],
      [database, /the database itself/],
    ]) {
      expect(await db(data, ["restore", file]), file).toMatchObject(failure(message, code));
    }
    expect(look()).toEqual(before);
  });

  test("says what it tried when --data names a file", async () => {
    const file = join(folderWith({ file: "" }), "file");
    expect(await db(file, ["backup", `${file}.db`])).toMatchObject(failure(/Cannot read .* --data/, 2));
    expect(await db(file, ["restore", file])).toMatchObject(failure(/Cannot restore to .* --data/, 2));
  });

  test("refuses a folder with no database, and an installation on PostgreSQL", async () => {
    const data = folderWith();
    const backup = ["backup", join(data, "backup.db")];
    expect(await db(data, backup)).toMatchObject(failure(/There is no file .* --data/));
    expect(await db(data, backup, "postgresql://127.0.0.1/unused")).toMatchObject(failure(/pg_dump/, 2));
    expect(await db(data, ["move"])).toMatchObject(failure(/Set DAGWIRE_DATABASE_URL/, 2));
    expect(readdirSync(data)).toEqual([]);
  });
});

describe.runIf(dialects.includes("postgresql"))("move", () => {
  test("runs, cursors, logs, tokens and secrets keep working", async () => {
    const [data, { databaseUrl }] = [folderWith(), await emptyDatabase("postgresql")];
    const old = await startOn(data);
    await old.client.variables.set("word", "sesame", { secret: true });
    const { secret } = await old.client.tokens.create({ name: "service", role: "ADMIN" });
    const done = await old.client.runs.wait(await old.client.runs.trigger(secretive, { idempotencyKey: "once" }));
    const [{ cursor }, ...later] = await old.client.events.list().toArray();
    const waiting = await old.client.runs.trigger(gated);
    expect(await db(data, ["move"], databaseUrl)).toMatchObject(failure(/server is using .* Stop it, and then move/));
    await old.server.stop();

    const early = await startServer({ port: 0, data: folderWith(), databaseUrl });
    expect(await db(data, ["move"], databaseUrl).finally(early.stop)).toMatchObject(
      failure(/A server is using the PostgreSQL/),
    );
    expect(await db(data, ["move"], databaseUrl)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Moved 2 runs"),
    });
    expect(await db(await filledFolder(), ["move"], databaseUrl)).toMatchObject(failure(/not empty/));
    await expect(startOn(data)).rejects.toThrow(/has been moved to PostgreSQL. Set DAGWIRE_DATABASE_URL/);
    expect(await db(data, ["backup", join(data, "stale.db")])).toMatchObject(failure(/has been moved/));

    const { server } = await startOn(data, databaseUrl);
    expect(server.token).toBe(old.server.token);
    const client = connect(server.url, secret);
    expect(await client.runs.wait(await client.runs.trigger(secretive, { idempotencyKey: "once" }))).toEqual(done);
    expect(await client.logs.read({ runId: done.id, taskId: "read" })).toContain("Reading");
    expect(await collect(client.events.watch({ runId: done.id, after: cursor }))).toEqual(later);
    await client.approvals.answer({ runId: waiting.id, taskId: "gate" });
    expect((await client.runs.wait(waiting)).state).toBe("SUCCESS");
    expect((await client.runs.wait(await client.runs.trigger(secretive))).result).toBe(6);
  });

  test("every column of every table arrives, however many and large the rows are", async () => {
    const data = await filledFolder((batch) => {
      for (let seq = 0; seq < 4_500; seq++) batch.insert("logChunk", rowOf("logChunk", 4 + (seq % 2), { seq }));
      for (const seed of [4, 5, 6, 7]) batch.insert("xCom", rowOf("xCom", seed, { value: "é😀".repeat(500_000) }));
    });
    const target = await emptyDatabase("postgresql");
    const { stdout } = await db(data, ["move", "--json"], target.databaseUrl);
    expect(JSON.parse(stdout).tables).toMatchObject({ LogChunk: 4_503, XCom: 7, Run: 3 });
    rmSync(join(data, "dagwire.db.moved"));
    expect(await everyRow(target)).toEqual(await everyRow({ file: join(data, "dagwire.db") }));
  });

  test("a fault in the last table leaves PostgreSQL empty, and the move can be repeated", async () => {
    const data = await filledFolder();
    const target = await emptyDatabase("postgresql");
    await everyRow(target);
    const table = `${new URL(target.databaseUrl).searchParams.get("schema")}."${TABLES[MOVED.at(-1)].name}"`;
    await runSql(target.databaseUrl, `ALTER TABLE ${table} ADD CONSTRAINT broken CHECK (false)`);
    expect(await db(data, ["move"], target.databaseUrl)).toMatchObject(failure(/The move failed: .*broken/));
    expect((await everyRow(target)).flat()).toEqual([]);
    await runSql(target.databaseUrl, `ALTER TABLE ${table} DROP CONSTRAINT broken`);
    expect((await db(data, ["move"], target.databaseUrl)).code).toBe(0);
  });
});
