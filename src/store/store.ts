import type { Batch } from "./batch.js";
import type { LogChunkRow, PieceRow } from "./generated/rows.js";
import type { Queries } from "./queries/index.js";
import type { Dialect, Reader } from "./reader.js";
import type { VersionCache } from "./versions.js";

export * from "./store-error.js";
export type { Dialect, Reader };

export const LEADER_LEASE_MS = 6_000;
/** The lease of a holder that has no connection to the database any more, as after a crash. */
export const DISCONNECTED_LEASE_MS = 2_000;

export interface Store {
  readonly dialect: Dialect;
  /** For the scheduler's short, indexed reads. They see every commit that has resolved. */
  readonly reads: Reader;
  /** For lists and counts. A slow query here stalls neither the event loop nor `reads`. */
  readonly slowReads: Reader;
  /** What the API and the server ask. Only this folder uses the two clients above. */
  readonly queries: Queries;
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
  /** Stores pieces durably, beside the scheduler's commits. */
  putPieces(pieces: PieceRow[]): Promise<void>;
  /** Stores log chunks beside the scheduler's commits. One that is already stored is left as it is. */
  appendLogs(chunks: LogChunkRow[]): Promise<void>;
  close(): Promise<void>;
}
