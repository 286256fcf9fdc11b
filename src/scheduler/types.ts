// What the API and `runDag` may ask of the scheduler. Instants are milliseconds since the epoch.
import type { Definition, Json, OperatorSpec, Outcome, RunState } from "../../sdk/contract/index.js";
import type { Interval } from "../core/timetable/types.js";
import type { RowWriter } from "../store/batch.js";
import type {
  AssetEventRow,
  BackfillRow,
  DagRow,
  DagVersionRow,
  NamedScheduleRow,
  PoolRow,
  RunRow,
} from "../store/generated/rows.js";
import type { Caller } from "./types/caller.js";
import type { DeployOutcome, PrunableCode, Publication } from "./types/deploys.js";
import type { RepairRequest, RepairResult, UpgradeRequest, UpgradeResult } from "./types/repairs.js";
import type { Commit, SchedulerStats } from "./types/reports.js";
import type { ImportedRun, MessageRequest, RunView, SentMessage, TaskKey, TriggerRequest } from "./types/runs.js";
import type { BackfillPreview, BackfillRequest, ScheduleKey, ScheduleRequest } from "./types/schedules.js";
import type { WaitReason } from "./types/waits.js";
import type { WorkerLink, WorkerPort } from "./types/workers.js";

export type * from "./types/caller.js";
export type * from "./types/deploys.js";
export type * from "./types/repairs.js";
export type * from "./types/reports.js";
export type * from "./types/runs.js";
export type * from "./types/schedules.js";
export type * from "./types/settings.js";
export * from "./types/waits.js";
export type * from "./types/workers.js";

/**
 * A command resolves after its commit. It rejects with a `DagwireError`, whose code is UNAVAILABLE while this
 * server does not lead or cannot write; the change may then have been stored or not.
 */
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
