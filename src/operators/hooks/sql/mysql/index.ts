import type { Socket } from "node:net";
import type { FieldPacket, Connection as Link, QueryError, ResultSetHeader } from "mysql2";
import type { Json } from "../../../../../sdk/contract/index.js";
import type { SqlSyntax } from "../../../../sql/lexer.js";
import { ask, type OpenSession, type SqlSession, type SqlValue, type Statement } from "../session.js";
import { isInteger, scalarOf } from "../values.js";
import { cellOf } from "./cells.js";
import { connectLink, mysql } from "./link.js";

const STATUS_IN_TRANSACTION = 1;
const STATUS_AUTOCOMMIT = 2;
/** A row changed since the snapshot, a lock timeout, a full lock table and a deadlock. Settings decide some of them. */
const MAY_ROLL_BACK = new Set([1020, 1205, 1206, 1213]);

/** The driver would send every number as a double, which rounds large ones and which LIMIT refuses. */
function parameterOf(value: SqlValue): unknown {
  if (isInteger(value)) return value < 2n ** 63n ? mysql.TypedParameter.BIGINT(value) : String(value);
  return value instanceof Uint8Array ? Buffer.from(value) : scalarOf(value);
}

function typesOf({ values }: Statement): string {
  return values.map((value) => parameterOf(value)?.constructor.name).join();
}

async function readSyntax(link: Link): Promise<SqlSyntax> {
  const [rows] = await link.promise().query("SELECT @@sql_mode");
  const modes = String((rows as unknown[][])[0]?.[0]).split(",");
  return {
    dialect: "mysql",
    backslashEscapes: !modes.includes("NO_BACKSLASH_ESCAPES"),
    ansiQuotes: modes.includes("ANSI_QUOTES"),
  };
}

export const open: OpenSession = async (connection) => {
  const link = await connectLink(connection);
  const promised = link.promise();
  const socket = (): Socket => (link as Link & { stream: Socket }).stream;
  // A statement that streams its rows is not told when the link is lost.
  let failRunning: ((error: Error) => void) | undefined;
  link.on("error", (error) => failRunning?.(error));
  // The driver asks for a collation that MySQL refuses to compare with the default one of its tables.
  // And a server may be set up to start its sessions without autocommit.
  const setDefaults = (): Promise<unknown> => {
    serverStatus = STATUS_AUTOCOMMIT;
    return promised.query("SET NAMES utf8mb4, autocommit = 1");
  };
  let serverStatus = STATUS_AUTOCOMMIT;
  let prepared: { text: string; types: string } | undefined;

  /**
   * A prepared statement keeps its database, and on MySQL the types of its first values: after a number, "abc" would be
   * read as 0. So one is kept only while it is repeated with values of the same types.
   */
  function dropStalePrepared(statement: Statement): void {
    const next = { text: statement.text, types: typesOf(statement) };
    if (prepared && (prepared.text !== next.text || prepared.types !== next.types)) link.unprepare(prepared.text);
    prepared = statement.values.length > 0 ? next : undefined;
  }

  const execute: SqlSession["execute"] = ({ text, values }, sink) =>
    new Promise((resolve, reject) => {
      dropStalePrepared({ text, values });
      let fields: FieldPacket[] = [];
      let changed: number | undefined;
      failRunning = reject;
      (values.length > 0 ? link.execute(text, values.map(parameterOf) as never) : link.query(text))
        .on("fields", (described: FieldPacket[] | undefined) => {
          if (!described) return;
          fields = described;
          sink.columns(fields.map(({ name }) => name));
        })
        .on("result", (row: Json[] | ResultSetHeader) => {
          if (Array.isArray(row)) sink.row(fields.map((field, index) => cellOf(row[index] ?? null, field)));
          else ({ affectedRows: changed, serverStatus } = row);
        })
        .on("error", reject)
        .on("end", () => resolve(changed));
    });

  const inTransaction = (): boolean => Boolean(serverStatus & STATUS_IN_TRANSACTION);

  let syntax = await setDefaults()
    .then(() => readSyntax(link))
    .catch((error) => {
      link.destroy();
      throw error;
    });

  return {
    get syntax() {
      return syntax;
    },
    placeholder: () => "?",
    execute: (statement, sink) =>
      execute(statement, sink).catch(async (error) => {
        // The server's error does not carry the session's status.
        if (error.sqlState) await ask(execute, "DO 0").catch(() => {});
        throw error;
      }),
    async cancel() {
      const other = await connectLink(connection);
      await other
        .promise()
        .query(`KILL QUERY ${link.threadId}`)
        .finally(() => other.end(() => {}));
    },
    // Unlike BEGIN, this holds on after a script's own COMMIT and after statements that commit by themselves.
    async transaction(step) {
      const texts = step === "BEGIN" ? ["SET autocommit = 0"] : [step, "SET autocommit = 1"];
      for (const text of texts) await ask(execute, text);
    },
    inTransaction,
    autocommitOff: () => !(serverStatus & STATUS_AUTOCOMMIT),
    rolledBack: (error) => MAY_ROLL_BACK.has((error as QueryError).errno ?? 0) && !inTransaction(),
    reuse: {
      async park() {
        // Unlike a reset, this also undoes USE and SET ROLE.
        await promised.changeUser({});
        await setDefaults();
        socket().unref();
      },
      async resume() {
        socket().ref();
        // Signing in anew took the server's mode, which may have changed.
        syntax = await readSyntax(link);
      },
    },
    close() {
      link.end(() => {});
      socket().destroySoon();
      failRunning?.(new Error("The session was closed."));
    },
  };
};
