import { isFinalTaskState, type TaskState } from "../../../sdk/contract/index.js";
import { checkDelay } from "../../core/backoff.js";
import type { Graph } from "../../core/graph.js";
import { type RunHooks, RunMachine } from "../../core/run-machine.js";
import type { Workers } from "../dispatch/workers.js";
import { JUMP_MS } from "../pass/guarded-clock.js";
import type { Pass } from "../pass/pass.js";
import { topics, type Watches } from "../pass/watches.js";
import { type ActiveRun, TaskInstance } from "../state/active-run.js";
import { encodeError } from "../state/errors.js";
import type { Events } from "../state/events.js";
import type { RunTable } from "../state/run-table.js";
import type { Items } from "../values/items.js";
import type { ReturnValues } from "../values/return-values.js";
import type { Attempts } from "./attempts.js";
import type { ChildWaits } from "./child-waits.js";
import type { Orphans } from "./orphans.js";
import type { Past } from "./past.js";
import type { Receives } from "./receives.js";
import type { Remapping } from "./remapping.js";
import type { Transitions } from "./transitions.js";
import type { WaitTimeouts } from "./wait-timeouts.js";
import type { Waits } from "./waits.js";

const HAPPY_PATH: ReadonlySet<TaskState> = new Set(["NONE", "SCHEDULED", "QUEUED", "RUNNING", "SUCCESS"]);

interface Parts {
  pass: Pass;
  watches: Watches;
  workers: Workers;
  runs: RunTable;
  events: Events;
  returnValues: ReturnValues;
  items: Items;
  transitions: Transitions;
  attempts: Attempts;
  orphans: Orphans;
  waitTimeouts: WaitTimeouts;
  waits: Waits;
  childWaits: ChildWaits;
  past: Past;
  receives: Receives;
  remapping: Remapping;
}

/** Connects runs' state machines to the rest: all that a task's transition sets off or stops. */
export class TaskLifecycle {
  constructor(private readonly parts: Parts) {}

  /** Applies the run's version to these instances. `previous` is the graph that they had, if it was another. */
  build(run: ActiveRun, instances: TaskInstance[], previous?: Graph): RunMachine<TaskInstance> {
    const { pass, items, transitions, past, remapping } = this.parts;
    const hooks: RunHooks<TaskInstance> = {
      create(taskId, mapIndex) {
        const instance = new TaskInstance(run, taskId, mapIndex);
        if (mapIndex >= 0) instance.handovers = remapping.firstCount(run.machine?.task(taskId));
        pass.work.insert("taskInstance", instance);
        return instance;
      },
      drop: ({ runId, taskId, mapIndex }) => pass.work.remove("taskInstance", { runId, taskId, mapIndex }),
      changed: (instance, from) => this.#changed(instance, from),
      ready: (instance) => this.#ready(instance),
      refuse: (instance, message) => transitions.fail(instance, { message }, "final"),
      awaitPast: (task) => past.await(run, task),
      undoes: () => run.undoes,
      hasUndos: (dagId) => this.parts.childWaits.hasUndos(dagId),
      undoHeld(instance, failedTaskId) {
        instance.error = encodeError({
          message: `It was not undone, because the undo of "${failedTaskId}", which came after it, failed.`,
        });
      },
      awaitItems: (task, proceed) => remapping.awaitItems(run, task, proceed),
      renumbered: (task, formerIndexes) => remapping.renumbered(run, task, formerIndexes),
    };
    run.forgetInfo();
    if (run.machine) items.changed(run);
    run.machine = new RunMachine(run.version.graph, hooks);
    run.machine.load(instances, previous);
    return run.machine;
  }

  /** Takes up a stored instance where it was. */
  restore(instance: TaskInstance): void {
    this.parts.attempts.restore(instance);
    if (instance.wakeAt !== null) this.#forgetFuture(instance, instance.wakeAt);
    this.arm(instance);
  }

  /** Sets up what the instance's state waits for. */
  arm(instance: TaskInstance): void {
    const { transitions, attempts, orphans, waitTimeouts, waits } = this.parts;
    const { state, run } = instance;
    run.busy += busy(instance, state);
    if (run.inert) return;
    orphans.review(instance);
    if (state === "NONE" || isFinalTaskState(state)) return;
    if (instance.waitingSince !== null) waitTimeouts.start(instance);
    if (state === "SCHEDULED") {
      if (instance.node.spec.body) attempts.offer(instance);
      else run.set(instance, "NONE");
    } else if (state === "DEFERRED") waits.arm(instance);
    else if (instance.wakeAt !== null) transitions.resumeAt(instance, instance.wakeAt);
  }

  /** Undoes `arm`, for a run that is about to change version or to be deleted. */
  disarm(instance: TaskInstance): void {
    this.#leaveState(instance);
    this.parts.waitTimeouts.stop(instance);
  }

  /** Follows every transition, whoever made it, so that no path can leave a timer or a process behind. */
  #changed(instance: TaskInstance, from: TaskState): void {
    const { pass, watches, runs, events, waits, childWaits } = this.parts;
    const { state, run } = instance;
    instance.rareState = HAPPY_PATH.has(state) ? null : state;
    run.busy += busy(instance, state) - busy(instance, from);
    run.finishing = undefined;
    this.#leaveState(instance);
    if (state !== "UP_FOR_RETRY" && state !== "UP_FOR_RESCHEDULE" && state !== "DEFERRED") instance.wakeAt = null;
    if (from === "DEFERRED") {
      this.parts.receives.left(instance);
      instance.deferral = null;
      childWaits.left(instance);
      if (instance.assignment) this.parts.workers.abort(instance.assignment);
    }
    if (state === "NONE" || isFinalTaskState(state)) this.#ended(instance, from);
    pass.work.put("taskInstance", instance);
    events.taskEvent(instance);
    if (!watches.isEmpty) watches.announce(topics.task(instance.runId, instance.taskId));
    runs.touched.add(run);
    if (state === "DEFERRED" && !run.inert) waits.arm(instance);
  }

  /** The instance has ended, or starts afresh. */
  #ended(instance: TaskInstance, from: TaskState): void {
    const { pass, workers, returnValues, items, transitions, orphans, waitTimeouts } = this.parts;
    const { run, node } = instance;
    if (instance.assignment) workers.abort(instance.assignment);
    transitions.closeAttempt(instance, "CANCELLED");
    waitTimeouts.stop(instance);
    if (instance.state === "NONE") {
      if (isFinalTaskState(from)) transitions.reset(instance);
    } else if (!isFinalTaskState(from)) instance.endedAt = pass.now;
    if (node?.consumed) {
      returnValues.changed(run, node);
      items.changed(run, node);
    }
    if (instance.orphaned) orphans.review(instance);
  }

  /** Nothing in its run holds the instance back any longer. */
  #ready(instance: TaskInstance): void {
    if (instance.node.spec.body) {
      instance.readyAt = this.parts.pass.now;
      instance.run.set(instance, "SCHEDULED");
      this.parts.attempts.offer(instance);
    } else this.parts.waits.begin(instance);
  }

  #leaveState(instance: TaskInstance): void {
    this.parts.attempts.withdraw(instance);
    if (instance.watch) this.parts.watches.cancel(instance.watch);
    if (instance.onLeave) for (const stop of instance.onLeave) stop();
    instance.onLeave = instance.dueAt = instance.watch = undefined;
  }

  /** A delay that began in the future was set by a clock that has since been put back, so it begins now. */
  #forgetFuture(instance: TaskInstance, wakeAt: number): void {
    const { now } = this.parts.pass;
    const { state, endedAt, startedAt, checks } = instance;
    const role = instance.node?.spec.role;
    const aheadMs = ((state === "UP_FOR_RETRY" ? endedAt : startedAt) ?? now) - now;
    if (state === "UP_FOR_RESCHEDULE" && role?.kind === "sensor")
      instance.wakeAt = Math.min(wakeAt, now + checkDelay(role, checks ?? 1));
    else if (aheadMs > JUMP_MS && (role?.kind !== "wait" || role.from === "start")) instance.wakeAt = wakeAt - aheadMs;
    else return;
    // So that the next restart does not shorten it again.
    if (aheadMs > JUMP_MS) instance[state === "UP_FOR_RETRY" ? "endedAt" : "startedAt"] = now;
    if (instance.wakeAt !== wakeAt) this.parts.pass.work.put("taskInstance", instance);
  }
}

function busy(instance: TaskInstance, state: TaskState): number {
  if (state !== "DEFERRED") return state === "NONE" || isFinalTaskState(state) ? 0 : 1;
  const role = instance.node?.spec.role;
  return role?.kind === "externalTask" && role.dagId === instance.run.dag.id ? 0 : 1;
}
