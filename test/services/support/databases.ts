import { execFile } from "node:child_process";
import { userInfo } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import mysql from "mysql2/promise";
import { freePort } from "../../support/ports.js";
import { startPostgres } from "../../support/postgres.js";
import { installed, type Programs } from "./programs.js";

export async function startMariaDb(programs: Programs, flags: string[] = []) {
  const folder = programs.folder();
  const port = await freePort();
  const settings = [
    "--no-defaults",
    `--datadir=${folder}/data`,
    `--user=${userInfo().username}`,
    "--innodb-log-file-size=8M",
  ];
  await promisify(execFile)(installed("/usr/bin/mariadb-install-db"), [
    ...settings,
    "--auth-root-authentication-method=normal",
    "--skip-test-db",
  ]);
  const addresses = [
    "--bind-address=127.0.0.1",
    `--port=${port}`,
    `--socket=${folder}/socket`,
    `--pid-file=${folder}/pid`,
  ];
  await programs.start(
    installed("/usr/sbin/mariadbd"),
    [...settings, ...addresses, ...flags, "--character-set-server=utf8mb4"],
    async () => {
      const root = await mysql.createConnection({
        socketPath: `${folder}/socket`,
        user: "root",
        multipleStatements: true,
      });
      await root.query(
        "CREATE DATABASE shop; CREATE DATABASE other; GRANT ALL ON *.* TO etl@'%' IDENTIFIED BY 'p@ss wörd'",
      );
      await root.end();
      return true;
    },
  );
  return { type: "mysql", host: "127.0.0.1", port, login: "etl", password: "p@ss wörd", schema: "shop" };
}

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

export const DATABASES = ["postgres", "mariadb", "sqlite", "jdbc-postgres", "jdbc-h2"] as const;
