import type { InstantLike } from "../../contract/instant.js";
import type { Json } from "../../contract/json.js";
import type { Outcome, Root } from "../api.js";
import type * as types from "../generated/types.js";
import type { CallOptions } from "../transport/options.js";
import type { Labels } from "../values.js";

export interface RunOptions {
  /** The same key returns the same run; with other params it is a conflict. */
  idempotencyKey?: string | undefined;
  logicalDate?: InstantLike | undefined;
  /** Holds the run in the queue until then. */
  runAfter?: InstantLike | undefined;
  /** Higher goes first, among runs and their tasks. Default: 0. */
  priority?: number | undefined;
  labels?: Labels | undefined;
  /** A W3C trace context that the run's spans continue. */
  traceParent?: string | undefined;
}

export interface TriggeredRun<Result = Json> extends types.TriggeredRunFieldsFragment {
  /** False if the idempotency key named a run that existed already. */
  created: boolean;
  /** Only a type, for `wait` and `get`: never set. */
  readonly "~result"?: Result;
}

/** A run has a result only once it has succeeded. */
type WithResult<Run extends { state: string }, Result, Others> = Omit<Run, "state" | "result"> &
  ({ state: "SUCCESS"; result: Result } | { state: Others; result: null });

export type EndedRun<Result = Json> = WithResult<types.EndedRunFieldsFragment, Result, "FAILED" | "CANCELLED">;
export type RunSummary = Omit<types.RunSummaryFieldsFragment, "labels"> & { labels: Labels };
export type RunDetails<Result = Json> = WithResult<
  Omit<types.RunDetailsFieldsFragment, "labels"> & { labels: Labels },
  Result,
  Exclude<types.RunState, "SUCCESS">
>;
export type RunStatistics = Root<types.GetRunStatisticsQuery>;
export type WaitReason = types.WaitReasonFieldsFragment;

export type RunFilter = Omit<types.RunFilter, "labels"> & { dagId?: string | undefined; labels?: Labels | undefined };

/** One run, or the runs of a DAG whose logical dates lie in a range, both ends included. */
export type RepairTarget<Id> = string | { readonly id: string } | ({ dagId: Id } & types.DateRange);

export interface RepairOptions<TaskId = string> extends Omit<types.TaskSelector, "taskIds">, CallOptions {
  /** Ids of tasks or groups. Absent: the whole run. */
  taskIds?: TaskId[] | undefined;
  /** Only reports what would change. */
  dryRun?: boolean | undefined;
  /** A dry run's `plan`. The repair then does exactly what that listed, or fails with CONFLICT. */
  plan?: string | undefined;
}

export type Repair = Outcome<types.ClearRunsMutation>;
