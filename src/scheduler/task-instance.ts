import type { TaskState, WorkerMessageOf } from "../../sdk/contract/index.js";
import type { TaskNode } from "../core/graph.js";
import type { Instance } from "../core/run-machine.js";
import type { TaskInstanceRow } from "../store/generated/rows.js";
import type { ActiveRun } from "./active-run.js";
import type { Job, Line, Route } from "./dispatcher.js";
import type { Watch } from "./facts.js";
import type { Claim } from "./gate.js";
import { sendTask } from "./handover.js";
import { routeTask } from "./routing.js";
import { takeResult } from "./task-reports.js";
import type { Timer } from "./timers.js";
import type { Hold, Worker } from "./worker.js";

/** A task instance in memory. It is its own row, so writing it copies nothing. */
export class TaskInstance implements TaskInstanceRow, Instance, Job {
  readonly runId: string;
  readonly taskId: string;
  readonly mapIndex: number;
  state: TaskState = "NONE";
  deferral = null;
  item = null;
  removedFrom = null;
  upgradeChild = null;
  markedBy = null;
  orphaned = null;
  versionKey = null;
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
  hold: Hold | undefined;
  /** These two belong to the present state, and end with it. */
  timer: Timer | undefined;
  watch: Watch | undefined;
  /** The limit on the whole wait of a sensor or an approval. */
  timeout: Timer | undefined;
  /** When it became ready, until it is handed over. Not known for one that was loaded so. */
  readyAt: number | undefined;
  line: Line | undefined;
  heapIndex = -1;
  arrival = 0;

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

  get rank(): number {
    return this.run.rank;
  }

  get dagId(): string {
    return this.run.dag.id;
  }

  route(): Route {
    return routeTask(this.run.engine, this.run, this.node);
  }

  handOver(worker: Worker, claims: Claim[]): void {
    this.run.engine.tasks.handOver(this, worker, claims);
  }

  send(hold: Hold): void {
    sendTask(this.run.engine, this, hold);
  }

  finished(hold: Hold, report: WorkerMessageOf<"finished">): void {
    takeResult(this.run.engine, this, hold, report);
  }
}
