import {
  type AlertSpec,
  isFinalTaskState,
  type JsonText,
  type RunInfo,
  type WorkerMessageOf,
} from "../../sdk/contract/index.js";
import type { AlertRow } from "../store/generated/rows.js";
import { type ActiveRun, runInfo } from "./active-run.js";
import type { DagState } from "./dag-state.js";
import type { Job, Line, Route } from "./dispatcher.js";
import type { Engine } from "./engine.js";
import { bodyKind, fleetFor, urgentRoute } from "./routing.js";
import type { TaskInstance } from "./task-instance.js";
import { encodeError } from "./tasks.js";
import type { Timer } from "./timers.js";
import type { Version } from "./version.js";
import type { Hold, Worker } from "./worker.js";

const MOST_TRIES = 15;
const FIRST_DELAY_MS = 1_000;
const LONGEST_DELAY_MS = 3_600_000;
const DELIVERY_TIMEOUT_MS = 300_000;
/** How long an alert waits for a worker that can deliver it. */
const PATIENCE_MS = 86_400_000;

function alertsOf({ graph, manifest }: Version, taskId: string | null): AlertSpec[] {
  return (taskId === null ? manifest.alerts : graph.node(taskId)?.spec.alerts) ?? [];
}

/** An outbox row on its way to a worker. */
export class Delivery implements Job {
  readonly rank = 0;
  heapIndex = -1;
  arrival = 0;
  line: Line | undefined;
  timer: Timer | undefined;
  hold: Hold | undefined;
  readonly #engine: Engine;
  readonly #dag: DagState;
  readonly #version: Version;
  readonly #run: RunInfo;
  readonly row: AlertRow;

  constructor(engine: Engine, version: Version, run: RunInfo, row: AlertRow) {
    this.#engine = engine;
    this.#dag = engine.catalog.byKey(row.dagKey);
    this.#version = version;
    this.#run = run;
    this.row = row;
  }

  get dagId(): string {
    return this.#dag.id;
  }

  get runId(): string {
    return this.row.runId;
  }

  get #spec(): AlertSpec {
    return alertsOf(this.#version, this.row.taskId)[this.row.position] as AlertSpec;
  }

  wait(): void {
    const { timers, dispatcher, now } = this.#engine;
    const due = this.row.nextTryAt ?? now;
    const offer = (): void => {
      dispatcher.add(this);
      this.timer = timers.add(Math.max(due + PATIENCE_MS, this.#engine.now + 60_000), () => {
        this.row.error = encodeError({ message: "No worker that could deliver the alert was connected for a day." });
        this.#end("FAILED");
      });
    };
    if (due <= now) offer();
    else this.timer = timers.add(due, offer);
  }

  route(): Route {
    const { on, body } = this.#spec;
    const fits = (current: Version): boolean => {
      const successor = alertsOf(current, this.row.taskId)[this.row.position];
      return successor?.on === on && bodyKind(successor.body) === bodyKind(body);
    };
    return urgentRoute(fleetFor(this.#engine, { dag: this.#dag, version: this.#version, body, fits }));
  }

  handOver(worker: Worker): void {
    this.#engine.timers.cancel(this.timer);
    this.hold = this.#engine.workers.handOver(this, worker, `alert:${this.#engine.newId()}`, []);
  }

  send(hold: Hold): void {
    const { taskId, mapIndex, attempt, position, cause } = this.row;
    const { on, body } = this.#spec;
    const operator = body === "function" ? undefined : body;
    const alert = { on, index: position, error: cause === null ? undefined : JSON.parse(cause) };
    const handover = {
      ticket: hold.ticket,
      taskId: taskId ?? "",
      mapIndex,
      attempt,
      operator,
      alert,
      timeoutMs: DELIVERY_TIMEOUT_MS,
    };
    this.#engine.workers.markSent(hold);
    hold.worker.start(this.#run, handover, 0);
  }

  finished(hold: Hold, { outcome }: WorkerMessageOf<"finished">): void {
    const { row } = this;
    this.hold = undefined;
    if (hold.aborted) return;
    if (outcome.status !== "disowned") row.tries++;
    if (outcome.status === "trigger") {
      row.error = encodeError({ message: "An alert cannot trigger a DAG." });
      this.#end("FAILED");
    } else if (outcome.status !== "failed" && outcome.status !== "disowned") this.#end("DELIVERED");
    else {
      if (outcome.status === "failed") row.error = encodeError(outcome.error);
      row.nextTryAt = this.#engine.now + Math.min(LONGEST_DELAY_MS, FIRST_DELAY_MS * 2 ** Math.max(0, row.tries - 1));
      this.#engine.changes.batch.put("alert", row);
      if (row.tries < MOST_TRIES) this.wait();
      else this.#end("FAILED");
    }
  }

  #end(state: "DELIVERED" | "FAILED"): void {
    Object.assign(this.row, { state, nextTryAt: null, endedAt: this.#engine.now });
    this.#engine.changes.batch.put("alert", this.row);
    this.#engine.alerts.drop(this);
  }
}

/** The outbox. An alert commits with its transition, is delivered at least once, and never changes a run. */
export class Alerts {
  readonly #engine: Engine;
  readonly #pending = new Set<Delivery>();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  get pendingCount(): number {
    return this.#pending.size;
  }

  /** Reads what the stored alerts need, and gives the function that takes them up. */
  async prepare(rows: AlertRow[]): Promise<() => void> {
    const { catalog, reads } = this.#engine;
    const versions = await catalog.versions(rows.map(({ versionKey }) => versionKey));
    const runs = new Map((await reads.runs([...new Set(rows.map(({ runId }) => runId))])).map((run) => [run.id, run]));
    return () => {
      for (const row of rows) {
        const [version, run] = [versions.get(row.versionKey), runs.get(row.runId)];
        if (version && run) this.#deliver(version, runInfo(version.manifest.id, run, version), row);
      }
    };
  }

  taskEvent(instance: TaskInstance, on: "success" | "retry" | "failure"): void {
    const { run, taskId, mapIndex, attempt, error } = instance;
    if (instance.node.spec.alerts) this.#raise(run, on, { taskId, mapIndex, attempt }, error);
    if (on !== "retry" || !run.version.manifest.alerts) return;
    const cause = JSON.parse(error ?? "{}");
    this.#raise(
      run,
      on,
      { taskId: null, mapIndex, attempt },
      encodeError({ ...cause, message: `Task ${taskId}: ${cause.message}` }),
    );
  }

  runEvent(run: ActiveRun, on: "success" | "failure" | "deadline"): void {
    const { machine, version } = run;
    if (version.manifest.alerts)
      this.#raise(run, on, { taskId: null, mapIndex: -1, attempt: 0 }, on === "failure" ? failureOf(run) : null);
    if (on !== "deadline") return;
    for (const node of version.graph.nodes.filter(({ spec }) => spec.alerts)) {
      const late = machine
        ? machine.at(node).instances.find(({ state }) => !isFinalTaskState(state))
        : { mapIndex: -1, attempt: 0 };
      if (late) this.#raise(run, on, { taskId: node.spec.id, mapIndex: late.mapIndex, attempt: late.attempt }, null);
    }
  }

  /** The run is being deleted, and its alerts with it. */
  forget(runId: string): void {
    for (const delivery of this.#pending) {
      if (delivery.row.runId !== runId) continue;
      if (delivery.hold) this.#engine.workers.abort(delivery.hold);
      this.#engine.changes.batch.withdraw("alert", delivery.row);
      this.drop(delivery);
    }
  }

  drop(delivery: Delivery): void {
    this.#pending.delete(delivery);
    this.#engine.timers.cancel(delivery.timer);
    this.#engine.dispatcher.remove(delivery);
  }

  #raise(
    run: ActiveRun,
    event: AlertSpec["on"],
    subject: Pick<AlertRow, "taskId" | "mapIndex" | "attempt">,
    cause: JsonText | null,
  ): void {
    const { now, changes } = this.#engine;
    const { id: runId, dagKey, versionKey } = run.row;
    for (const [position, { on }] of alertsOf(run.version, subject.taskId).entries()) {
      if (on !== event) continue;
      const progress = {
        state: "PENDING" as const,
        tries: 0,
        nextTryAt: now,
        error: null,
        createdAt: now,
        endedAt: null,
      };
      const row = {
        id: this.#engine.newId(),
        dagKey,
        versionKey,
        runId,
        ...subject,
        event,
        position,
        cause,
        ...progress,
      };
      changes.batch.insert("alert", row);
      this.#deliver(run.version, run.info, row);
    }
  }

  #deliver(version: Version, run: RunInfo, row: AlertRow): void {
    const delivery = new Delivery(this.#engine, version, run, row);
    this.#pending.add(delivery);
    delivery.wait();
  }
}

function failureOf({ row, machine }: ActiveRun): JsonText {
  const failed = machine?.tasks.filter(({ own }) => own.failed > 0).map(({ node }) => node.spec.id) ?? [];
  const message = failed.length > 0 ? `These tasks failed: ${failed.slice(0, 20).join(", ")}.` : "The run failed.";
  return encodeError({ message: row.error === null ? message : JSON.parse(row.error) });
}
