import type { RunState, StoredEvent, TaskState } from "../../../sdk/contract/index.js";
import type { Batch, Table } from "../../store/batch.js";
import type { RunView, TaskKey } from "./runs.js";
import type { WorkerView } from "./workers.js";

export interface SchedulerStats {
  activeRuns: number;
  /** Task instances of active runs, by state. */
  tasks: Partial<Record<TaskState, number>>;
  /** The task instances of each queue that run, or wait for a worker. */
  queues: { name: string; demand: number }[];
  pendingAlerts: number;
  pools: { name: string; used: number; waiting: number; holders: TaskKey[] }[];
  workers: WorkerView[];
}

export interface Commit {
  /** Each run that has events in this commit, as it stood afterwards. `seq` orders events across runs. */
  runs: (RunView & {
    events: StoredEvent[];
    /** Its earlier state, if that changed. */
    before?: RunState;
  })[];
  /** The sequence of the latest event ever committed. */
  lastSeq: number;
  /** The tables that changed, and "worker" when the list of workers did. */
  changed: Set<Table | "worker">;
  /** What was written. Its rows are valid only during the call. */
  batch: Batch;
  durationMs: number;
  /** For each task that it hands over, how long that had been ready. */
  delaysMs: number[];
  /** The ids of the DAGs that lost runs, or went themselves. */
  deletedFrom: ReadonlySet<string>;
}
