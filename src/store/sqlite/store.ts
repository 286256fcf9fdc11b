import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { DagwireError, messageOf } from "../../../sdk/contract/index.js";
import type { Batch } from "../batch.js";
import type { LogChunkRow, PieceRow } from "../generated/rows.js";
import { CREATE_MIGRATION_TABLE, SELECT_MIGRATIONS, upgradeScript } from "../migrations.js";
import { Queries } from "../queries/index.js";
import { readVersions } from "../reads/catalog.js";
import { fencedError, LEADER_LEASE_MS, type Reader, type Store, StoreError } from "../store.js";
import { VersionCache } from "../versions.js";
import { Connection, resultCode } from "./connection.js";
import { lockDatabase, watchFiles } from "./file-lock.js";
import { QueryThread } from "./query-thread.js";
import { borrowReader, createReader } from "./reader.js";
import { Writer } from "./writer.js";

const IN_MEMORY = ":memory:";
// On macOS only `fullfsync` gets past the drive's cache. Elsewhere it has no effect.
// A checkpoint takes several syncs, and by default one would follow every hundredth commit.
const SETTINGS = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA fullfsync = ON;
  PRAGMA cache_size = -16000;
  PRAGMA wal_autocheckpoint = 4000;
  PRAGMA journal_size_limit = 67108864;
  PRAGMA analysis_limit = 1000`;
// Statistics taken while the tables are tiny would make the planner scan them once they have grown.
const ROWS_BETWEEN_OPTIMIZING = 100_000;
/** A burst of this many rows is checkpointed in the lull that follows it, or a later step would wait for that. */
const BURST_ROWS = 1_000;
const LULL_MS = 100;
// SQLITE_TOOBIG, SQLITE_CONSTRAINT and SQLITE_MISMATCH.
const CONTENT_FAULTS = [18, 19, 20];

type Threads = Record<"slow" | "lookups", QueryThread>;

export function openSqliteStore(file: string, adviceIfInUse?: string): Store {
  let unlock: (() => void) | undefined;
  let connection: Connection | undefined;
  const path = file === IN_MEMORY ? file : resolve(file);
  try {
    if (path !== IN_MEMORY) unlock = lockDatabase(path, adviceIfInUse);
    connection = new Connection(path);
    connection.exec(SETTINGS);
    migrate(connection);
    if (path === IN_MEMORY) return new SqliteStore(connection);
    return new SqliteStore(
      connection,
      watchFiles(path),
      { slow: new QueryThread(path), lookups: new QueryThread(path) },
      unlock,
    );
  } catch (error) {
    connection?.close();
    unlock?.();
    if (error instanceof DagwireError) throw error;
    throw new DagwireError("STARTUP_FAILED", `Cannot open the database ${path}: ${messageOf(error)}.`, {
      cause: error,
    });
  }
}

function migrate(connection: Connection): void {
  connection.transaction(() => {
    connection.exec(CREATE_MIGRATION_TABLE);
    const script = upgradeScript("sqlite", connection.query(SELECT_MIGRATIONS).rows.map(String));
    if (script) connection.exec(script);
  });
}

/** The file's lock already excludes other servers, so the lease is free to take and needs no renewing. */
class SqliteStore implements Store {
  readonly dialect = "sqlite";
  readonly versions = new VersionCache((keys) => readVersions(this.reads, keys));
  readonly #connection: Connection;
  readonly #writer: Writer;
  readonly #checkFiles: (() => void) | undefined;
  readonly #threads: Threads | undefined;
  readonly #unlock: (() => void) | undefined;
  readonly #waitingLogs = new Set<LogChunkRow[]>();
  #loan: ReturnType<typeof borrowReader> | undefined;
  #reads: Reader | undefined;
  #slowReads: Reader | undefined;
  #queries: Queries | undefined;
  #lull: NodeJS.Timeout | undefined;
  #rowsAtLull = 0;
  #rowsAtOptimizing = 0;
  epoch = 0;

  constructor(connection: Connection, checkFiles?: () => void, threads?: Threads, unlock?: () => void) {
    this.#connection = connection;
    this.#checkFiles = checkFiles;
    this.#writer = new Writer(connection);
    this.#threads = threads;
    this.#unlock = unlock;
  }

  get reads(): Reader {
    // In-memory stores come and go by the thousand.
    if (!this.#threads) this.#loan ??= borrowReader(this.#connection);
    this.#reads ??= this.#loan?.reader ?? createReader(this.#connection);
    return this.#reads;
  }

  get slowReads(): Reader {
    if (!this.#threads) return this.reads;
    this.#slowReads ??= createReader(this.#threads.slow);
    return this.#slowReads;
  }

  get queries(): Queries {
    this.#queries ??= new Queries(this.slowReads, this.#threads ? createReader(this.#threads.lookups) : this.reads);
    return this.#queries;
  }

  async acquireLease(): Promise<boolean> {
    this.epoch = this.#transact(() => {
      const epoch = this.#storedEpoch() + 1;
      this.#writer.write("lease", "put", [
        { id: 1, epoch, holder: randomUUID(), expiresAt: Date.now() + LEADER_LEASE_MS },
      ]);
      return epoch;
    });
    return true;
  }

  async renewLease(): Promise<boolean> {
    return this.epoch > 0 && this.#storedEpoch() === this.epoch;
  }

  async releaseLease(): Promise<void> {
    this.epoch = 0;
  }

  async commit(batch: Batch, epoch: number = this.epoch): Promise<void> {
    const storedLogs = this.#transact(() => {
      if (epoch === 0 || this.#storedEpoch() !== epoch) throw fencedError();
      this.#writer.apply(batch);
      if (this.#writer.rowsWritten >= this.#rowsAtOptimizing + ROWS_BETWEEN_OPTIMIZING) {
        this.#rowsAtOptimizing = this.#writer.rowsWritten;
        this.#connection.exec("PRAGMA optimize");
      }
      return [...this.#waitingLogs].filter((chunks) => this.#takeAlong(chunks));
    });
    for (const chunks of storedLogs) this.#waitingLogs.delete(chunks);
    if (this.#threads && this.#writer.rowsWritten >= this.#rowsAtLull + BURST_ROWS)
      this.#lull = this.#lull?.refresh() ?? setTimeout(() => this.#checkpoint(), LULL_MS).unref();
  }

  async accepts(batch: Batch): Promise<boolean> {
    const accepted = new StoreError("fenced", "A trial is rolled back.");
    try {
      return this.#transact(() => {
        this.#writer.apply(batch);
        throw accepted;
      });
    } catch (error) {
      if (error !== accepted && (error as StoreError).fault !== "rejected") throw error;
      return error === accepted;
    }
  }

  async putPieces(pieces: PieceRow[]): Promise<void> {
    this.#transact(() => this.#writer.write("piece", "put", pieces));
  }

  /** A task's last lines arrive with its result. They wait a turn for that commit, so that a step syncs only once. */
  async appendLogs(chunks: LogChunkRow[]): Promise<void> {
    this.#waitingLogs.add(chunks);
    await setImmediate();
    if (this.#waitingLogs.delete(chunks)) this.#transact(() => this.#writer.write("logChunk", "keep", chunks));
  }

  async close(): Promise<void> {
    clearTimeout(this.#lull);
    await Promise.all([this.#threads?.slow.close(), this.#threads?.lookups.close()]);
    if (!this.#connection.isOpen) return;
    try {
      // The binding closes the file only once its statements are collected, too late for SQLite's own checkpoint.
      this.#connection.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    } finally {
      this.#connection.close();
      this.#unlock?.();
      this.#loan?.giveBack();
      this.#loan = this.#reads = this.#queries = undefined;
    }
  }

  /** Chunks that their columns cannot hold are left to fail by themselves, and do not spoil the batch. */
  #takeAlong(chunks: LogChunkRow[]): boolean {
    try {
      this.#writer.write("logChunk", "keep", chunks);
      return true;
    } catch (error) {
      if (error instanceof StoreError) return false;
      throw error;
    }
  }

  #checkpoint(): void {
    this.#rowsAtLull = this.#writer.rowsWritten;
    try {
      this.#connection.exec("PRAGMA wal_checkpoint(PASSIVE)");
    } catch {
      // The log still has it all. If the disk is at fault, the next commit says so.
    }
  }

  #storedEpoch(): number {
    return Number(this.#connection.value(`SELECT "epoch" FROM "Lease" WHERE "id" = 1`) ?? 0);
  }

  #transact<T>(work: () => T): T {
    try {
      const result = this.#connection.transaction(work);
      this.#checkFiles?.();
      return result;
    } catch (error) {
      if (error instanceof StoreError) throw error;
      const fault = CONTENT_FAULTS.includes(resultCode(error)) ? "rejected" : "unavailable";
      throw new StoreError(fault, `SQLite could not write: ${messageOf(error)}.`, { cause: error });
    }
  }
}
