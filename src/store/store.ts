import type { Batch } from "./batch.js";
import type { LogChunkRow, PieceRow } from "./generated/rows.js";
import type { PrismaClient } from "./generated/sqlite/client.js";
import type { VersionCache } from "./versions.js";

/** Both databases' clients have this type. They only read: every write is a batch. */
export type Reader = PrismaClient & { readonly dialect: Dialect };

export const LEADER_LEASE_MS = 6_000;
/** The lease of a holder that has no connection to the database any more, as after a crash. */
export const DISCONNECTED_LEASE_MS = 2_000;

export type Dialect = "sqlite" | "postgresql";

export interface Store {
  readonly dialect: Dialect;
  /** For the scheduler's short, indexed reads. They see every commit that has resolved. */
  readonly reads: Reader;
  /** For the API. A slow query here stalls neither the event loop nor `reads`. */
  readonly queries: Reader;
  readonly versions: VersionCache;
  /** The epoch that `acquireLease` last took; 0, which matches none, before that. */
  readonly epoch: number;
  /** Takes the leader lease, or keeps it, and raises its epoch. False while another server holds it. */
  acquireLease(): Promise<boolean>;
  /** Extends the lease by `LEADER_LEASE_MS`. False once it has passed to another server. */
  renewLease(): Promise<boolean>;
  releaseLease(): Promise<void>;
  /**
   * Writes the batch in one durable transaction under that epoch (by default the present one), or rejects with a `StoreError`.
   * The rows are read before the call returns, so they may change while it is awaited.
   */
  commit(batch: Batch, epoch?: number): Promise<void>;
  /** Whether the database would take the batch's content. Nothing is written. */
  accepts(batch: Batch): Promise<boolean>;
  /** Stores a piece durably, beside the scheduler's commits. */
  putPiece(piece: PieceRow): Promise<void>;
  /** Stores log chunks beside the scheduler's commits. One that is already stored is left as it is. */
  appendLogs(chunks: LogChunkRow[]): Promise<void>;
  close(): Promise<void>;
}

/**
 * - `rejected`: the database refused the batch's content, and nothing was written.
 * - `fenced`: the epoch has moved on, and nothing was written.
 * - `unavailable`: the database is down or full, and the batch may or may not have been written.
 */
export type StoreFault = "rejected" | "fenced" | "unavailable";

export class StoreError extends Error {
  override name = "StoreError";
  readonly fault: StoreFault;

  constructor(fault: StoreFault, message: string, options?: ErrorOptions) {
    super(message, options);
    this.fault = fault;
  }
}

export function fencedError(): StoreError {
  return new StoreError("fenced", "This server no longer holds the leader lease.");
}
