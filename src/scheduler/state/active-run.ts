import { isFinalRunState, type RunInfo, type RunState, type TaskState } from "../../../sdk/contract/index.js";
import type { TaskNode } from "../../core/graph.js";
import type { RunMachine } from "../../core/run-machine.js";
import type { Instance } from "../../core/run-task.js";
import type { RunRow, TaskInstanceRow } from "../../store/generated/rows.js";
import type { Version } from "../../store/versions.js";
import type { DagState } from "../catalog/dag-state.js";
import type { Job } from "../dispatch/dispatcher.js";
import type { Assignment } from "../dispatch/worker.js";
import type { Owner } from "../pass/faults.js";
import type { Timer } from "../pass/timers.js";
import type { Watch } from "../pass/watches.js";
import type { Deferral } from "../types.js";
import { operatorRunInfo, runInfo } from "./run-info.js";

/** A run in memory: one that is running, is about to, or is being changed in this pass. */
export class ActiveRun {
  readonly dag: DagState;
  readonly row: RunRow;
  readonly owner: Owner;
  /** A copy of the row as it was last written, for those who are told of the run. */
  frozenRow: RunRow | undefined;
  version: Version;
  /** Absent until the run has task instances. */
  machine: RunMachine<TaskInstance> | undefined;
  /** Older runs' tasks go first. */
  rank = 0;
  /** Its run queue keeps it in memory. */
  buffered = false;
  deleted = false;
  /** Its state in the store, while a new one is on its way there. */
  committedState: RunState | undefined;
  /** Stands for the reading and checking of its result, while that is under way and no task has changed since. */
  finishing: object | undefined;
  /** It is being ended at once, without the undos that are due. */
  skipsUndos = false;
  /** In a DAG with `failFast`, the task whose failure is about to end the run. */
  failedFirst: string | undefined;
  /** Instances that will move on without help from another run of this DAG. */
  busy = 0;
  /** Instances in a worker's hands. */
  held = 0;
  /** Instances whose lost attempt's remote work is being removed. */
  cleanUps = 0;
  timers: Timer[] = [];
  /** By task id, for the tasks that wait for the previous run. */
  pastWatches: Map<string, Watch> | undefined;
  #info: RunInfo | undefined;
  #operatorInfo: RunInfo | undefined;

  constructor(dag: DagState, version: Version, row: RunRow) {
    this.dag = dag;
    this.version = version;
    this.row = row;
    this.owner = { runId: row.id };
  }

  get state(): RunState {
    return this.row.state;
  }

  /** Nothing new begins in it, though the attempts that are under way may end. */
  get quarantined(): boolean {
    return this.row.quarantine !== null;
  }

  /** Its tasks have no timers and are offered to no worker. */
  get inert(): boolean {
    return this.row.quarantine !== null || this.row.asleep !== null;
  }

  /** A run that was told to end without a reason was marked, and is not undone. */
  get undoes(): "always" | "never" | "onFailure" {
    const { state, ending, error } = this.row;
    if (this.skipsUndos || isFinalRunState(state)) return "never";
    return ending === null ? "onFailure" : ending === "CANCELLED" || error !== null ? "always" : "never";
  }

  /** The state that it will end in: the one that it was told, or FAILED once a failure has set off its undos. */
  get ending(): RunState | null {
    const { row, machine } = this;
    if (row.ending !== null || row.state !== "RUNNING") return row.ending;
    return machine?.graph.undoNodes.some((node) => machine.at(node).instances.length > 0) ? "FAILED" : null;
  }

  get info(): RunInfo {
    this.#info ??= runInfo(this.row, this.version);
    return this.#info;
  }

  get operatorInfo(): RunInfo {
    this.#operatorInfo ??= operatorRunInfo(this.row, this.version);
    return this.#operatorInfo;
  }

  forgetInfo(): void {
    this.#info = this.#operatorInfo = undefined;
  }

  /** Moves an instance, and has the consequences drawn before the pass ends. */
  set(instance: TaskInstance, state: TaskState, derived = false): void {
    this.machine?.set(instance, state, derived);
  }
}

/** A task instance in memory. It is its own row, so writing it copies nothing. */
export class TaskInstance implements TaskInstanceRow, Instance {
  readonly runId: string;
  readonly taskId: string;
  mapIndex: number;
  state: TaskState = "NONE";
  rareState: TaskState | null = null;
  derived = false;
  attempt = 0;
  attemptOpen = false;
  attemptBase = 0;
  handovers = 0;
  held = false;
  workerId: string | null = null;
  valueLength: number | null = null;
  follow: string | null = null;
  childRunId: string | null = null;
  deferral: string | null = null;
  orphaned: boolean | null = null;
  versionKey: number | null = null;
  item: string | null = null;
  removedFrom: TaskState | null = null;
  /** Not null while `childRunId` is an earlier attempt's child, which the next one takes up. */
  upgradeChild: boolean | null = null;
  markedBy: string | null = null;
  message: string | null = null;
  checks: number | null = null;
  waitingSince: number | null = null;
  wakeAt: number | null = null;
  label: string | null = null;
  progress: string | null = null;
  rendered: string | null = null;
  error: string | null = null;
  queuedAt: number | null = null;
  startedAt: number | null = null;
  endedAt: number | null = null;

  readonly run: ActiveRun;
  /** Its latest hand-over, from when that is ready until the worker has reported it. */
  job: Job | undefined;
  assignment: Assignment | undefined;
  /** What stops the timers and watches of its present state. */
  onLeave: (() => void)[] | undefined;
  /** When the first of those timers fires. */
  dueAt: number | undefined;
  watch: Watch | undefined;
  /** The limit on the whole wait of a sensor or an approval. */
  timeout: Timer | undefined;
  /** Its return value, if that is short. It means nothing while `valueLength` is null. */
  shortValue: string | undefined;
  /** When it became ready, until it is handed over. Not known for one that was loaded so. */
  readyAt: number | undefined;
  /** The start that its task has been told, which no later report may then correct. */
  shownStart: number | undefined;

  constructor(run: ActiveRun, taskId: string, mapIndex: number) {
    this.run = run;
    this.runId = run.row.id;
    this.taskId = taskId;
    this.mapIndex = mapIndex;
  }

  /** Not for an instance whose task the run's version has dropped. */
  get node(): TaskNode {
    return this.run.version.graph.node(this.taskId) as TaskNode;
  }

  get deferredFor(): Deferral | undefined {
    return this.deferral === null ? undefined : JSON.parse(this.deferral);
  }

  /** Has `stop` called when the instance leaves its present state. */
  untilChanged(stop: () => void): void {
    // An empty array would make room for 17 at its first push.
    if (this.onLeave) this.onLeave.push(stop);
    else this.onLeave = [stop];
  }
}
