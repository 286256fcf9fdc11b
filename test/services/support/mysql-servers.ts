import { execFile } from "node:child_process";
import { userInfo } from "node:os";
import { promisify } from "node:util";
import mysql from "mysql2/promise";
import { freePort } from "../../support/ports.js";
import { installed, type Programs } from "./programs.js";

interface Flavour {
  server: string;
  /** The program and flags that make a data folder whose root has no password. */
  setup: string[];
  /** For both programs. */
  settings: string[];
}

const PASSWORD = "p@ss wörd";

async function start(programs: Programs, { server, setup, settings }: Flavour, flags: string[]) {
  const folder = programs.folder();
  const port = await freePort();
  const socketPath = `${folder}/socket`;
  const common = ["--no-defaults", `--datadir=${folder}/data`, `--user=${userInfo().username}`, ...settings];
  await promisify(execFile)(installed(setup[0]), [...common, ...setup.slice(1)]);
  const addresses = [
    "--bind-address=127.0.0.1",
    `--port=${port}`,
    `--socket=${socketPath}`,
    `--pid-file=${folder}/pid`,
  ];
  await programs.start(
    installed(server),
    [...common, ...addresses, ...flags, "--character-set-server=utf8mb4"],
    async () => {
      const root = await mysql.createConnection({ socketPath, user: "root", multipleStatements: true });
      await root.query(`CREATE DATABASE shop; CREATE DATABASE other;
      CREATE USER etl IDENTIFIED BY '${PASSWORD}'; GRANT ALL ON *.* TO etl WITH GRANT OPTION`);
      await root.end();
      return true;
    },
  );
  return { type: "mysql", host: "127.0.0.1", port, login: "etl", password: PASSWORD, schema: "shop" };
}

const MARIADB: Flavour = {
  server: "/usr/sbin/mariadbd",
  setup: ["/usr/bin/mariadb-install-db", "--auth-root-authentication-method=normal", "--skip-test-db"],
  settings: ["--innodb-log-file-size=8M"],
};

const MYSQL: Flavour = {
  server: "mysql/bin/mysqld",
  setup: ["mysql/bin/mysqld", "--initialize-insecure"],
  // The X plugin would listen on every address.
  settings: ["--mysqlx=OFF", "--skip-log-bin", "--innodb-redo-log-capacity=8M"],
};

export const startMariaDb = (programs: Programs, flags: string[] = []) => start(programs, MARIADB, flags);
export const startMysql = (programs: Programs, flags: string[] = []) => start(programs, MYSQL, flags);
