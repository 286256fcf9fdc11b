import { chmodSync, chownSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { runSql, startPostgres } from "../../support/postgres.js";
import { startMariaDb } from "./mysql-servers.js";
import { installed, type Programs } from "./programs.js";

/** A connection to each database that CI can run. */
export async function startDatabases(programs: Programs) {
  const folder = programs.folder();
  const postgres = await startPostgres({ fsync: "off", timezone: "UTC" });
  programs.onStop(postgres.stop);
  const port = Number(new URL(postgres.url).port);
  const jdbc = (host: string, jar: string, driver_class: string) => ({
    type: "jdbc",
    host,
    login: "postgres",
    extra: { driver_path: installed(`/usr/share/java/${jar}`), driver_class },
  });
  return {
    postgres: { type: "postgres", host: "127.0.0.1", port, login: "postgres", schema: "postgres" },
    mariadb: await startMariaDb(programs),
    sqlite: { type: "sqlite", host: join(folder, "shop.db") },
    "jdbc-postgres": jdbc(`jdbc:postgresql://127.0.0.1:${port}/template1`, "postgresql.jar", "org.postgresql.Driver"),
    "jdbc-h2": jdbc(
      `jdbc:h2:${folder}/h2;DATABASE_TO_LOWER=TRUE;DB_CLOSE_DELAY=-1;WRITE_DELAY=0`,
      "h2.jar",
      "org.h2.Driver",
    ),
  };
}

export async function startPostgresWithTls(programs: Programs, { certFile, keyFile }, settings = {}) {
  chmodSync(dirname(keyFile), 0o755);
  const postgres = await startPostgres(settings);
  programs.onStop(postgres.stop);
  const { uid, gid } = statSync((await runSql(postgres.url, "SHOW data_directory")).rows[0].data_directory);
  chownSync(keyFile, uid, gid);
  for (const setting of ["ssl = on", `ssl_cert_file = '${certFile}'`, `ssl_key_file = '${keyFile}'`]) {
    await runSql(postgres.url, `ALTER SYSTEM SET ${setting}`);
  }
  await postgres.restart();
  return postgres;
}

export const DATABASES = ["postgres", "mariadb", "sqlite", "jdbc-postgres", "jdbc-h2"] as const;
