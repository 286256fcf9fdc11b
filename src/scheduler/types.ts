// What the API and `runDag` may ask of the scheduler. Instants are milliseconds since the epoch.
import type { Clock } from "../../sdk/contract/clock.js";
import type { UploadedCode } from "../../sdk/contract/code.js";
import type {
  AssignmentId,
  Definition,
  Json,
  JsonObject,
  OperatorSpec,
  Outcome,
  RunState,
  Schedule,
  ServerMessage,
  StoredEvent,
  StoredValue,
  TaskState,
  WorkerMessage,
} from "../../sdk/contract/index.js";
import type { PlannedChange, RepairOrder } from "../core/repair/order.js";
import type { Interval } from "../core/timetable/types.js";
import type { Batch, RowWriter, Table } from "../store/batch.js";

import type {
  AssetEventRow,
  BackfillRow,
  DagRow,
  DagVersionRow,
  MessageRow,
  NamedScheduleRow,
  PoolRow,
  RunRow,
} from "../store/generated/rows.js";

import type { Pieces } from "../store/pieces.js";
import type { Store } from "../store/store.js";

/** The part of a pino logger that the scheduler uses. */
export type Logger = Record<"info" | "warn" | "error", (fields: object, message: string) => void>;

export interface SchedulerOptions {
  store: Store;
  /** The value store. */
  pieces: Pieces;
  logger: Logger;
  /** The time that schedules, delays and timeouts go by. */
  clock?: Clock;
  /** The time that leases go by. Only its differences matter. */
  leaseClock?: Clock;
  /** How long a silent worker keeps its tasks. Default: 30 s. */
  workerLeaseMs?: number;
  /** False creates no scheduled or asset runs, for `runDag`. */
  schedules?: boolean;
}

export type Settings = Required<SchedulerOptions>;

/** Who asks. A command that has a caller commits an audit entry with its change. */
export interface Caller {
  actor: string;
  /** The stable id of the person, if one has signed in. */
  subject?: string | null;
  /** The DAGs that its token is limited to. */
  dagIds?: ReadonlySet<string> | null;
}

export interface ScheduleKey {
  dagId: string;
  id: string;
}

export interface ScheduleRequest extends ScheduleKey {
  schedule: Schedule;
  /** Default: the DAG's. */
  timezone?: string;
  params?: unknown;
  catchup?: boolean;
  startDate?: number;
  endDate?: number;
  /** Default: as it was. */
  paused?: boolean;
}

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

export interface BackfillRequest {
  dagId: string;
  /** The first and last logical dates, both included. */
  from: number;
  to: number;
  /** Ids of tasks or groups. Absent: all. */
  taskIds?: string[];
  /** Which intervals that already have a run are run again. Default: NONE. */
  reprocess?: "NONE" | "FAILED" | "COMPLETED";
  /** Default: 10. */
  maxActiveRuns?: number;
  params?: unknown;
}

export interface BackfillPreview {
  /** The first and last logical dates. */
  from: number;
  to: number;
  timezone: string;
  total: number;
  create: number;
  reprocess: number;
  skip: number;
  /** The first 1,000 intervals. */
  intervals: (Interval & { action: "CREATE" | "REPROCESS" | "SKIP"; runId: string | null })[];
}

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

export interface TaskKey {
  runId: string;
  taskId: string;
  mapIndex: number;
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

export interface WorkerView {
  id: string;
  name: string;
  state: "ACTIVE" | "DRAINING" | "DISCONNECTED";
  queues: string[];
  concurrency: number;
  busy: number;
  dagIds: string[];
  operators: string[];
  connectedAt: number;
  lastSeenAt: number;
}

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

/** A worker's connection, as the scheduler sees it. */
export interface WorkerLink extends Caller {
  /** The DAGs that its token may host and run; null for all. */
  dagIds: ReadonlySet<string> | null;
  send(messages: ServerMessage[]): void;
  close(): void;
}

export interface WorkerPort {
  /**
   * Takes a frame's validated messages. The scheduler answers the requests about runs. Logs,
   * connections and variables are the caller's to serve, and are ignored here.
   */
  receive(messages: WorkerMessage[]): void;
  /** The DAG of an assignment that this worker holds for an open attempt or an alert; otherwise undefined. */
  dagOf(assignmentId: AssignmentId): string | undefined;
  closed(): void;
}

/**
 * A command resolves after its commit. It rejects with a `DagwireError`, whose code is UNAVAILABLE while this
 * server does not lead or cannot write; the change may then have been stored or not.
 */
/** A loaded dags folder, as `dagwire deploy` sends it. */
export interface Publication {
  name: string;
  definitions: Definition[];
  /** By digest. */
  codes: Record<string, UploadedCode>;
  /** The files that have nothing in them. */
  blank: string[];
}

export interface DeployChange {
  dagId: string;
  change: "ADDED" | "CHANGED" | "REMOVED";
  version: number;
  pinned: boolean;
}

export interface DeployOutcome {
  /** The digests of code that must be uploaded first. Unless this is empty, nothing was done. */
  lacking: string[];
  changes: DeployChange[];
}

export interface PrunableCode {
  /** Of versions that no run refers to, and that were replaced before the instant `before`. */
  versionKeys: number[];
  before: number;
  /** The digests of code that no version has. */
  orphans: string[];
}

export interface Scheduler {
  /** Resolves after the first try for the lease. A standby keeps trying. */
  start(): Promise<void>;
  stop(): Promise<void>;
  /** Resolves once it has done all that it can do without new input or the passing of time. */
  idle(): Promise<void>;
  /** True while it holds the lease and has loaded the store. */
  readonly leading: boolean;
  /** The sequence of the latest committed event. Meaningful while `leading`. */
  readonly lastSeq: number;
  /** The time that it goes by, which does not follow a brief jump of the machine's clock. */
  now(): number;
  /** Listeners run after each commit, before its commands resolve. Returns the function that unsubscribes. */
  onCommit(listener: (commit: Commit) => void): () => void;
  /** Called when `leading` changes. Commits may have been missed in between. */
  onLeadership(listener: (leading: boolean) => void): () => void;

  register(definition: Definition, caller: Caller): Promise<{ dag: DagRow; version: DagVersionRow }>;
  deploy(publication: Publication, caller: Caller): Promise<DeployOutcome>;
  /** With null, lifts the pin. */
  pin(dagId: string, version: number | null, caller: Caller): Promise<DagRow>;
  pruneCode(prunable: PrunableCode): Promise<void>;
  setPaused(dagId: string, paused: boolean, caller: Caller): Promise<DagRow>;
  /** Refused while the DAG has active runs or a live worker hosts it. */
  deleteDag(dagId: string, caller: Caller): Promise<void>;

  /** Creates all the runs or none. An error's `path` starts with the index of the request at fault. */
  trigger(requests: TriggerRequest[], caller: Caller): Promise<(RunView & { created: boolean })[]>;
  cancel(runId: string, caller: Caller): Promise<RunView>;
  /** Resolves to how many of them were new. */
  importRuns(dagId: string, runs: ImportedRun[], caller: Caller): Promise<number>;
  /** Moves unfinished runs to the current version. */
  upgrade(request: UpgradeRequest, caller: Caller): Promise<UpgradeResult>;
  /** Ends a run that only waits for its teardowns. */
  stopTeardowns(runId: string, caller: Caller): Promise<RunView>;
  repair(request: RepairRequest, caller: Caller): Promise<RepairResult>;
  /** Deletes runs with all their data, and gives how many there were. Refused if one is running. */
  deleteRuns(runIds: string[], caller: Caller): Promise<number>;
  /** Deletes those of the runs that still ended before that instant, and expires the cursors that lie before their events. */
  pruneRuns(runIds: string[], endedBefore: number): Promise<number>;
  answerApproval(task: TaskKey, answer: Json, caller: Caller): Promise<void>;
  /** Stores the message. It is delivered in a later commit, at once if a task waits for it. */
  sendMessage(request: MessageRequest, caller: Caller): Promise<SentMessage>;
  postAssetEvent(asset: string, extra: Json | undefined, caller: Caller): Promise<AssetEventRow>;

  previewBackfill(request: BackfillRequest): Promise<BackfillPreview>;
  createBackfill(request: BackfillRequest, caller: Caller): Promise<BackfillRow>;
  setBackfillState(id: string, state: "RUNNING" | "PAUSED" | "CANCELLED", caller: Caller): Promise<BackfillRow>;

  setSchedule(request: ScheduleRequest, caller: Caller): Promise<NamedScheduleRow>;
  setSchedulePaused(key: ScheduleKey, paused: boolean, caller: Caller): Promise<NamedScheduleRow>;
  deleteSchedule(key: ScheduleKey, caller: Caller): Promise<void>;

  setPool(pool: { name: string; slots: number; description?: string | null }, caller: Caller): Promise<PoolRow>;
  deletePool(name: string, caller: Caller): Promise<void>;

  /** Commits rows that the scheduler itself never reads (tokens, connections, variables), with their audit entry. */
  write(
    change: (rows: RowWriter) => void,
    audit?: Caller & { action: string; dagId?: string; detail: Json },
  ): Promise<void>;

  /** Has a worker execute one operator outside any run, as a connection test does. Its DAG id is empty. */
  runOnWorker(operator: OperatorSpec, timeoutMs: number): Promise<Outcome>;

  /** The intervals of the next `count` scheduled runs. */
  nextRuns(dagId: string, count: number): Interval[];
  /** The DAG of a run that is in memory, which spares a read. */
  activeRun(runId: string): { dagId: string; state: RunState; ending: RunState | null } | undefined;
  /** Empty for a run or task that has ended. */
  whyRunWaits(run: RunRow): WaitReason[] | Promise<WaitReason[]>;
  whyTaskWaits(task: TaskKey): WaitReason[] | Promise<WaitReason[]>;
  stats(): SchedulerStats;

  connectWorker(link: WorkerLink): WorkerPort;
  /** For a supervisor that has seen the worker and all its tasks die: ends its lease now. */
  workerDied(workerId: string): void;
}

/** A run that ended on another orchestrator. */
export interface ImportedRun
  extends Pick<RunRow, "type" | "state" | "logicalDate" | "intervalStart" | "intervalEnd" | "startedAt" | "endedAt"> {
  key: string;
  tasks: (Omit<TaskKey, "runId"> & { state: TaskState })[];
}
