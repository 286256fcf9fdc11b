import type { TaskState } from "../../../sdk/contract/index.js";
import type { Interval } from "../../core/timetable/types.js";
import type { MessageRow, RunRow } from "../../store/generated/rows.js";

export interface TriggerRequest {
  dagId: string;
  params?: unknown;
  idempotencyKey?: string;
  logicalDate?: number;
  /** Holds the run in the queue until then. */
  runAfter?: number;
  labels?: Record<string, string>;
  traceParent?: string;
  /** Higher goes first, among runs and their tasks. Default: 0. */
  priority?: number;
  /** For `runDag`: the run is made as the schedule would make it for this interval. */
  scheduled?: Interval;
}

export interface MessageRequest {
  dagId: string;
  name: string;
  key: string | number;
  payload?: unknown;
  idempotencyKey?: string;
  /** How long it is kept if no task waits for it. Default: 7 days. */
  keepMs?: number;
}

export interface SentMessage {
  message: MessageRow;
  /** False if its idempotency key had been seen, and `message` is the earlier one. */
  created: boolean;
}

/** A run as it was committed. Rows that the scheduler hands out are never changed afterwards. */
export interface RunView {
  dagId: string;
  run: RunRow;
}

export interface TaskKey {
  runId: string;
  taskId: string;
  mapIndex: number;
}

/** A run that ended on another orchestrator. */
export interface ImportedRun
  extends Pick<RunRow, "type" | "state" | "logicalDate" | "intervalStart" | "intervalEnd" | "startedAt" | "endedAt"> {
  key: string;
  tasks: (Omit<TaskKey, "runId"> & { state: TaskState })[];
}
