import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { DISCONNECTED_LEASE_MS, isOutage, LEADER_LEASE_MS, openStore, toRow } from "#src/store/index.js";
import { dialects } from "../support/databases.js";
import { runSql, startPostgres } from "../support/postgres.js";
import { commit, emptyDatabase, open, rowOf } from "./support.js";

const schemaOf = ({ databaseUrl }) => new URL(databaseUrl).searchParams.get("schema");
const sql = (options, text) => runSql(options.databaseUrl, `SET search_path = ${schemaOf(options)}; ${text}`);
const expireLease = (options) => sql(options, `UPDATE "Lease" SET "expiresAt" = 'epoch'`);
const write = (store, seed) => commit(store, (batch) => batch.insert("pool", rowOf("pool", seed)));

/** A proxy to the database that can hold back what its clients send. */
async function startProxy(options) {
  const url = new URL(options.databaseUrl);
  const target = { host: url.hostname, port: Number(url.port) };
  const sockets = [];
  const proxy = {
    forward: (bytes) => bytes,
    /** Resolves once the clients have noticed, and closed their ends too. */
    cut: () => Promise.all(sockets.filter(({ closed }) => !closed).map((socket) => once(socket.end(), "close"))),
  };
  const server = createServer((client) => {
    const upstream = connect(target);
    for (const socket of [client, upstream]) sockets.push(socket.on("error", () => socket.destroy()));
    client.on("data", (bytes) => upstream.write(proxy.forward(bytes))).on("close", () => upstream.destroy());
    upstream.pipe(client);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  url.host = `127.0.0.1:${server.address().port}`;
  return Object.assign(proxy, { options: { databaseUrl: url.href } });
}

describe.runIf(dialects.includes("postgresql"))("PostgreSQL", () => {
  test("lets servers migrate at once, and one of them lead", async () => {
    const options = await emptyDatabase("postgresql");
    const stores = await Promise.all([1, 2, 3].map(() => open(options)));
    const leading = await Promise.all(stores.map((store) => store.acquireLease()));
    expect(leading.filter(Boolean)).toHaveLength(1);
    const [leader, standby] = [stores[leading.indexOf(true)], stores[leading.indexOf(false)]];
    await expect(write(standby, 1)).rejects.toMatchObject({ fault: "fenced" });
    await leader.releaseLease();
    await expect(write(leader, 1)).rejects.toMatchObject({ fault: "fenced" });
    expect(await standby.acquireLease()).toBe(true);
  });

  test("fences a leader whose lease has passed on", async () => {
    const options = await emptyDatabase("postgresql");
    const [old, next] = [await open(options), await open(options)];
    await old.acquireLease();
    await write(old, 1);
    await expireLease(options);
    expect(await next.acquireLease()).toBe(true);
    await expect(write(old, 2)).rejects.toMatchObject({ fault: "fenced" });
    await expect(commit(old, (batch) => batch.remove("pool", {}))).rejects.toMatchObject({ fault: "fenced" });
    expect(await old.renewLease()).toBe(false);
    await old.releaseLease();
    expect(await old.acquireLease()).toBe(false);
    expect(await next.reads.pool.findMany()).toEqual([rowOf("pool", 1)]);
  });

  test("passes on early only once its holder is both silent and disconnected", async () => {
    const options = await emptyDatabase("postgresql");
    const [old, next] = [await open(options), await open(options)];
    const renewedAgo = (ms) =>
      sql(
        options,
        `UPDATE "Lease" SET "expiresAt" = now() AT TIME ZONE 'UTC' + '${LEADER_LEASE_MS - ms} ms'::interval`,
      );
    await old.acquireLease();
    await renewedAgo(DISCONNECTED_LEASE_MS);
    expect(await next.acquireLease()).toBe(false);

    await old.close();
    const connected = `SELECT FROM pg_locks, ${schemaOf(options)}."Lease"
      WHERE locktype = 'advisory' AND objid = hashtext("holder")::oid`;
    await expect.poll(async () => (await runSql(options.databaseUrl, connected)).rowCount).toBe(0);
    await renewedAgo(0);
    expect(await next.acquireLease()).toBe(false);
    await renewedAgo(DISCONNECTED_LEASE_MS);
    expect(await next.acquireLease()).toBe(true);
  });

  test("fences a batch that was waiting while the epoch rose", async () => {
    const options = await emptyDatabase("postgresql");
    const store = await open(options);
    await store.acquireLease();
    const rival = new pg.Client(options.databaseUrl);
    await rival.connect();
    onTestFinished(() => rival.end());
    await rival.query(`BEGIN; UPDATE ${schemaOf(options)}."Lease" SET "epoch" = "epoch" + 1`);
    const outcome = write(store, 1).catch((error) => error.fault);
    const waiters = "SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))";
    await expect.poll(async () => (await rival.query(waiters)).rowCount, { timeout: 10_000 }).toBe(1);
    await rival.query("COMMIT");
    expect(await outcome).toBe("fenced");
    expect(await store.reads.pool.count()).toBe(0);
  });

  test("renews during a batch, and takes over from a leader that froze inside one", async () => {
    const options = await emptyDatabase("postgresql");
    const proxy = await startProxy(options);
    const [frozen, next] = [await open(proxy.options), await open(options)];
    await frozen.acquireLease();
    // Without its last five bytes, the Sync message, the batch runs but does not commit.
    proxy.forward = (bytes) => (bytes.includes("fence") ? bytes.subarray(0, -5) : bytes);
    const outcome = write(frozen, 1).catch((error) => error.fault);
    const locks = `SELECT FROM pg_locks WHERE relation = '${schemaOf(options)}."Pool"'::regclass`;
    await expect.poll(async () => (await runSql(options.databaseUrl, locks)).rowCount, { timeout: 10_000 }).toBe(1);
    expect(await frozen.renewLease()).toBe(true);
    expect(await next.acquireLease()).toBe(false);

    await expireLease(options);
    expect(await next.acquireLease()).toBe(true);
    expect(await outcome).toBe("unavailable");
    expect(await next.reads.pool.count()).toBe(0);
  });

  test("replaces an idle connection that was cut, and takes batches that overlap", async () => {
    const options = await emptyDatabase("postgresql");
    const proxy = await startProxy(options);
    const store = await open(proxy.options);
    await store.acquireLease();
    await write(store, 1);
    await proxy.cut();
    await Promise.all([2, 3, 4].map((seed) => write(store, seed)));
    await write(store, 5);
    expect(await store.reads.pool.count()).toBe(5);
  });

  test("gives up on a silent connection, and replaces it", async () => {
    const proxy = await startProxy(await emptyDatabase("postgresql"));
    const store = await open(proxy.options);
    await store.acquireLease();
    proxy.forward = () => "";
    await expect(store.renewLease()).rejects.toMatchObject({ fault: "unavailable" });
    proxy.forward = (bytes) => bytes;
    expect(await store.renewLease()).toBe(true);
  });

  test("follows the search path, in any time zone and date style", async () => {
    const options = await emptyDatabase("postgresql");
    const schema = schemaOf(options);
    await sql(options, `CREATE SCHEMA ${schema}`);
    const url = new URL(options.databaseUrl);
    url.search = `options=${encodeURIComponent(`-c search_path=${schema} -c TimeZone=Pacific/Chatham -c DateStyle=German`)}`;
    const store = await open({ databaseUrl: url.href });
    await store.acquireLease();
    const row = rowOf("run", 1);
    await commit(store, (batch) => batch.insert("run", row));
    const sameSchema = await open(options);
    for (const { slowReads } of [store, sameSchema]) {
      expect(toRow("run", await slowReads.run.findFirst({ where: { createdAt: new Date(row.createdAt) } }))).toEqual(
        row,
      );
    }
    const { expiresAt } = await store.reads.lease.findFirst();
    expect(Math.abs(expiresAt - Date.now() - LEADER_LEASE_MS)).toBeLessThan(60_000);
  });

  test("tells a full disk from content that it will never take", async () => {
    const options = await emptyDatabase("postgresql");
    const store = await open(options);
    await store.acquireLease();
    const hugeKey = rowOf("pool", 1, { name: randomBytes(6_000).toString("hex") });
    await expect(commit(store, (batch) => batch.put("pool", hugeKey))).rejects.toMatchObject({ fault: "rejected" });
    await sql(
      options,
      `CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
      CREATE TRIGGER no_room BEFORE INSERT ON "Pool" EXECUTE FUNCTION no_room()`,
    );
    await expect(write(store, 1)).rejects.toMatchObject({ fault: "unavailable" });
  });

  test("removes through the index after a table that was analysed empty has grown", async () => {
    const options = await emptyDatabase("postgresql");
    const store = await open(options);
    await store.acquireLease();
    await sql(options, `ANALYZE "XCom"`);
    const remove = (seed) => commit(store, (batch) => batch.remove("xCom", { runId: `runId-${seed}` }));
    for (let seed = 0; seed < 10; seed++) await remove(seed);
    await commit(store, (batch) => {
      for (let seed = 0; seed < 2_000; seed++) batch.insert("xCom", rowOf("xCom", seed));
    });
    await remove(7);
    // A session reports its counts when it ends.
    await store.close();
    const counts = `SELECT n_tup_del::int AS removed, (seq_tup_read + idx_tup_fetch)::int AS read
      FROM pg_stat_user_tables WHERE relid = '${schemaOf(options)}."XCom"'::regclass`;
    await expect
      .poll(async () => (await runSql(options.databaseUrl, counts)).rows, { timeout: 10_000 })
      .toEqual([{ removed: 1, read: 1 }]);
  });

  test("refuses a newer schema", async () => {
    const options = await emptyDatabase("postgresql");
    await open(options);
    await sql(options, `INSERT INTO "_Migration" VALUES ('9999_later.sql')`);
    await expect(openStore(options)).rejects.toMatchObject({
      code: "STARTUP_FAILED",
      message: expect.stringContaining("newer version"),
    });
  });

  test("rides out a crash of the database, and names it at a start without showing the password", async () => {
    const postgres = await startPostgres();
    onTestFinished(postgres.stop);
    const store = await open({ databaseUrl: postgres.url });
    await store.acquireLease();
    await write(store, 1);
    await store.slowReads.pool.count();

    await postgres.halt("immediate");
    await expect(write(store, 2)).rejects.toMatchObject({ fault: "unavailable" });
    await expect(store.slowReads.pool.count()).rejects.toSatisfy(isOutage);
    await expect(store.slowReads.$queryRaw`SELECT 1`).rejects.toSatisfy(isOutage);
    const refusal = await openStore({ databaseUrl: postgres.url.replace("@", ":hunter2@") }).catch((error) => error);
    expect(refusal).toMatchObject({ code: "STARTUP_FAILED", message: expect.stringContaining("ECONNREFUSED") });
    expect(refusal.message).not.toContain("hunter2");

    await postgres.resume();
    expect(await store.acquireLease()).toBe(true);
    await write(store, 2);
    expect(await store.slowReads.pool.count()).toBe(2);
    await expect(store.slowReads.$queryRaw`SELECT nothing`).rejects.not.toSatisfy(isOutage);
  });

  test.each([
    "mysql://me:hunter2@127.0.0.1/db",
    "postgresql://me:hunter2/x@127.0.0.1/db",
    "postgresql://me:12/hunter2@127.0.0.1/db",
    "hunter2",
  ])("refuses the URL %s without repeating it", async (databaseUrl) => {
    const refusal = await openStore({ databaseUrl }).catch((error) => error);
    expect(refusal).toMatchObject({ code: "STARTUP_FAILED", message: expect.stringContaining("must look like") });
    expect(refusal.message).not.toContain("hunter2");
  });
});
