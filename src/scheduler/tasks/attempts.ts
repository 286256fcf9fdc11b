import {
  type Body,
  clampInstant,
  LIMITS,
  type Outcome,
  type Progress,
  type WorkerMessageOf,
} from "../../../sdk/contract/index.js";
import { checkDelay } from "../../core/backoff.js";
import { outOfScope } from "../catalog/manifest-check.js";
import type { Dispatcher, Route } from "../dispatch/dispatcher.js";
import { reclaim } from "../dispatch/limit.js";
import { needOfTask, type Routing, urgentRoute } from "../dispatch/routing.js";
import type { TaskLimits } from "../dispatch/task-limits.js";
import type { Assignment, Worker } from "../dispatch/worker.js";
import type { Workers } from "../dispatch/workers.js";
import type { Pass } from "../pass/pass.js";
import type { TaskInstance } from "../state/active-run.js";
import type { Events } from "../state/events.js";
import type { RunTable } from "../state/run-table.js";
import type { XComs } from "../values/xcoms.js";
import { assignmentIdOf, type HandOvers, type Purpose, TaskJob } from "./hand-overs.js";
import { type Orphans, worksRemotely } from "./orphans.js";
import type { Transitions } from "./transitions.js";
import type { WaitTimeouts } from "./wait-timeouts.js";

/** Spaces out the offers of a task that workers keep handing back. */
const OFFER_AGAIN_MS = 100;

type Report = WorkerMessageOf<"finished">;

interface Parts {
  pass: Pass;
  dispatcher: Dispatcher;
  workers: Workers;
  routing: Routing;
  limits: TaskLimits;
  runs: RunTable;
  events: Events;
  xcoms: XComs;
  transitions: Transitions;
  handOvers: HandOvers;
  orphans: Orphans;
  waitTimeouts: WaitTimeouts;
}

const isLost = (outcome: Outcome): boolean => outcome.status === "failed" && outcome.cause === "lost";

/** The tasks that workers execute: from their offer to the dispatcher, to what the worker says of them. */
export class Attempts {
  readonly #execute: Purpose = {
    route: ({ run, node }) => this.parts.routing.routeTask(run, node),
    start: (job, worker, route) => this.#start(job, worker, route),
    finished: (instance, assignment, report) => this.#finished(instance, assignment, report),
  };
  readonly #watch: Purpose = {
    ...this.#execute,
    flag: "watch",
    route: ({ run, node }) => urgentRoute(this.parts.routing.groupFor(needOfTask(run, node)), true),
  };

  constructor(private readonly parts: Parts) {}

  /** Offers a scheduled instance, or the watch of a deferred one, unless its last hand-over has yet to stop. */
  offer(instance: TaskInstance): void {
    const { state, run } = instance;
    const purpose = state === "SCHEDULED" ? this.#execute : instance.deferredFor?.kind === "watch" && this.#watch;
    if (!purpose || instance.job || run.state !== "RUNNING" || run.inert || this.parts.orphans.has(instance)) return;
    instance.job = new TaskJob(instance, purpose);
    this.parts.dispatcher.add(instance.job);
  }

  /** Takes back an offer that no worker has been given. */
  withdraw(instance: TaskInstance): void {
    if (!instance.job || instance.assignment) return;
    this.parts.dispatcher.remove(instance.job);
    instance.job = undefined;
  }

  /** Takes up a stored hand-over, whose worker may yet come back. */
  restore(instance: TaskInstance): void {
    const { workerId, state, run, node } = instance;
    const { limits, workers } = this.parts;
    if (!instance.held || workerId === null) return;
    const watching = instance.deferredFor?.kind === "watch";
    const claims = node && !watching ? limits.claimsOf(run, node.spec).claims : [];
    reclaim(claims);
    instance.job = new TaskJob(instance, watching ? this.#watch : this.#execute);
    instance.assignment = workers.assign(instance.job, workers.expect(workerId), assignmentIdOf(instance), claims);
    instance.assignment.aborted = state !== "QUEUED" && state !== "RUNNING" && !watching;
    run.held++;
  }

  /** For a run that cannot be loaded: has a stored hand-over stopped, and keeps its slots taken until it has. */
  abandon(instance: TaskInstance): void {
    const { limits, workers } = this.parts;
    const { runId, workerId, state, run, node } = instance;
    if (workerId === null) return;
    const slotless = state === "DEFERRED";
    // A rate counts only starts, and its key would be read from params that may be spoilt.
    const claims = node && !slotless ? limits.claimsOf(run, { ...node.spec, rateLimit: undefined }).claims : [];
    reclaim(claims);
    const job = { owner: undefined, dagId: run.dag.id, runId, task: instance, slotless, finished() {} };
    workers.assign(job, workers.expect(workerId), assignmentIdOf(instance), claims).aborted = true;
  }

  /** Undoes `abandon`, so that the next attempt waits for one that has yet to stop. */
  takeBack(instance: TaskInstance): void {
    const { pass, workers } = this.parts;
    if (instance.assignment || instance.workerId === null) return;
    const stopping = workers.get(instance.workerId)?.assignments.get(assignmentIdOf(instance));
    if (!stopping && !instance.held) return;
    if (stopping) workers.conclude(stopping, { status: "disowned" });
    pass.work.put("taskInstance", Object.assign(instance, { held: stopping !== undefined }));
    this.restore(instance);
  }

  started(
    instance: TaskInstance,
    { elapsedMs, label, rendered }: Pick<Report, "elapsedMs" | "label" | "rendered">,
  ): void {
    const { now, work } = this.parts.pass;
    // A report can be late, never early, so the earliest start that any of them implies is the truest.
    const implied = Math.max(instance.queuedAt ?? 0, Math.round(now - elapsedMs));
    if (instance.startedAt !== instance.shownStart) instance.startedAt = Math.min(instance.startedAt ?? now, implied);
    if (label !== undefined) instance.label = JSON.stringify(label.slice(0, LIMITS.keyLength));
    if (rendered !== undefined && rendered.length <= LIMITS.paramsSize) instance.rendered = rendered;
    if (instance.state === "QUEUED") instance.run.set(instance, "RUNNING");
    else if (label !== undefined || rendered !== undefined) work.put("taskInstance", instance);
  }

  progressed(instance: TaskInstance, progress: Progress): void {
    this.started(instance, { elapsedMs: 0 });
    instance.progress = JSON.stringify(progress);
    this.parts.pass.work.put("taskInstance", instance);
    this.parts.events.taskEvent(instance, progress);
  }

  #start(job: TaskJob, worker: Worker, route: Route): void {
    const { pass, events, routing, transitions, handOvers, waitTimeouts } = this.parts;
    const instance = job.task;
    const { run, readyAt, node } = instance;
    if (readyAt !== undefined) events.delaysMs.push(pass.now - readyAt);
    instance.readyAt = undefined;
    transitions.openAttempt(instance, worker.id, routing.versionOn(worker, run, node.spec.body as Body).row.key);
    instance.held = true;
    run.held++;
    instance.assignment = handOvers.give(job, worker, route.claims);
    if (!job.slotless) run.set(instance, "QUEUED");
    if (node.spec.role?.kind === "sensor") waitTimeouts.start(instance);
  }

  #finished(instance: TaskInstance, assignment: Assignment, report: Report): void {
    const { pass, runs, xcoms, orphans } = this.parts;
    const { outcome } = report;
    const { run } = instance;
    instance.job = instance.assignment = undefined;
    instance.held = false;
    run.held--;
    if (run.machine?.released(instance)) runs.touched.add(run);
    // An attempt that failed may not have reached its service to stop the work there.
    const mayRunOn = outcome.status === "failed" && worksRemotely(instance);
    if (mayRunOn) instance.orphaned = true;
    pass.work.put("taskInstance", instance);
    if (assignment.aborted) {
      if (instance.attempt === instance.attemptBase && !instance.orphaned) xcoms.drop(instance, "checkpoint");
      orphans.review(instance);
      runs.save(run);
      runs.touched.add(run);
      this.offer(instance);
    } else if (outcome.status === "disowned" || isLost(outcome)) this.#interrupted(instance, outcome);
    else {
      if (!mayRunOn) instance.orphaned = null;
      this.started(instance, report);
      this.#conclude(instance, outcome, assignment.worker);
    }
  }

  /** The hand-over ended through no doing of the task's. */
  #interrupted(instance: TaskInstance, outcome: Outcome): void {
    const { pass, transitions } = this.parts;
    const { state, run } = instance;
    if (state === "DEFERRED") transitions.at(instance, pass.now + OFFER_AGAIN_MS, () => this.offer(instance));
    // A check is no attempt, so losing one costs no retry.
    else if (outcome.status === "failed" && instance.node.spec.role?.kind === "sensor")
      transitions.sleep(instance, "UP_FOR_RESCHEDULE", 0);
    else if (outcome.status === "failed") transitions.fail(instance, outcome.error, "lost");
    else if (state === "RUNNING") {
      transitions.fail(
        instance,
        { name: "WorkerLost", message: "The worker started the task and then lost track of it." },
        "lost",
      );
    } else {
      run.set(instance, "SCHEDULED");
      transitions.resumeAt(instance, pass.now + OFFER_AGAIN_MS);
    }
  }

  #conclude(instance: TaskInstance, outcome: Outcome, worker: Worker): void {
    const { xcoms, transitions } = this.parts;
    const { role } = instance.node.spec;
    switch (outcome.status) {
      case "success":
        transitions.succeed(instance, outcome);
        break;
      case "skipped":
        transitions.skip(instance, outcome.reason);
        break;
      case "failed":
        if (role?.kind === "sensor" && role.softFail && outcome.cause === "final")
          transitions.skip(instance, outcome.error.message);
        else transitions.fail(instance, outcome.error, outcome.cause);
        break;
      case "waiting":
      case "deferred":
        this.#suspend(instance, outcome);
        break;
      case "trigger": {
        const { dagId, params, wait, logicalDate } = outcome;
        if (!worker.mayRun(dagId)) transitions.fail(instance, { message: outOfScope(dagId).message }, "final");
        else
          transitions.defer(instance, {
            kind: "child",
            dagId,
            params: xcoms.keep(instance.runId, params),
            wait,
            logicalDate,
          });
        break;
      }
      default:
        transitions.fail(instance, { message: `The worker answered "${outcome.status}", which ends no task.` });
    }
  }

  /** The attempt goes on later, and holds no slot until then. */
  #suspend(instance: TaskInstance, outcome: Extract<Outcome, { status: "waiting" | "deferred" }>): void {
    const { pass, transitions } = this.parts;
    const { role } = instance.node.spec;
    instance.checks = (instance.checks ?? 0) + 1;
    if (outcome.status === "waiting") {
      const delayMs = outcome.delayMs ?? (role?.kind === "sensor" ? checkDelay(role, instance.checks) : undefined);
      if (delayMs === undefined)
        transitions.fail(instance, { message: "The task answered as a sensor does, but it is not one." });
      else if (delayMs === 0) instance.run.machine?.resume(instance);
      else transitions.sleep(instance, "UP_FOR_RESCHEDULE", delayMs);
    } else if (instance.state === "DEFERRED") this.offer(instance);
    else if (!outcome.question) transitions.defer(instance, { kind: "watch" });
    else {
      const { timeoutMs, ...question } = outcome.question;
      const until = timeoutMs === undefined ? undefined : clampInstant(pass.now + timeoutMs);
      transitions.defer(instance, { kind: "question", ...question, until });
    }
  }
}
