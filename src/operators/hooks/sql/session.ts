import type { Readable, Writable } from "node:stream";
import type { Temporal } from "temporal-polyfill";
import type { Connection, Json } from "../../../../sdk/contract/index.js";
import type { SqlSyntax } from "../../../sql/lexer.js";
import type { TransactionStep } from "../../../sql/statements.js";
import type { HookContext } from "../connection.js";
import type { Poolable } from "../pool.js";

export type SqlValue = Json | bigint | Date | Uint8Array;
export type SqlParameter =
  SqlValue | Temporal.ZonedDateTime | Temporal.Instant | Temporal.PlainDate | Temporal.PlainDateTime | SqlParameter[];
export type SqlParameters = SqlParameter[] | Record<string, SqlParameter>;

/** Receives a statement's result while it arrives. It never throws. */
export interface RowSink {
  /** Starts a result. Of several, the last counts. */
  columns(names: string[]): void;
  row(cells: Json[]): void;
}

export interface Statement {
  text: string;
  /** In the order of the text's placeholders. */
  values: SqlValue[];
  /** The other end of a COPY, for a session that `copies`. */
  copy?: Copy;
}

export type Copy = { from: Readable } | { to: Writable };

/** What a server says beside its results, as with RAISE NOTICE. */
export interface Notice {
  text: string;
  warning: boolean;
}

/** One link to a database. It runs one statement at a time. */
export interface SqlSession extends Poolable {
  readonly syntax: SqlSyntax;
  /** The driver's placeholder for a value, counted from 1. A driver that cannot bind gives a literal. */
  placeholder(position: number, value: SqlValue): string;
  /** Resolves to the number of rows that it changed, when the database says. */
  execute(statement: Statement, sink: RowSink): Promise<number | undefined>;
  /** Asks the server to stop the statement that is running. */
  cancel(): Promise<void>;
  /** Absent where the database has no transactions to offer. */
  readonly transaction?: (step: TransactionStep) => Promise<unknown>;
  /** Whether there is work that only a COMMIT would keep. It asks no server. */
  inTransaction?(): boolean | Promise<boolean>;
  /** Whether a script has turned autocommit off, so that the next statement begins a transaction. */
  autocommitOff?(): boolean;
  readonly copies?: true;
  /** Whether this error in our transaction has made the database roll all of it back and carry on. */
  rolledBack?(error: unknown): boolean | Promise<boolean>;
  /** Set by the attempt that holds the session. */
  onNotice?: (notice: Notice) => void;
}

/** A session that has `reuse` must not keep the context, which is that of its first attempt. */
export type OpenSession = (connection: Connection, context: HookContext) => Promise<SqlSession>;

export const NEEDS_AUTOCOMMIT = "Set autocommit: true to run this outside a transaction.";

export const DISCARD: RowSink = { columns() {}, row() {} };

/** Runs a statement of our own, and gives the first cell of its last row. */
export async function ask(execute: SqlSession["execute"], text: string): Promise<Json | undefined> {
  let answer: Json | undefined;
  await execute({ text, values: [] }, { ...DISCARD, row: (cells) => ([answer] = cells) });
  return answer;
}

/** Asks the session how it reads a backslash, because that is a setting on several databases. */
export async function readsBackslashEscapes(execute: SqlSession["execute"]): Promise<boolean> {
  return (await ask(execute, String.raw`SELECT '\\'`)) === "\\";
}
