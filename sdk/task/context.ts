import type { Temporal } from "temporal-polyfill";
import type { Connection, Json, Progress, RunType, TaskError } from "../contract/index.js";

/** Writes a line to the attempt's log. Arguments are formatted as by `console.log`. */
export interface TaskLog {
  (...parts: unknown[]): void;
  debug(...parts: unknown[]): void;
  info(...parts: unknown[]): void;
  warn(...parts: unknown[]): void;
  error(...parts: unknown[]): void;
}

export interface AssetEventInfo {
  asset: string;
  id: string;
  /** An ISO 8601 instant. */
  at: string;
  extra: Json;
  /** If the run gathered several events of the asset, the id of the first. */
  firstId?: string;
}

/** Its dates are in the DAG's time zone. */
export interface AssetUpdate {
  asset: string;
  extra: Json;
  at: Temporal.ZonedDateTime;
  /** Undefined for an update from outside. */
  source: { dagId: string | undefined; runId: string; taskId: string } | undefined;
  /** That of the source's run, unless that has been deleted. */
  logicalDate: Temporal.ZonedDateTime | undefined;
}

/** Its dates are in the DAG's time zone. */
export interface PreviousSuccess extends Pick<TaskContext, "runId" | "logicalDate" | "interval"> {
  /** Undefined for a run that was marked a success before it had started. */
  readonly startedAt: Temporal.ZonedDateTime | undefined;
  readonly endedAt: Temporal.ZonedDateTime | undefined;
}

/** The second argument of a task's function. */
export interface TaskContext<Params = unknown, Emitted = unknown> {
  readonly dagId: string;
  readonly runId: string;
  readonly runType: RunType;
  readonly taskId: string;
  /** -1 unless the task is mapped. */
  readonly mapIndex: number;
  /** Counts from 1, and goes on counting when the task is cleared. */
  readonly attempt: number;
  readonly params: Params;
  /** In the DAG's time zone. */
  readonly logicalDate: Temporal.ZonedDateTime;
  readonly interval: { readonly start: Temporal.ZonedDateTime; readonly end: Temporal.ZonedDateTime };
  /** For a run that assets caused: the latest event of each. */
  readonly assetEvents: AssetEventInfo[];
  /** Every update that caused the run, oldest first. */
  readonly assetUpdates: AssetUpdate[];
  /** Attaches facts to the update of one of the task's `outlets`, which its success makes. The last call counts. */
  outlet(asset: string, extra: unknown): void;
  /** Aborts when the attempt is cancelled or times out. */
  readonly signal: AbortSignal;
  readonly log: TaskLog;
  readonly xcom: {
    /** Stores a value under a key of this task instance. It is durable once the promise resolves. */
    push(key: string, value: unknown): Promise<void>;
    /**
     * Reads what a task of this run stored: its return value, unless a key is given. Undefined if there is none.
     * Without `mapIndex`, a mapped task gives the array of its values.
     */
    pull<Value = Json>(
      task: string | { id: string },
      key?: string,
      options?: { mapIndex?: number },
    ): Promise<Value | undefined>;
  };
  /** A value that outlives this attempt, for the task's own retries. Clearing the task drops it. */
  readonly checkpoint: {
    get<Value = Json>(): Promise<Value | undefined>;
    set(value: unknown): Promise<void>;
  };
  /** Of the DAG's successful runs with an earlier logical date, the latest. Undefined if none is stored. */
  previousSuccess(): Promise<PreviousSuccess | undefined>;
  /** Rejects with NOT_FOUND for an unknown id. Its secrets are masked in the log from then on. */
  connection(id: string): Promise<Connection>;
  /** Rejects with NOT_FOUND for an unknown key, unless a default is given. */
  variable(key: string, options?: { default?: string }): Promise<string>;
  setVariable(key: string, value: string, options?: { secret?: boolean }): Promise<void>;
  /** Does nothing if there is none. */
  deleteVariable(key: string): Promise<void>;
  /** Tells subscribers how far the task is. Frequent reports are thinned, and the last is always kept. */
  progress(progress: Progress): void;
  /** Sends a JSON value to the task's followers, in order and with none dropped. Throws past the limit on their size. */
  emit(value: Emitted): void;
  /** Hides this text in the attempt's log, error and rendered arguments. */
  mask(secret: string): void;
  /** Runs when the attempt ends, however it ends, before its result is reported. Only a `FailTask` from it fails the task. */
  onEnd(cleanup: () => unknown): void;
}

/** The first argument of `onFailure`, `onRetry`, `onSuccess` and `onDeadline`. */
export interface Alert {
  event: "failure" | "retry" | "success" | "deadline";
  dagId: string;
  runId: string;
  /** Undefined for an alert of the whole DAG. */
  taskId: string | undefined;
  mapIndex: number;
  attempt: number;
  error: TaskError | undefined;
}
