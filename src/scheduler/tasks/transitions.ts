import {
  type AttemptOutcome,
  checkSize,
  clampInstant,
  DagwireError,
  FRAMED_SIZE,
  isJsonObject,
  isReference,
  isSealed,
  type Json,
  LIMITS,
  type Outcome,
  type StoredValue,
  type TaskError,
} from "../../../sdk/contract/index.js";
import { retryDelay } from "../../core/backoff.js";
import { decideFollow, decides } from "../../core/branching.js";
import type { Alerts } from "../alerts/alerts.js";
import type { AssetEvents } from "../catalog/asset-events.js";
import type { Pass } from "../pass/pass.js";
import type { TaskInstance } from "../state/active-run.js";
import { encodeError } from "../state/errors.js";
import type { Deferral } from "../types.js";
import type { ReturnValues } from "../values/return-values.js";
import type { XComs } from "../values/xcoms.js";

export type FailureCause = "final" | "timeout" | "lost";
export type Success = Omit<Extract<Outcome, { status: "success" }>, "status">;

interface Parts {
  pass: Pass;
  xcoms: XComs;
  returnValues: ReturnValues;
  assetEvents: AssetEvents;
  alerts: Alerts;
}

/** The ways in which an attempt begins and ends. */
export class Transitions {
  constructor(private readonly parts: Parts) {}

  /** A sensor's next check, or a hand-over that is offered again, stays in the attempt that is open. */
  openAttempt(instance: TaskInstance, workerId: string | null, versionKey: number): void {
    if (!instance.held) instance.workerId = workerId;
    instance.versionKey = versionKey;
    if (instance.attemptOpen) return;
    if (instance.attempt > instance.attemptBase) this.parts.xcoms.drop(instance, "xCom");
    instance.attempt++;
    instance.attemptOpen = true;
    instance.queuedAt = this.parts.pass.now;
    instance.startedAt = instance.endedAt = instance.error = instance.progress = null;
    if (instance.upgradeChild === null) instance.childRunId = null;
  }

  closeAttempt(instance: TaskInstance, outcome: AttemptOutcome): void {
    if (!instance.attemptOpen) return;
    const {
      runId,
      taskId,
      mapIndex,
      attempt: number,
      versionKey,
      workerId,
      rendered,
      error,
      queuedAt,
      startedAt,
    } = instance;
    const { now: endedAt, work } = this.parts.pass;
    work.insert("attempt", {
      runId,
      taskId,
      mapIndex,
      number,
      outcome,
      versionKey,
      workerId,
      rendered,
      error,
      queuedAt,
      startedAt,
      endedAt,
    });
    instance.attemptOpen = false;
    instance.endedAt = endedAt;
    instance.rendered = null;
  }

  succeed(instance: TaskInstance, success: Success = {}): void {
    const { xcoms, returnValues, alerts } = this.parts;
    try {
      readValue(instance, success);
    } catch (error) {
      // A worker's text can be anything, so a failure to parse it is the task's too.
      if (!(error instanceof DagwireError || error instanceof SyntaxError)) throw error;
      this.fail(instance, { message: error.message });
      return;
    }
    if (success.value !== undefined) returnValues.add(instance, xcoms.setReturnValue(instance, success.value));
    this.closeAttempt(instance, "SUCCESS");
    instance.run.set(instance, "SUCCESS");
    if (instance.node.spec.outlets ?? success.assets) this.#updateAssets(instance, success.assets ?? []);
    alerts.taskEvent(instance, "success");
  }

  skip(instance: TaskInstance, reason: string | undefined): void {
    if (reason) instance.error = encodeError({ name: "SkipTask", message: reason });
    this.closeAttempt(instance, "SKIPPED");
    instance.run.set(instance, "SKIPPED");
  }

  fail(instance: TaskInstance, error: TaskError, cause?: FailureCause, mayRetry = cause !== "final"): void {
    const { spec } = instance.node;
    instance.error = encodeError(error);
    this.closeAttempt(instance, cause === "timeout" ? "TIMED_OUT" : cause === "lost" ? "LOST" : "FAILED");
    const tries = instance.attempt - instance.attemptBase;
    const retry = mayRetry && tries <= (spec.retries ?? 0);
    if (retry) this.sleep(instance, "UP_FOR_RETRY", retryDelay(spec, tries));
    else instance.run.set(instance, "FAILED");
    if (!retry && !spec.teardown && instance.run.version.manifest.failFast) instance.run.failedFirst ??= spec.id;
    this.parts.alerts.taskEvent(instance, retry ? "retry" : "failure");
  }

  /** Waits without a slot until the next try or check. */
  sleep(instance: TaskInstance, state: "UP_FOR_RETRY" | "UP_FOR_RESCHEDULE", delayMs: number): void {
    instance.wakeAt = clampInstant(this.parts.pass.now + delayMs);
    instance.run.set(instance, state);
    this.resumeAt(instance, instance.wakeAt);
  }

  /** Waits without a slot for something else, in the same attempt. */
  defer(instance: TaskInstance, deferral?: Deferral): void {
    instance.deferral = deferral ? JSON.stringify(deferral) : null;
    instance.run.set(instance, "DEFERRED");
  }

  resumeAt(instance: TaskInstance, at: number): void {
    this.at(instance, at, () => instance.run.machine?.resume(instance));
  }

  /** A timer that ends with the instance's present state. */
  at(instance: TaskInstance, at: number, fire: () => void): void {
    if (instance.run.inert) return;
    instance.dueAt = Math.min(instance.dueAt ?? at, at);
    const { timers } = this.parts.pass;
    const timer = timers.add(at, fire, instance.run.owner);
    instance.untilChanged(() => timers.cancel(timer));
  }

  /** Gives a cleared instance a fresh start. Its attempts stay. */
  reset(instance: TaskInstance): void {
    if (instance.attempt > instance.attemptBase) {
      this.parts.xcoms.drop(instance, "xCom");
      // The checkpoint says where remote work is, and goes once that has.
      if (!instance.orphaned && !instance.held) this.parts.xcoms.drop(instance, "checkpoint");
    }
    const blank = {
      valueLength: null,
      follow: null,
      childRunId: instance.upgradeChild === null ? null : instance.childRunId,
      checks: null,
      waitingSince: null,
      markedBy: null,
    };
    const unshown = { label: null, progress: null, error: null, queuedAt: null, startedAt: null, endedAt: null };
    Object.assign(instance, blank, unshown, { attemptBase: instance.attempt });
  }

  #updateAssets({ node, run, runId, taskId }: TaskInstance, reported: NonNullable<Success["assets"]>): void {
    const silent = (node.spec.outlets ?? []).filter((outlet) => !reported.some(({ asset }) => asset === outlet));
    const { dagKey, intervalStart, intervalEnd } = run.row;
    const producer = { dagKey, runId, taskId, intervalStart, intervalEnd };
    for (const asset of silent) this.parts.assetEvents.record(asset, null, producer);
    for (const { asset, extra = null } of reported) this.parts.assetEvents.record(asset, extra, producer);
  }
}

/** Notes what the value means for other tasks, or throws if it is of no use to them. */
function readValue(instance: TaskInstance, { value, length, choice, skip }: Success): void {
  const { node, run } = instance;
  const {
    spec: { id },
    axes: expand,
  } = node;
  if (value !== undefined) checkSize(value, "The return value", LIMITS.xcomSize);
  const listsItems = node.mappedOver && !expand;
  // The worker has told what matters of a value that it uploaded, which is never an empty one.
  const text = value !== undefined && isReference(value) ? (choice ?? "true") : value;
  // A later version may map over the value, so a small one is measured anyway.
  const measured = listsItems || (text !== undefined && text.length < FRAMED_SIZE && /^[[{]/.test(text) && !expand);
  const parsed: Json = (decides(node) || measured) && text !== undefined ? JSON.parse(text) : null;
  const count =
    length ?? (Array.isArray(parsed) ? parsed.length : isJsonObject(parsed) ? Object.keys(parsed).length : -1);
  if (listsItems && count < 0) {
    const got = value === undefined ? "nothing" : isReference(value) ? "another kind of value" : value.slice(0, 100);
    throw new DagwireError(
      "INVALID_VALUE",
      `Other tasks are mapped over "${id}", so it must return an array or an object. It returned ${got}.`,
    );
  }
  const follow =
    skip ?? (decides(node) ? withoutSecrets(value, () => decideFollow(run.version.graph, node, parsed)) : null);
  instance.follow = follow && JSON.stringify(follow);
  instance.valueLength = value === undefined ? null : count;
}

/** A branch's error quotes what it returned. */
function withoutSecrets<Result>(value: StoredValue | undefined, decide: () => Result): Result {
  try {
    return decide();
  } catch (error) {
    if (value === undefined || !isSealed(value)) throw error;
    throw new DagwireError("INVALID_VALUE", "The branch returned a secret, which is no task or group of this DAG.");
  }
}
