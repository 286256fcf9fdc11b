import { existsSync } from "node:fs";
import type { TaskContext } from "../../../sdk/task/context.js";
import { badConnection, unreachable } from "../hooks/connection.js";
import { quboleHook } from "../hooks/qubole.js";
import { S3_CONNECTION_TYPES, s3Hook } from "../hooks/s3.js";
import { SQL_CONNECTION_TYPES } from "../hooks/sql/drivers.js";
import { sqlHook } from "../hooks/sql/hook.js";
import { sqliteFileOf } from "../hooks/sql/sqlite/file.js";

type ConnectionCheck = (context: TaskContext, id: string) => Promise<unknown>;

const checkSql: ConnectionCheck = async (context, id) => {
  const connection = await context.connection(id);
  const file = sqliteFileOf(connection);
  // Opening it would create it.
  if (file && !existsSync(file)) throw badConnection(connection, `names the file ${file}, which does not exist`);
  const database = await sqlHook(context, id);
  const { dialect } = database.syntax;
  // SQLite reads its file only for a statement that needs it.
  if (dialect === "sqlite") await database.query("SELECT count(*) FROM sqlite_master");
  // Behind JDBC lie databases that refuse a SELECT with no FROM. Opening the session has proved enough.
  else if (dialect !== "jdbc") await database.query("SELECT 1");
};

const checkS3: ConnectionCheck = async (context, id) => {
  const { client } = await s3Hook(context, id);
  const { ListBucketsCommand } = await import("@aws-sdk/client-s3");
  await client.send(new ListBucketsCommand(), { abortSignal: context.signal }).catch(async (error) => {
    // Only keys that the server recognised get this answer, and many may not list buckets.
    if (error.name !== "AccessDenied") throw unreachable(await context.connection(id), error);
  });
};

/** By the connection's type. Each rejects if the connection does not work. */
export const connectionChecks: Record<string, ConnectionCheck> = {
  ...Object.fromEntries(SQL_CONNECTION_TYPES.map((type) => [type, checkSql])),
  ...Object.fromEntries(S3_CONNECTION_TYPES.map((type) => [type, checkS3])),
  qubole: async (context, id) => (await quboleHook(context, id)).get("commands?per_page=1"),
  async kubernetes(context, id) {
    const { openCluster } = await import("./kubernetes/cluster.js");
    await (await openCluster(context, id)).list("dagwire/task");
  },
};
