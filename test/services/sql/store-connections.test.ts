// How the server reaches its own database: as psql would, and through PgBouncer.
import { execFile } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { openStore } from "#src/store/index.js";
import { freePort } from "../../support/ports.js";
import { runSql } from "../../support/postgres.js";
import { startPostgresWithTls } from "../support/databases.js";
import { installed, makeCertificate, Programs } from "../support/programs.js";

const programs = new Programs();
const ENCRYPTED = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
const RULES = `local all all trust
  hostnossl all plain 127.0.0.1/32 trust
  hostssl all secure 127.0.0.1/32 trust
  host all scram 127.0.0.1/32 scram-sha-256
  host all postgres 127.0.0.1/32 trust`;
let postgres: Awaited<ReturnType<typeof startPostgresWithTls>>;
let places: Record<string, string>;

beforeAll(async () => {
  const [folder, home] = [programs.folder(), programs.folder()];
  const sockets = programs.folder();
  chmodSync(sockets, 0o777);
  const certificate = await makeCertificate(folder, "DNS:localhost");
  writeFileSync(join(folder, "hba.conf"), RULES);
  const settings = { hba_file: join(folder, "hba.conf"), unix_socket_directories: sockets, fsync: "off" };
  postgres = await startPostgresWithTls(programs, certificate, settings);
  for (const role of ["plain", "secure", "scram PASSWORD 'a+b@c'"]) {
    await runSql(postgres.url, `CREATE USER ${role} SUPERUSER`);
  }
  const other = (await makeCertificate(programs.folder())).certFile;
  mkdirSync(join(home, ".postgresql"));
  copyFileSync(other, join(home, ".postgresql/root.crt"));
  places = {
    PORT: new URL(postgres.url).port,
    SOCKETS: sockets,
    OURS: certificate.certFile,
    OTHER: other,
    USERS: home,
  };
});
afterAll(() => programs.stop());
afterEach(() => void vi.unstubAllEnvs());

async function throughStore(databaseUrl: string) {
  const store = await openStore({ databaseUrl });
  try {
    return (await store.reads.$queryRawUnsafe(ENCRYPTED))[0].ssl ? "TLS" : "plain";
  } finally {
    await store.close();
  }
}

async function throughPsql(url: string) {
  const { stdout } = await promisify(execFile)("psql", [url, "-XwAtc", ENCRYPTED]);
  return stdout.trim() === "t" ? "TLS" : "plain";
}

const filled = (text: string) => text.replace(/PORT|SOCKETS|OURS|OTHER|USERS/g, (name) => places[name]);

describe("the store's URL means what it does to psql", () => {
  test.each([
    ["postgres@127.0.0.1:PORT/postgres", "TLS"],
    ["postgres@127.0.0.1:PORT/postgres?sslmode=prefer", "TLS"],
    ["postgres@127.0.0.1:PORT/postgres?sslmode=require", "TLS"],
    ["postgres@127.0.0.1:PORT/postgres?ssl=true", "TLS"],
    ["postgres@127.0.0.1:PORT/postgres?sslmode=allow", "plain"],
    ["postgres@127.0.0.1:PORT/postgres?sslmode=disable&connect_timeout=5", "plain"],
    ["plain@127.0.0.1:PORT/postgres", "plain"],
    ["plain@127.0.0.1:PORT/postgres?sslmode=require", "refused"],
    ["secure@127.0.0.1:PORT/postgres?sslmode=allow", "TLS"],
    ["postgres@127.0.0.1:PORT/postgres?sslmode=require&sslrootcert=OTHER", "refused"],
    ["postgres@127.0.0.1:PORT/postgres?sslmode=verify-ca&sslrootcert=OURS", "TLS"],
    ["postgres@127.0.0.1:PORT/postgres?sslmode=verify-full&sslrootcert=OURS", "refused"],
    ["postgres@localhost:PORT/postgres?sslmode=verify-full&sslrootcert=OURS", "TLS"],
    ["postgres@localhost:PORT/postgres?sslmode=verify-full", "refused"],
    ["postgres@localhost:PORT/postgres?sslmod=verify-full", "refused"],
    ["postgres@/postgres?host=SOCKETS&port=PORT&sslmode=require", "plain"],
    ["127.0.0.1?port=PORT&dbname=postgres&user=scram&password=a+b%40c&channel_binding=require", "TLS"],
    ["scram:a+b%40c@127.0.0.1:PORT/postgres?channel_binding=require&sslmode=disable", "refused"],
    ["postgres@127.0.0.1:PORT/postgres?channel_binding=require", "refused"],
    ["postgres@127.0.0.1:PORT/postgres", "plain", { PGSSLMODE: "disable" }],
    ["", "TLS", { PGHOST: "127.0.0.1", PGPORT: "PORT", PGUSER: "scram", PGPASSWORD: "a+b@c", PGDATABASE: "postgres" }],
    ["postgres@127.0.0.1:PORT/postgres?sslmode=require", "refused", { HOME: "USERS" }],
  ])("%s is %s", async (rest, expected, variables = {}) => {
    for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, filled(value));
    const url = `postgresql://${filled(rest)}`;
    const refusal = (error) => (error.code === "STARTUP_FAILED" ? "refused" : error);
    expect(await throughStore(url).catch(refusal)).toBe(expected);
    expect(await throughPsql(url).catch(() => "refused")).toBe(expected);
  });

  // psql has this from version 16.
  test("sslrootcert=system trusts the system's authorities, and checks the host", async () => {
    const at = (host: string, more = "") =>
      throughStore(filled(`postgresql://postgres@${host}:PORT/postgres?sslrootcert=system${more}`));
    await expect(at("localhost")).rejects.toThrow("self-signed");
    vi.stubEnv("SSL_CERT_FILE", places.OURS);
    expect(await at("localhost")).toBe("TLS");
    await expect(at("127.0.0.1")).rejects.toThrow("does not match");
    await expect(at("localhost", "&sslmode=require")).rejects.toThrow("needs sslmode=verify-full");
  });
});

describe("through PgBouncer", () => {
  async function startPooler(settings: string) {
    const [folder, port] = [programs.folder(), await freePort()];
    chmodSync(folder, 0o755);
    writeFileSync(
      join(folder, "pgbouncer.ini"),
      `[databases]\n* = host=127.0.0.1 port=${places.PORT} user=postgres\n[pgbouncer]
      listen_addr = 127.0.0.1\nlisten_port = ${port}\nunix_socket_dir =\nauth_type = any\n${settings}\n`,
    );
    const url = `postgresql://postgres@127.0.0.1:${port}/postgres`;
    const user = process.getuid?.() === 0 ? ["--user=postgres"] : [];
    await programs.start(installed("/usr/sbin/pgbouncer"), [...user, join(folder, "pgbouncer.ini")], () =>
      runSql(url, "SELECT 1"),
    );
    return url;
  }

  /** The settings of as many sessions as the store could have used. */
  async function settingsAt(url: string) {
    const query = `SELECT concat_ws(' ', current_setting('search_path'), current_setting('enable_seqscan'),
      current_setting('jit'), (SELECT count(*) FROM pg_prepared_statements)) AS settings, pg_sleep(0.1)`;
    const results = await Promise.all(Array.from({ length: 8 }, () => runSql(url, query)));
    return new Set(results.map(({ rows }) => rows[0].settings));
  }

  test.each(["pool_mode = transaction", "pool_mode = transaction\nserver_round_robin = 1", "pool_mode = statement"])(
    "%j is refused, and no setting is left behind",
    async (settings) => {
      const url = await startPooler(settings);
      const before = await settingsAt(url);
      await expect(openStore({ databaseUrl: `${url}?schema=pooled` })).rejects.toThrow("pool_mode=session");
      expect(await settingsAt(url)).toEqual(before);
    },
  );

  test("session mode works, and no setting is left behind", async () => {
    const url = await startPooler("pool_mode = session");
    const before = await settingsAt(url);
    const store = await openStore({ databaseUrl: `${url}?schema=pooled` });
    expect(await store.acquireLease()).toBe(true);
    expect(await store.reads.lease.count()).toBe(1);
    await store.close();
    expect(await settingsAt(url)).toEqual(before);
  });
});

test("a running store follows a database that turns TLS off", async () => {
  const store = await openStore({ databaseUrl: postgres.url });
  await runSql(postgres.url, "ALTER SYSTEM SET ssl = off");
  await postgres.restart();
  await expect.poll(() => store.reads.$queryRawUnsafe(ENCRYPTED)).toEqual([{ ssl: false }]);
  await store.close();
});
