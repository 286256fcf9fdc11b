import { setTimeout as delay } from "node:timers/promises";
import { PrismaPg } from "@prisma/adapter-pg";
import type pg from "pg";
import { DagwireError } from "../../../sdk/contract/index.js";
import { PostgresTarget } from "../../sql/postgresql-target.js";
import { PostgresUrlError, readPostgresUrl } from "../../sql/postgresql-url.js";
import type { Batch } from "../batch.js";
import { PrismaClient } from "../generated/postgresql/client.js";
import type { LogChunkRow, PieceRow } from "../generated/rows.js";
import { Queries } from "../queries/index.js";
import { QUERY_TIMEOUT_MS } from "../queries/timeout.js";
import { readVersions } from "../reads/catalog.js";
import { type Reader, type Store, StoreError } from "../store.js";
import { VersionCache } from "../versions.js";
import { HeldConnection } from "./held-connection.js";
import { Lease } from "./lease.js";
import { migrate } from "./migrate.js";
import { createPool, reasonOf, run } from "./pool.js";
import { encodeRows, type Layouts, readLayouts } from "./row-arrays.js";
import { batchStatement, insertSql, renumberingStatements, type Statement } from "./statements.js";

const WRITE_TIMEOUT_MS = 15_000;
/** A large write gets longer, as if the database took only this much. */
const SLOWEST_BYTES_PER_MS = 500;
const CLOSE_TIMEOUT_MS = 2_000;
/** PostgreSQL's own method makes a commit wait many times longer for a large value. Not every build has this one. */
const QUICK_COMPRESSION = `
  SELECT set_config(name, 'lz4', false) FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals)`;
const PUT_PIECE = insertSql("piece", "put", 1);
const APPEND_LOGS = insertSql("logChunk", "keep", 1);

function unusable(url: string, error: unknown): DagwireError {
  if (error instanceof DagwireError) return error;
  if (error instanceof PostgresUrlError) {
    return new DagwireError("STARTUP_FAILED", `DAGWIRE_DATABASE_URL ${error.message}. Leave it unset to use SQLite.`);
  }
  const { host, port, database = "" } = readPostgresUrl(url).config;
  return new DagwireError(
    "STARTUP_FAILED",
    `Cannot use the PostgreSQL database at ${host}:${port}/${database}: ${reasonOf(error)}. ` +
      "Check DAGWIRE_DATABASE_URL, and that the database is running.",
  );
}

/** Checks the URL, and brings its schema up to date. */
export async function prepareTarget(url: string): Promise<PostgresTarget> {
  try {
    const target = await PostgresTarget.reach(readPostgresUrl(url));
    target.schema = await migrate(target);
    return target;
  } catch (error) {
    throw unusable(url, error);
  }
}

export async function openPostgresStore(url: string): Promise<Store> {
  const store = new PostgresStore(await prepareTarget(url));
  try {
    await store.readLayouts();
    return store;
  } catch (error) {
    await store.close();
    throw unusable(url, error);
  }
}

class PostgresStore implements Store {
  readonly dialect = "postgresql";
  readonly reads: Reader;
  readonly slowReads: Reader;
  readonly queries: Queries;
  readonly #lookups: Reader;
  readonly versions = new VersionCache((keys) => readVersions(this.reads, keys));
  readonly #lease: Lease;
  readonly #batches: HeldConnection;
  readonly #logs: pg.Pool;
  readonly #pools: pg.Pool[];
  #layouts = {} as Layouts;

  constructor(target: PostgresTarget) {
    this.#lease = new Lease(target);
    const batches = createPool(
      target,
      { max: 1, query_timeout: WRITE_TIMEOUT_MS },
      `SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; ${QUICK_COMPRESSION}`,
    );
    this.#batches = new HeldConnection(batches);
    this.#logs = createPool(target, { max: 2, query_timeout: WRITE_TIMEOUT_MS }, QUICK_COMPRESSION);
    this.#pools = [this.#lease.pool, batches, this.#logs];
    this.reads = this.#createReader(target, 4);
    this.slowReads = this.#createReader(target, 6);
    this.#lookups = this.#createReader(target, 2);
    this.queries = new Queries(this.slowReads, this.#lookups);
  }

  async readLayouts(): Promise<void> {
    this.#layouts = await readLayouts(this.#logs);
  }

  async acquireLease(): Promise<boolean> {
    if (!(await this.#lease.acquire())) return false;
    // A database that was restored from a dump has new ids for its types.
    await this.readLayouts();
    return true;
  }

  renewLease(): Promise<boolean> {
    return this.#lease.renew();
  }

  releaseLease(): Promise<void> {
    return this.#lease.release();
  }

  get epoch(): number {
    return this.#lease.epoch;
  }

  commit(batch: Batch, epoch: number = this.epoch): Promise<void> {
    return this.#write(batch, epoch, batch.renumberings.length > 0 ? "COMMIT" : undefined);
  }

  async accepts(batch: Batch): Promise<boolean> {
    try {
      await this.#write(batch, this.epoch, "ROLLBACK");
      return true;
    } catch (error) {
      if (error instanceof StoreError && error.fault === "rejected") return false;
      throw error;
    }
  }

  async putPieces(pieces: PieceRow[]): Promise<void> {
    await write(this.#logs, { name: "piece", text: PUT_PIECE, values: [encodeRows(this.#layouts.piece, pieces)] });
  }

  async appendLogs(chunks: LogChunkRow[]): Promise<void> {
    if (chunks.length === 0) return;
    await write(this.#logs, { name: "logs", text: APPEND_LOGS, values: [encodeRows(this.#layouts.logChunk, chunks)] });
  }

  async close(): Promise<void> {
    this.#batches.close();
    const ended = Promise.all(this.#pools.splice(0).map((pool) => pool.end()));
    // A database that has stopped answering must not hold up a shutdown.
    const patience = new AbortController();
    await Promise.race([ended, delay(CLOSE_TIMEOUT_MS, undefined, patience)]);
    patience.abort();
    await Promise.all([this.reads, this.slowReads, this.#lookups].map((reader) => reader.$disconnect()));
  }

  /** With `end`, in a transaction that ends so. */
  async #write(batch: Batch, epoch: number, end: "COMMIT" | "ROLLBACK" | undefined): Promise<void> {
    const statement = batchStatement(batch, epoch, this.#layouts);
    const statements = end
      ? [{ text: "BEGIN", values: [] }, ...renumberingStatements(batch), statement, { text: end, values: [] }]
      : [statement];
    await this.#batches.use(async (client) => {
      for (const next of statements) await write(client, next);
    });
  }

  #createReader(target: PostgresTarget, max: number): Reader {
    const limits = { max, query_timeout: QUERY_TIMEOUT_MS + 2_000, connectionTimeoutMillis: QUERY_TIMEOUT_MS };
    const pool = createPool(target, limits, `SET statement_timeout = ${QUERY_TIMEOUT_MS}`);
    this.#pools.push(pool);
    const client = new PrismaClient({ adapter: new PrismaPg(pool, { schema: target.schema }) });
    return Object.assign(client, { dialect: this.dialect }) as unknown as Reader;
  }
}

function write(pool: pg.Pool | pg.PoolClient, statement: Statement): Promise<pg.QueryResult> {
  let bytes = 0;
  for (const value of statement.values) if (typeof value !== "number") bytes += value.length;
  return run(pool, { ...statement, query_timeout: WRITE_TIMEOUT_MS + Math.floor(bytes / SLOWEST_BYTES_PER_MS) });
}
