import type { PlannedChange, RepairOrder } from "../../core/repair/order.js";
import type { RunView } from "./runs.js";

/** One run, or the runs of a DAG whose logical dates lie in a range, both ends included. */
export type RunSelection = { runId: string } | { dagId: string; from?: number; to?: number };

export interface RepairRequest extends Omit<RepairOrder, "onlyMissing"> {
  runs: RunSelection | { runIds: string[] };
  /** Also clear the sensors of other DAGs that waited for the cleared tasks, and all that follows them. */
  otherDags?: boolean;
  /** Clearing moves a run to the DAG's current version unless this is set. */
  keepVersion?: boolean;
  dryRun?: boolean;
  /** A dry run's plan. The repair is refused unless it would do just the same. */
  plan?: string;
  /** The DAGs that the caller may see and repair. Default: all. */
  scope?: ReadonlySet<string> | null;
}

export interface RepairChange extends Pick<PlannedChange, "taskId" | "mapIndex" | "kind" | "from" | "to"> {
  dagId: string;
  runId: string;
  /** Set for a change to a child run, which is made later, when its parent's task starts again. */
  parentRunId: string | null;
}

export interface RepairResult {
  changes: RepairChange[];
  /** The tasks that keep a result made from old values. */
  stale: { dagId: string; runId: string; taskId: string }[];
  /** The runs that get another version, with the versions' numbers. */
  moves: { dagId: string; runId: string; from: number; to: number }[];
  runs: RunView[];
  plan: string;
}

export interface UpgradeRequest extends Pick<RepairRequest, "dryRun" | "plan"> {
  runs: RunSelection;
  /** Added to each run's own, for a version that needs more. */
  params?: unknown;
}

export interface UpgradeResult extends RepairResult {
  /** Runs that move, though the new code may misread a value that they have stored. */
  warnings: { runId: string; message: string }[];
  /** Runs that stay, because the version refuses their params. */
  skipped: { runId: string; message: string }[];
  /** There are more runs than one call moves. */
  more: boolean;
}
