import type { DagRow } from "../../store/generated/rows.js";
import type { Version } from "../../store/versions.js";
import type { Owner } from "../pass/faults.js";
import type { WaitReason } from "../types.js";

export const DEFAULT_MAX_ACTIVE_RUNS = 16;

export const explainPause = (): WaitReason => ({ kind: "DAG_PAUSED", message: "The DAG is paused." });

/** A DAG in memory. */
export class DagState {
  readonly row: DagRow;
  readonly owner: Owner;
  /** The current version. */
  version: Version;
  /** The version that was deployed last. It is the current one unless the DAG is pinned. */
  latest: Version;
  /** How many scheduled and backfill runs it has been given. A read of its slots is stale once this has risen. */
  slotsTaken = 0;
  /** Of the runs that memory has seen. */
  latestLogicalDate = Number.NEGATIVE_INFINITY;
  /** Stored or changed in this pass, so that no read can find them as they are. */
  freshVersions: Version[] = [];

  constructor(row: DagRow, version: Version, latest: Version = version) {
    this.row = row;
    this.owner = { dagKey: row.key };
    this.version = version;
    this.latest = latest;
  }

  get id(): string {
    return this.row.id;
  }

  /** Whether its queued runs may start. */
  get startsRuns(): boolean {
    return !this.row.paused && this.row.quarantine === null;
  }
}
