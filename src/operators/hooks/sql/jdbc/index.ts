import { delimiter } from "node:path";
import { fileURLToPath } from "node:url";
import * as v from "valibot";
import type { SqlDialect } from "../../../../../sdk/contract/quoting.js";
import { badConnection, extrasOf, hostOf } from "../../connection.js";
import { Bridge } from "../bridge.js";
import { inliningValues } from "../postgresql/inline.js";
import { type OpenSession, readsBackslashEscapes, type SqlSession } from "../session.js";
import { joiningTransactions } from "../sqlite/transactions.js";
import { refusingFailedCommits, watchingTransactions } from "./transactions.js";

const PROGRAM = fileURLToPath(new URL("./JdbcBridge.java", import.meta.url));

/** By the word after `jdbc:`. The dialect decides how templates quote and where scripts are split. */
const DIALECTS = new Map<string | undefined, SqlDialect>([
  ["postgresql", "postgresql"],
  ["mysql", "mysql"],
  ["mariadb", "mysql"],
  ["sqlite", "sqlite"],
  ["sqlserver", "mssql"],
  ["trino", "trino"],
  ["presto", "trino"],
  ["hive2", "hive"],
]);

const Extras = { driver_path: v.string(), driver_class: v.optional(v.string(), "") };

/** PostgreSQL's driver gives an error's position as a line of its message. */
function withPosition(error: Error): never {
  const [line, position] = /\n {2}Position: (\d+)$/m.exec(error.message) ?? [];
  throw line ? Object.assign(new Error(error.message.replace(line, "")), { position }) : error;
}

export const open: OpenSession = async (connection) => {
  const { driver_path, driver_class } = extrasOf(connection, Extras);
  const url = hostOf(connection);
  if (!url.startsWith("jdbc:")) throw badConnection(connection, "needs a URL that starts with jdbc: as its host");
  const dialect = DIALECTS.get(url.split(":")[1]) ?? "jdbc";
  const classPath = driver_path.replace(/\s*,\s*/g, delimiter);
  // Outside the task's process group, the JVM can outlast the attempt, and can cancel a killed task's statement.
  const args = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", classPath, PROGRAM];
  const bridge = new Bridge("java", args, { detached: true });
  const connect = (): Promise<unknown> =>
    bridge.request("open", [driver_class, url, connection.login ?? null, connection.password ?? null]);
  await connect().catch((error) => {
    bridge.dismiss();
    throw error;
  });
  const execute: SqlSession["execute"] = ({ text, values }, sink) => bridge.request("execute", [text, ...values], sink);
  // The databases that want a FROM here (Oracle, Db2, Derby) all keep to the standard.
  const backslashEscapes = await readsBackslashEscapes(execute).catch(() => false);
  const transaction: SqlSession["transaction"] = (step) => bridge.request(step);

  const syntax = { dialect, backslashEscapes };
  const statements = {
    placeholder: () => "?",
    execute,
    transaction,
    // SQLSTATE's class 40 is "transaction rollback", from which a savepoint can recover on PostgreSQL.
    rolledBack: (error: unknown) => dialect !== "postgresql" && /^40/.test((error as { code?: string }).code ?? ""),
    ...(dialect === "sqlite" && joiningTransactions({ execute, transaction })),
    ...(dialect === "postgresql" &&
      inliningValues({ send: (text, sink) => execute({ text, values: [] }, sink).catch(withPosition) })),
  };

  const watched = watchingTransactions(statements, syntax);
  const session: SqlSession = {
    syntax,
    ...statements,
    ...(dialect === "postgresql" ? refusingFailedCommits(watched) : watched),
    ...((dialect === "trino" || dialect === "hive") && { transaction: undefined }),
    cancel: async () => bridge.notify("cancel"),
    // The JVM is what is slow to start. Each attempt gets a new session inside it.
    reuse: {
      async park() {
        await bridge.request("close");
        bridge.keepProcessAlive(false);
      },
      async resume() {
        bridge.keepProcessAlive(true);
        await connect();
      },
    },
    close: () => bridge.dismiss(),
  };
  bridge.onNotice = (notice) => session.onNotice?.(notice);
  return session;
};
