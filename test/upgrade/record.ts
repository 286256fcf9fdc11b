// tsx test/upgrade/record.ts CHECKOUT NAME: has the built release in CHECKOUT write a database of each kind, kills it
// with runs under way, and keeps the databases in recorded/NAME.*. Do this once for each release, and never again.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import Database from "libsql";
import { until } from "../support/cluster.js";
import { freePort } from "../support/ports.js";
import { startPostgres } from "../support/postgres.js";
import { KEY, recorded } from "./recorded.js";

const [checkout, name] = [resolve(process.argv[2]), process.argv[3]];
const { createClient } = await import(pathToFileURL(join(checkout, "dist/sdk/index.js")).href);

async function startWork(client) {
  await client.connections.set("warehouse", { type: "postgres", host: "db.example", password: "eleven-long" });
  await client.variables.set("region", "eu");
  await client.pools.set("narrow", { slots: 2 });
  const trigger = (dagId, idempotencyKey, options = {}) => client.runs.trigger(dagId, { idempotencyKey, ...options });
  await trigger("keyed", "first", { params: { customer: "a" }, labels: { team: "billing" } });
  await trigger("keyed", "second", { params: { customer: "a", note: "n".repeat(50_000) } });
  for (const dagId of ["fan_out", "reviewed", "resumed"]) await trigger(dagId, dagId);
  await client.backfills.create("daily", { from: "2024-02-01", to: "2024-02-04", maxActiveRuns: 1 });
  const count = async (filter) => (await client.tasks.list(filter).toArray()).length;
  await until(
    "every run to reach its wait",
    async () => (await count({ states: ["RUNNING"] })) >= 4 && (await count({ states: ["DEFERRED"] })) === 4,
  );
  await new Promise((resolve) => setTimeout(resolve, 500));
}

async function write(databaseUrl: string) {
  const folder = mkdtempSync(join(tmpdir(), "dagwire-release-"));
  cpSync(fileURLToPath(new URL("dags", import.meta.url)), join(folder, "dags"), { recursive: true });
  symlinkSync(join(checkout, "node_modules"), join(folder, "node_modules"));
  const [port, token] = [await freePort(), KEY];
  const env = {
    ...process.env,
    DAGWIRE_DATABASE_URL: databaseUrl,
    DAGWIRE_ENCRYPTION_KEY: KEY,
    DAGWIRE_ADMIN_TOKEN: token,
  };
  const args = [join(checkout, "dist/src/cli/main.js"), "start", "--port", String(port)];
  const server = spawn(process.execPath, args, { cwd: folder, env, stdio: "inherit" });
  const client = createClient({ url: `http://127.0.0.1:${port}`, token, connectTimeoutMs: 30_000 });
  try {
    await until("the DAGs", async () => (await client.dags.list().toArray()).length === 6);
    await startWork(client);
  } finally {
    await client.close();
    server.kill("SIGKILL");
    await once(server, "exit");
  }
  return folder;
}

const folder = await write("");
const file = join(folder, ".dagwire", "dagwire.db");
new Database(file).exec("PRAGMA wal_checkpoint(TRUNCATE)");
writeFileSync(recorded(name, "sqlite"), gzipSync(readFileSync(file)));

const postgres = await startPostgres();
const other = await write(postgres.url);
const flags = ["--inserts", "--no-owner", "--no-privileges", "--no-comments", postgres.url];
const dump = execFileSync("pg_dump", flags, { encoding: "utf8" });
// Lines that start with a backslash are psql's own.
writeFileSync(recorded(name, "postgresql"), gzipSync(dump.replace(/^\\.*/gm, "")));
await postgres.stop();
for (const used of [folder, other]) rmSync(used, { recursive: true, force: true, maxRetries: 5 });
