import { AsyncLocalStorage } from "node:async_hooks";
import { PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { DagwireError, type JsonObject, messageOf } from "../../../../sdk/contract/index.js";
import { FailTask } from "../../../../sdk/task/signals.js";
import type { SqlSyntax } from "../../../sql/lexer.js";
import { splitScript } from "../../../sql/split.js";
import { unendedBegin } from "../../../sql/statements.js";
import { withoutOurStack } from "../../expected-failures.js";
import { connectionOfType, type HookContext } from "../connection.js";
import { type Checkout, Pool } from "../pool.js";
import { bindAll } from "./bind.js";
import { type CopySource, checkCopy, refuseCopies } from "./copy.js";
import { openSession, SQL_CONNECTION_TYPES } from "./drivers.js";
import { ResultCollector, type ResultLimits, rowObjects, type SqlResult } from "./result.js";
import { type Copy, DISCARD, type RowSink, type SqlParameters, type SqlSession, type Statement } from "./session.js";
import { Turns } from "./turns.js";

const DEFAULT_LIMITS: ResultLimits = { maxRows: 100_000, maxSize: 256 * 1024 * 1024 };
const CANCEL_TRIES = 4;
const CANCEL_PAUSE_MS = 500;
const LEFT_OPEN = "The SQL began a transaction and did not end it, so it was rolled back. End it with COMMIT.";

export interface QueryOptions extends Partial<ResultLimits> {
  parameters?: SqlParameters;
}

export interface RunOptions extends QueryOptions {
  /** Commits each statement by itself. Default: all of them in one transaction. */
  autocommit?: boolean;
  /** False sends each text whole. Default: true. */
  splitStatements?: boolean;
  /** Keeps this many rows and drops the rest, however many there are. */
  keepRows?: number;
  /** Called before each statement is sent. */
  onStatement?(text: string): void;
}

interface OpenTransaction {
  turns: Turns;
  ended: boolean;
  /** Set once the database has rolled it back, after which nothing more may be written or committed. */
  lost?: Error;
}

const pool = new Pool<SqlSession>();
/** The transactions that the running code is inside of. */
const transactions = new AsyncLocalStorage<Map<SqlHook, OpenTransaction>>();

/** One database session, held until the attempt ends. Calls that overlap take turns. */
export class SqlHook {
  readonly syntax: SqlSyntax;
  private readonly session: SqlSession;
  private readonly turns = new Turns();
  /** Aborts when the session must not be used again. */
  private readonly stop = new AbortController();
  private running: Promise<unknown> | undefined;
  private stopping: Promise<void> | undefined;
  private leftOpen: boolean | undefined;

  constructor(context: HookContext, checkout: Checkout<SqlSession>) {
    this.session = checkout.item;
    this.syntax = checkout.item.syntax;
    this.session.onNotice = ({ text, warning }) => (warning ? context.log.warn(text) : context.log(text));
    const onAbort = (): void => this.stop.abort(context.signal.reason);
    context.signal.addEventListener("abort", onAbort);
    this.stop.signal.addEventListener("abort", () => {
      this.session.onNotice = undefined;
      this.stopping = this.endSession(checkout, context.signal);
    });
    context.onEnd(async () => {
      context.signal.removeEventListener("abort", onAbort);
      this.stop.abort(new DagwireError("ATTEMPT_CLOSED", "The task has ended. Await every query before it returns."));
      await this.stopping;
      if (this.leftOpen) withoutOurStack(new FailTask(LEFT_OPEN));
    });
    if (context.signal.aborted) onAbort();
  }

  /** Runs one statement and returns its rows as objects. Outside `transaction` it commits by itself. */
  async query<Row = JsonObject>(
    sql: string,
    parameters?: SqlParameters,
    limits?: Partial<ResultLimits>,
  ): Promise<Row[]> {
    return rowObjects(await this.run(sql, { ...limits, parameters, autocommit: true })) as Row[];
  }

  /** Runs a script or a list of them, and returns the last statement's result. */
  async run(sql: string | string[], options: RunOptions = {}): Promise<SqlResult> {
    // SQLite's driver would run the first statement of a text and drop the rest.
    const whole = options.splitStatements === false && this.syntax.dialect !== "sqlite";
    const texts = [sql].flat().flatMap((text) => (whole ? text : splitScript(text, this.syntax)));
    if (texts.length === 0) throw new DagwireError("INVALID_INPUT", "The SQL holds no statement.");
    refuseCopies(texts, this.syntax);
    const statements = bindAll(texts, options.parameters, this.session);
    const { maxRows = DEFAULT_LIMITS.maxRows, maxSize = DEFAULT_LIMITS.maxSize } = options;
    const collector = new ResultCollector({ maxRows, maxSize }, this.stop, options.keepRows);
    const runEach = (part: Statement[]): Promise<void> =>
      this.inTurn(async () => {
        for (const statement of part) {
          const sink = statement === statements.at(-1) && options.keepRows !== 0 ? collector : DISCARD;
          options.onStatement?.(statement.text);
          collector.result.changed = await this.execute(statement, sink);
        }
      });
    // A BEGIN that the script leaves open is for later calls. Inside a transaction of ours, we would commit it at once.
    const ours = options.autocommit || !this.hasTransactions ? 0 : (unendedBegin(texts, this.syntax) ?? texts.length);
    if (ours > 0) await this.transaction(() => runEach(statements.slice(0, ours)));
    if (ours < texts.length) await runEach(statements.slice(ours));
    return collector.result;
  }

  /** Runs PostgreSQL's `COPY … FROM STDIN` on the source's text or bytes, and returns the number of rows. */
  async copyFrom(sql: string, source: CopySource, parameters?: SqlParameters): Promise<number> {
    // It carries a failure of the source to the statement, however early that comes.
    const from = new PassThrough();
    pipeline(typeof source === "string" || source instanceof Uint8Array ? [source] : source, from).catch(() => {});
    return this.copy(sql, parameters, { from }).finally(() => from.destroy());
  }

  /** Runs PostgreSQL's `COPY … TO STDOUT` into the destination, ends that, and returns the number of rows. */
  async copyTo(sql: string, destination: NodeJS.WritableStream, parameters?: SqlParameters): Promise<number> {
    const to = new PassThrough();
    const copied = this.copy(sql, parameters, { to });
    copied.then(
      () => to.end(),
      (error) => to.destroy(error),
    );
    const [outcome] = await Promise.allSettled([pipeline(to, destination), copied]);
    if (outcome.status === "rejected") throw outcome.reason;
    return copied;
  }

  /** False on Trino, Presto and Hive. */
  get hasTransactions(): boolean {
    return this.session.transaction !== undefined;
  }

  /** Commits what `work` does through this hook if it resolves, and rolls it back if it rejects. */
  async transaction<Value>(work: () => Promise<Value>): Promise<Value> {
    const { transaction } = this.session;
    if (!transaction) throw new DagwireError("INVALID_INPUT", `There are no transactions on ${this.syntax.dialect}.`);
    if (this.openTransaction()) return work();
    return this.turns.take(async () => {
      const open: OpenTransaction = { turns: new Turns(), ended: false };
      // A transaction that was begun by hand is joined, and ended by hand.
      const joins = await this.send(async () => this.session.autocommitOff?.() || this.session.inTransaction?.());
      const end = (step: "COMMIT" | "ROLLBACK"): Promise<unknown> =>
        open.turns.take(async () => {
          open.ended = true;
          if (step === "COMMIT" && open.lost) throw open.lost;
          if (!joins) await this.send(() => transaction(step));
        });
      if (!joins) await this.send(() => transaction("BEGIN"));
      try {
        const value = await transactions.run(new Map(transactions.getStore()).set(this, open), work);
        await end("COMMIT");
        return value;
      } catch (error) {
        await end("ROLLBACK").catch(() => {});
        throw error;
      }
    });
  }

  private async copy(sql: string, parameters: SqlParameters | undefined, copy: Copy): Promise<number> {
    const [statement] = bindAll([checkCopy(sql, copy, this.session)], parameters, this.session) as [Statement];
    return (await this.inTurn(() => this.execute({ ...statement, copy }, DISCARD))) as number;
  }

  private openTransaction(): OpenTransaction | undefined {
    return transactions.getStore()?.get(this);
  }

  private inTurn<Value>(job: () => Promise<Value>): Promise<Value> {
    const open = this.openTransaction();
    if (!open) return this.turns.take(job);
    // What is left of a failed Promise.all must not commit by itself after the rollback.
    const late = (): Promise<never> =>
      Promise.reject(new DagwireError("CONFLICT", "The transaction has ended. Await every query inside it."));
    return open.turns.take(() => (open.ended ? late() : job()));
  }

  private async execute(statement: Statement, sink: RowSink): Promise<number | undefined> {
    const open = this.openTransaction();
    if (open?.lost) throw open.lost;
    try {
      return await this.send(() => this.session.execute(statement, sink));
    } catch (cause) {
      if (open && (await this.send(async () => this.session.rolledBack?.(cause)))) {
        const message = `The database rolled the transaction back, so all of it must be run again: ${messageOf(cause)}`;
        open.lost = new DagwireError("CONFLICT", message, { cause });
      }
      throw cause;
    }
  }

  private async send<Value>(request: () => Promise<Value>): Promise<Value> {
    const { signal } = this.stop;
    signal.throwIfAborted();
    const running = request();
    this.running = running;
    const [outcome] = await Promise.allSettled([running]);
    this.running = undefined;
    signal.throwIfAborted();
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  }

  private async endSession(checkout: Checkout<SqlSession>, cancelled: AbortSignal): Promise<void> {
    if (!this.running && !cancelled.aborted) {
      this.leftOpen = await this.session.inTransaction?.();
      return this.leftOpen ? this.session.close() : checkout.release();
    }
    // A cancellation that overtakes its statement does nothing, so it is repeated.
    for (let tries = 0; this.running && tries < CANCEL_TRIES; tries++) {
      const settled = Promise.allSettled([this.running, this.session.cancel()]);
      await Promise.race([settled, sleep(CANCEL_PAUSE_MS, undefined, { ref: false })]);
    }
    await this.session.close();
  }
}

export async function openSqlHook(context: HookContext, connectionId: string, types: string[]): Promise<SqlHook> {
  const connection = await connectionOfType(context, connectionId, types);
  const checkout = await pool.checkout(connection, () => openSession(connection, context));
  return new SqlHook(context, checkout);
}

/** Opens a session on PostgreSQL, MySQL, SQLite, SQL Server, JDBC, Trino, Presto or Hive, by the connection's type. */
export function sqlHook(context: HookContext, connectionId: string): Promise<SqlHook> {
  return openSqlHook(context, connectionId, SQL_CONNECTION_TYPES);
}
