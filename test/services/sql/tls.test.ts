import { afterAll, describe } from "vitest";
import { startPostgresWithTls } from "../support/databases.js";
import { startMariaDb } from "../support/mysql-servers.js";
import { Programs } from "../support/programs.js";
import { type Certificate, testMysqlTls, testTls } from "./suites/tls.js";

const programs = new Programs();
afterAll(() => programs.stop());

async function startPostgresWith(certificate: Certificate) {
  const postgres = await startPostgresWithTls(programs, certificate);
  return { type: "postgres", host: "127.0.0.1", port: Number(new URL(postgres.url).port), login: "postgres" };
}

describe("PostgreSQL", () =>
  testTls(programs, {
    start: startPostgresWith,
    query: "SELECT version FROM pg_stat_ssl WHERE pid = pg_backend_pid()",
    verifying: (host, ca) => ({ sslmode: host ? "verify-full" : "verify-ca", sslrootcert: ca }),
  }));

describe("MariaDB", () => testMysqlTls(programs, startMariaDb, "information_schema"));
