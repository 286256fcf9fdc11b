import { sql } from "dagwire/operators";
import { beforeAll, expect, test } from "vitest";
import { attempt } from "../../support/attempt.js";
import type { startMysql } from "../../support/mysql-servers.js";
import { makeCertificate, type Programs } from "../../support/programs.js";

export type Certificate = Awaited<ReturnType<typeof makeCertificate>>;

interface Database {
  start(certificate: Certificate): Promise<object>;
  /** Gives the session's TLS `version`. */
  query: string;
  /** The extras that check the authority, and perhaps the host. */
  verifying(host: boolean, ca: string): object;
}

export function testTls(programs: Programs, { start, query, verifying }: Database) {
  const encrypted = [{ version: expect.stringContaining("TLS") }];
  const connect = (server: object, extra: object) =>
    attempt({ ...server, extra }).run(sql(query, { connection: "service" }));
  const servers: { settings: object; ca: string }[] = [];
  beforeAll(async () => {
    for (const names of ["DNS:localhost", "IP:127.0.0.1"]) {
      const certificate = await makeCertificate(programs.folder(), names);
      servers.push({ settings: { ...(await start(certificate)), host: "localhost" }, ca: certificate.certFile });
    }
  });

  test("is encrypted by default", async () => {
    expect(await connect(servers[0].settings, {})).toEqual(encrypted);
  });

  test("checks the authority, and the host's name when asked to", async () => {
    const [named, misnamed] = servers;
    expect(await connect(named.settings, verifying(true, named.ca))).toEqual(encrypted);
    expect(await connect(misnamed.settings, verifying(false, misnamed.ca))).toEqual(encrypted);
    await expect(connect(misnamed.settings, verifying(true, misnamed.ca))).rejects.toThrow("does not match");
    await expect(connect(named.settings, verifying(false, misnamed.ca))).rejects.toThrow("self-signed");
    const byAddress = connect({ ...named.settings, host: "127.0.0.1" }, verifying(true, named.ca));
    await expect(byAddress).rejects.toThrow(/does not match|needs a name/);
  });
}

export function testMysqlTls(programs: Programs, start: typeof startMysql, statusSchema: string) {
  testTls(programs, {
    start: ({ certFile, keyFile }) => start(programs, [`--ssl-cert=${certFile}`, `--ssl-key=${keyFile}`]),
    query: `SELECT variable_value AS version FROM ${statusSchema}.session_status WHERE variable_name = 'ssl_version'`,
    verifying: (host, ca) => ({ ssl_mode: host ? "VERIFY_IDENTITY" : "VERIFY_CA", ssl: { ca } }),
  });
}
