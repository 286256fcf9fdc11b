import type { TaskState } from "../../../sdk/contract/index.js";
import { hasBegun, type Instance } from "../run-task.js";

/** Which task instances of a run a repair is about. */
export interface TaskSelection {
  /** Ids of tasks or groups. Absent for the whole run. */
  taskIds?: string[];
  /** Only these instances of them and, in a mapped group, of the tasks before and after them. */
  mapIndexes?: number[];
  upstream?: boolean;
  downstream?: boolean;
  onlyFailed?: boolean;
  /** Only the tasks that the run lacks: new ones, and those that a backfill left out. */
  onlyMissing?: boolean;
  /** Also clear the tasks that would keep a result made from old values. */
  includeStale?: boolean;
}

export interface RepairOrder extends TaskSelection {
  /** UPGRADE selects nothing, and only fits the run to another version. */
  action: "CLEAR" | "SUCCESS" | "FAILED" | "UPGRADE";
  /** A cleared task that has received a message waits for another, instead of keeping it. */
  dropMessages?: boolean;
}

/** An instance of the copy of a run on which a repair is tried. */
export interface Trial extends Instance {
  readonly from: TaskState;
  /** The run does not have it yet. */
  readonly added: boolean;
  cleared?: boolean;
}

/** No rule skipped it and it never ran, so a backfill that selected other tasks did. */
export function isLeftOut(instance: Pick<Instance, "state" | "derived" | "attempt" | "attemptBase">): boolean {
  return instance.state === "SKIPPED" && !instance.derived && !hasBegun(instance);
}

export type ChangeKind = "CLEARED" | "UNDONE" | "MARKED" | "REEVALUATED" | "ADDED" | "REMOVED" | "REMAPPED";

export interface PlannedChange {
  taskId: string;
  mapIndex: number;
  kind: ChangeKind;
  from: TaskState;
  to: TaskState;
  derived: boolean;
  /** The attempts so far, which tell a task that has run again since from one that has not. */
  attempt: number;
}
