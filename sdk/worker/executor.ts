// The seam between the worker's protocol and whatever runs its tasks: this process, or a pool of child processes.
import type { CodeReference } from "../contract/code.js";
import type {
  Handover,
  Json,
  JsonObject,
  JsonText,
  Outcome,
  Progress,
  RunInfo,
  TaskRequest,
} from "../contract/index.js";

export interface Job {
  run: RunInfo;
  code?: CodeReference;
  task: Handover;
  /** The URL that the worker was given for its server. Absent under `runDag`. */
  server?: string;
}

export interface AttemptDetails {
  label?: string;
  rendered?: JsonObject;
}

/** What a running attempt says to its worker. Texts go in unmasked. */
export interface AttemptChannel {
  write(text: string): void;
  mask(secret: string): void;
  describe(details: AttemptDetails): void;
  progress(progress: Progress): void;
  emit(value: JsonText): void;
  request(request: TaskRequest): Promise<Json>;
}

export interface AttemptReporter extends AttemptChannel {
  /** The task's code is about to run, which starts its `executionTimeout`. */
  begin(): void;
  /** Nothing of the attempt runs any more. Before `begin`, the outcome may be `disowned`. */
  finish(outcome: Outcome): void;
}

export interface StopReason {
  /** The name of the error that the task's signal carries. */
  name: "AbortError" | "TimeoutError";
  message: string;
  /** How long the task may take to stop by itself. */
  graceMs: number;
}

export interface Execution {
  /** Stops the attempt, which then reports `finish`. */
  abort(reason: StopReason): void;
}

export interface Executor {
  start(job: Job, reporter: AttemptReporter): Execution;
  /** Tasks must be dead by this time on the worker's clock, even if the worker itself is frozen. */
  leaseRenewed?(deadline: number, afterLapse: boolean): void;
  /** While true, logs pile up faster than the server stores them, and tasks that write should wait. */
  congested?(congested: boolean): void;
}
