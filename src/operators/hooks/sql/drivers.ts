import type { Connection } from "../../../../sdk/contract/index.js";
import { type HookContext, unreachable } from "../connection.js";
import type { OpenSession, SqlSession } from "./session.js";

/** By the connection's type. */
const DRIVERS: Record<string, () => Promise<{ open: OpenSession }>> = {
  postgres: () => import("./postgresql/index.js"),
  postgresql: () => import("./postgresql/index.js"),
  mysql: () => import("./mysql/index.js"),
  mariadb: () => import("./mysql/index.js"),
  sqlite: () => import("./sqlite/index.js"),
  mssql: () => import("./mssql/index.js"),
  jdbc: () => import("./jdbc/index.js"),
  trino: () => import("./trino/index.js"),
  presto: () => import("./trino/index.js"),
  hiveserver2: () => import("./hive/index.js"),
};

export const SQL_CONNECTION_TYPES = Object.keys(DRIVERS);

export async function openSession(connection: Connection, context: HookContext): Promise<SqlSession> {
  const { open } = await (DRIVERS[connection.type] as (typeof DRIVERS)[string])();
  return open(connection, context).catch((error) => Promise.reject(unreachable(connection, error)));
}
