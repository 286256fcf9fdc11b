import { chmodSync, chownSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { afterAll, describe } from "vitest";
import { runSql, startPostgres } from "../support/postgres.js";
import { type Certificate, testMysqlTls, testTls } from "./suites/tls.js";
import { startMariaDb } from "./support/mysql-servers.js";
import { Programs } from "./support/programs.js";

const programs = new Programs();
afterAll(() => programs.stop());

async function startPostgresWith({ certFile, keyFile }: Certificate) {
  const postgres = await startPostgres();
  programs.onStop(postgres.stop);
  const { uid, gid } = statSync((await runSql(postgres.url, "SHOW data_directory")).rows[0].data_directory);
  chmodSync(dirname(keyFile), 0o755);
  chownSync(keyFile, uid, gid);
  for (const setting of ["ssl = on", `ssl_cert_file = '${certFile}'`, `ssl_key_file = '${keyFile}'`]) {
    await runSql(postgres.url, `ALTER SYSTEM SET ${setting}`);
  }
  await postgres.restart();
  return { type: "postgres", host: "127.0.0.1", port: Number(new URL(postgres.url).port), login: "postgres" };
}

describe("PostgreSQL", () =>
  testTls(programs, {
    start: startPostgresWith,
    query: "SELECT version FROM pg_stat_ssl WHERE pid = pg_backend_pid()",
    verifying: (host, ca) => ({ sslmode: host ? "verify-full" : "verify-ca", sslrootcert: ca }),
  }));

describe("MariaDB", () => testMysqlTls(programs, startMariaDb, "information_schema"));
