import { isFinalTaskState, TASK_STATES_BY_URGENCY } from "../../../sdk/contract/states.js";
import type { AttemptOutcome, RunState, RunStatusFragment, TaskState } from "../generated/types.js";
import { inWords } from "./format.js";

export const RUN_STATES: readonly RunState[] = ["FAILED", "RUNNING", "QUEUED", "SUCCESS", "CANCELLED"];

/** No state stands for a task that a run does not have. */
export function stateName(state: TaskState | undefined): string {
  if (!state) return "No instance";
  return state === "NONE" ? "Pending" : inWords(state);
}

/** A run's state or, where that would mislead, what is really going on and the state whose look that borrows. */
export function statusOf({ state, ending, quarantine }: RunStatusFragment): { name: string; look: TaskState } {
  if (quarantine) return { name: "Quarantined", look: "UPSTREAM_FAILED" };
  if (ending) return { name: ending === "CANCELLED" ? "Cancelling" : "Ending", look: "DEFERRED" };
  return { name: stateName(state), look: state };
}

/** What has become of a task whose undo is in this state. */
export function describeUndo(state: TaskState): string {
  if (state === "SUCCESS") return "Undone";
  return isFinalTaskState(state) ? `Undo ${stateName(state).toLowerCase()}` : "Being undone";
}

/** The state whose shape and colour an attempt borrows. */
export function lookOf(outcome: AttemptOutcome | null): TaskState {
  return outcome === "TIMED_OUT" || outcome === "LOST" ? "FAILED" : (outcome ?? "RUNNING");
}

/** The state that stands for several tasks. */
export function mostUrgent(states: Iterable<TaskState | undefined>): TaskState | undefined {
  const present = new Set(states);
  return TASK_STATES_BY_URGENCY.find((state) => present.has(state));
}

/** The state that a grid's column has in one row. */
export function cellState(legend: TaskState[], cells: string, row: number): TaskState | undefined {
  return legend[cells.charCodeAt(row) - "a".charCodeAt(0)];
}
