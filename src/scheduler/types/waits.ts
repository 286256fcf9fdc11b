import type { JsonObject, StoredValue } from "../../../sdk/contract/index.js";

export const WAIT_KINDS = [
  "QUARANTINED",
  "PARSING",
  "RUN_NOT_STARTED",
  "DAG_PAUSED",
  "DAG_REMOVED",
  "DELAYED",
  "DEBOUNCE",
  "MAX_ACTIVE_RUNS",
  "CONCURRENCY_KEY",
  "BACKFILL",
  "UPSTREAM",
  "PREVIOUS_RUN",
  "RETRY",
  "SENSOR",
  "TIME",
  "APPROVAL",
  "MESSAGE",
  "EXTERNAL_TASK",
  "CHILD_RUN",
  "POOL",
  "MAX_ACTIVE_TASKS",
  "TASK_LIMIT",
  "RATE_LIMIT",
  "NO_WORKER",
  "WORKERS_BUSY",
  "TRIGGER",
  "STOPPING",
  "RUNNING",
] as const;

export interface WaitReason {
  kind: (typeof WAIT_KINDS)[number];
  /** A sentence for people. It names no other DAG: that is in `dagId`. */
  message: string;
  /** In a run's reasons, the task that this one belongs to. */
  taskId?: string;
  /** The tasks waited for. */
  taskIds?: string[];
  /** The DAG and the run waited for. */
  dagId?: string;
  runId?: string;
  /** The messages waited for, and their key. */
  names?: string[];
  key?: string;
  pool?: string;
  queue?: string;
  limit?: number;
  until?: number;
}

/** What a deferred task asked for, which its row keeps as JSON. */
export type Deferral =
  | { kind: "child"; dagId: string; params: StoredValue; wait: boolean; logicalDate?: number }
  /** `id` is that of its `MessageWait` rows. */
  | { kind: "message"; id: string; key: string; names: string[] }
  /** A worker watches for it. */
  | { kind: "watch" }
  | { kind: "question"; prompt: string; answerSchema: JsonObject; until?: number }
  /** An approval's answer, which a worker has yet to parse. */
  | { kind: "answer"; answer: StoredValue; by: string; subject?: string | null; at: number };
