import {
  type AttemptOutcome,
  DagwireError,
  formatTicket,
  isFinalTaskState,
  isJsonObject,
  type Json,
  type JsonText,
  LIMITS,
  type TaskError,
  type TaskState,
} from "../../sdk/contract/index.js";
import { retryDelay } from "../core/backoff.js";
import { decideFollow, decides } from "../core/branching.js";
import type { Engine } from "./engine.js";
import type { Claim } from "./gate.js";
import type { TaskInstance } from "./task-instance.js";
import type { Worker } from "./worker.js";

export type FailureCause = "final" | "timeout" | "lost";

const HAPPY_PATH: ReadonlySet<TaskState> = new Set(["NONE", "SCHEDULED", "QUEUED", "RUNNING", "SUCCESS"]);

export function encodeError({ message, name, stack }: TaskError): JsonText {
  const cut = (text: string | undefined): string | undefined => text?.slice(0, LIMITS.errorSize);
  return JSON.stringify({ message: cut(message), name: cut(name), stack: cut(stack) });
}

/** The life of a task instance: its attempts, its retries, and all that a transition sets off. */
export class Tasks {
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** Follows every transition, whoever made it, so that no path can leave a timer or a process behind. */
  changed(instance: TaskInstance, from: TaskState): void {
    const { changes, facts, runs, workers, waits, now } = this.#engine;
    const { state, run } = instance;
    instance.rareState = HAPPY_PATH.has(state) ? null : state;
    run.busy += this.#busy(instance, state) - this.#busy(instance, from);
    this.#leaveState(instance);
    if (state !== "UP_FOR_RETRY" && state !== "UP_FOR_RESCHEDULE" && state !== "DEFERRED") instance.wakeAt = null;

    if (state === "NONE" || isFinalTaskState(state)) {
      if (instance.hold) workers.abort(instance.hold);
      if (instance.attemptOpen) this.#closeAttempt(instance, "CANCELLED");
      if (from === "DEFERRED") waits.abandon(instance);
      this.#cancelTimeout(instance);
      if (state === "NONE") {
        if (isFinalTaskState(from)) this.reset(instance);
      } else if (!isFinalTaskState(from)) instance.endedAt = now;
      if (run.items && instance.node?.mappedOver) run.items.delete(instance.node);
    }
    changes.batch.put("taskInstance", instance);
    changes.taskEvent(instance);
    facts.taskChanged(instance);
    runs.touch(run);
  }

  /** Nothing in its run holds the instance back any longer. */
  ready(instance: TaskInstance): void {
    const { body, role } = instance.node.spec;
    if (body) {
      instance.readyAt = this.#engine.now;
      instance.run.set(instance, "SCHEDULED");
      this.offer(instance);
      return;
    }
    this.#openAttempt(instance, null);
    instance.startedAt = this.#engine.now;
    if (role) this.#engine.waits.begin(instance);
    else this.succeed(instance, undefined);
  }

  /** Puts a scheduled instance in line, unless its last hand-over has yet to stop. */
  offer(instance: TaskInstance): void {
    if (instance.state === "SCHEDULED" && !instance.hold && !instance.line) this.#engine.dispatcher.add(instance);
  }

  handOver(instance: TaskInstance, worker: Worker, claims: Claim[]): void {
    const { runId, taskId, mapIndex, run, readyAt } = instance;
    if (readyAt !== undefined) this.#engine.changes.delaysMs.push(this.#engine.now - readyAt);
    instance.readyAt = undefined;
    this.#openAttempt(instance, worker.id);
    instance.held = true;
    run.held++;
    run.set(instance, "QUEUED");
    const ticket = formatTicket(runId, taskId, mapIndex, ++instance.handovers);
    instance.hold = this.#engine.workers.handOver(instance, worker, ticket, claims);
    if (instance.node.spec.role?.kind === "sensor") this.#engine.waits.startClock(instance);
  }

  /** Takes up a stored instance where it was. */
  restore(instance: TaskInstance): void {
    const { runId, taskId, mapIndex, handovers, workerId, run, node } = instance;
    const { limits, workers } = this.#engine;
    if (instance.held && workerId !== null) {
      const claims = node ? limits.claimsOf(run, node.spec).claims : [];
      for (const { gate, amount, lapse } of claims) if (!lapse) gate.used += amount;
      const ticket = formatTicket(runId, taskId, mapIndex, handovers);
      instance.hold = workers.hold(instance, workers.expect(workerId), ticket, claims);
      instance.hold.aborted = instance.state !== "QUEUED" && instance.state !== "RUNNING";
      run.held++;
    }
    this.arm(instance);
  }

  /** Sets up what the instance's state waits for. */
  arm(instance: TaskInstance): void {
    const { state, run } = instance;
    run.busy += this.#busy(instance, state);
    if (state === "NONE" || isFinalTaskState(state)) return;
    if (instance.waitingSince !== null) this.#engine.waits.startClock(instance);
    if (state === "SCHEDULED") {
      if (instance.node.spec.body) this.offer(instance);
      else run.set(instance, "NONE");
    } else if (state === "DEFERRED") this.#engine.waits.arm(instance);
    else if (instance.wakeAt !== null) this.#wake(instance, instance.wakeAt);
  }

  /** Undoes `arm`, for a run that is about to change version. */
  disarm(instance: TaskInstance): void {
    this.#leaveState(instance);
    this.#cancelTimeout(instance);
  }

  /** Gives a cleared instance a fresh start. Its attempts stay. */
  reset(instance: TaskInstance): void {
    if (instance.attempt > instance.attemptBase) {
      this.#engine.values.dropXcoms(instance);
      this.#engine.values.dropCheckpoint(instance);
    }
    const blank = { valueLength: null, follow: null, childRunId: null, checks: null, waitingSince: null };
    const unshown = { label: null, progress: null, error: null, queuedAt: null, startedAt: null, endedAt: null };
    Object.assign(instance, blank, unshown, { attemptBase: instance.attempt });
  }

  succeed(instance: TaskInstance, value: JsonText | undefined): void {
    const { values, alerts, schedules } = this.#engine;
    try {
      this.#readValue(instance, value);
    } catch (error) {
      // A worker's text can be anything, so a failure to parse it is the task's too.
      if (!(error instanceof DagwireError || error instanceof SyntaxError)) throw error;
      this.fail(instance, { message: error.message });
      return;
    }
    if (value !== undefined) values.keepReturnValue(instance, value);
    this.#closeAttempt(instance, "SUCCESS");
    instance.run.set(instance, "SUCCESS");
    const { outlets } = instance.node.spec;
    if (outlets) for (const asset of outlets) schedules.recordAssetEvent(asset, null, instance);
    alerts.taskEvent(instance, "success");
  }

  skip(instance: TaskInstance, reason: string | undefined): void {
    if (reason) instance.error = encodeError({ name: "SkipTask", message: reason });
    this.#closeAttempt(instance, "SKIPPED");
    instance.run.set(instance, "SKIPPED");
  }

  fail(instance: TaskInstance, error: TaskError, cause?: FailureCause, mayRetry = cause !== "final"): void {
    const { spec } = instance.node;
    instance.error = encodeError(error);
    this.#closeAttempt(instance, cause === "timeout" ? "TIMED_OUT" : cause === "lost" ? "LOST" : "FAILED");
    const tries = instance.attempt - instance.attemptBase;
    const retry = mayRetry && tries <= (spec.retries ?? 0);
    if (retry) this.sleep(instance, "UP_FOR_RETRY", retryDelay(spec, tries));
    else instance.run.set(instance, "FAILED");
    this.#engine.alerts.taskEvent(instance, retry ? "retry" : "failure");
  }

  /** Waits without a slot until the next try or check. */
  sleep(instance: TaskInstance, state: "UP_FOR_RETRY" | "UP_FOR_RESCHEDULE", delayMs: number): void {
    instance.wakeAt = Math.ceil(this.#engine.now + delayMs);
    instance.run.set(instance, state);
    this.#wake(instance, instance.wakeAt);
  }

  #wake(instance: TaskInstance, at: number): void {
    instance.timer = this.#engine.timers.add(at, () => instance.run.machine?.resume(instance));
  }

  /** Notes what the value means for other tasks, or throws if it is of no use to them. */
  #readValue(instance: TaskInstance, text: JsonText | undefined): void {
    const { node, run } = instance;
    const { id, expand } = node.spec;
    if (text !== undefined && text.length > LIMITS.xcomSize) {
      throw new DagwireError("LIMIT_EXCEEDED", `The return value is larger than ${LIMITS.xcomSize} characters.`);
    }
    const listsItems = node.mappedOver && !expand;
    // A later version may map over the value, so a small one is measured anyway.
    const measured = listsItems || (text !== undefined && text.length < 65_536 && /^[[{]/.test(text) && !expand);
    const value: Json = (decides(node) || measured) && text !== undefined ? JSON.parse(text) : null;
    const length = Array.isArray(value) ? value.length : isJsonObject(value) ? Object.keys(value).length : -1;
    if (listsItems && length < 0) {
      const got = text === undefined ? "nothing" : text.slice(0, 100);
      throw new DagwireError(
        "INVALID_VALUE",
        `Other tasks are mapped over "${id}", so it must return an array or an object. It returned ${got}.`,
      );
    }
    const follow = decides(node) ? decideFollow(run.version.graph, node, value) : null;
    instance.follow = follow && JSON.stringify(follow);
    instance.valueLength = text === undefined ? null : length;
  }

  /** A sensor's next check, or a hand-over that is offered again, stays in the attempt that is open. */
  #openAttempt(instance: TaskInstance, workerId: string | null): void {
    if (!instance.held) instance.workerId = workerId;
    if (instance.attemptOpen) return;
    if (instance.attempt > instance.attemptBase) this.#engine.values.dropXcoms(instance);
    instance.attempt++;
    instance.attemptOpen = true;
    instance.queuedAt = this.#engine.now;
    instance.startedAt = instance.endedAt = instance.error = instance.progress = instance.childRunId = null;
  }

  #closeAttempt(instance: TaskInstance, outcome: AttemptOutcome): void {
    if (!instance.attemptOpen) return;
    const { runId, taskId, mapIndex, attempt: number, workerId, rendered, error, queuedAt, startedAt } = instance;
    const endedAt = this.#engine.now;
    const row = {
      runId,
      taskId,
      mapIndex,
      number,
      outcome,
      workerId,
      rendered,
      error,
      queuedAt,
      startedAt,
      endedAt,
      versionKey: null,
    };
    this.#engine.changes.batch.insert("attempt", row);
    instance.attemptOpen = false;
    instance.endedAt = endedAt;
    instance.rendered = null;
  }

  #leaveState(instance: TaskInstance): void {
    if (instance.line) this.#engine.dispatcher.remove(instance);
    if (instance.timer) this.#engine.timers.cancel(instance.timer);
    if (instance.watch) this.#engine.facts.cancel(instance.watch);
    instance.timer = instance.watch = undefined;
  }

  #cancelTimeout(instance: TaskInstance): void {
    this.#engine.timers.cancel(instance.timeout);
    instance.timeout = undefined;
  }

  #busy(instance: TaskInstance, state: TaskState): number {
    if (state !== "DEFERRED") return state === "NONE" || isFinalTaskState(state) ? 0 : 1;
    const role = instance.node?.spec.role;
    return role?.kind === "externalTask" && role.dagId === instance.dagId ? 0 : 1;
  }
}
