import { DagwireError, type FinalRunState, isFinalRunState, type RunState } from "../../../sdk/contract/index.js";
import { type Ending, endingStates } from "../../core/ending.js";
import type { Version } from "../../store/versions.js";
import type { Alerts } from "../alerts/alerts.js";
import type { Catalog } from "../catalog/catalog.js";
import type { DagState } from "../catalog/dag-state.js";
import type { Params } from "../catalog/params.js";
import { blame, type Owner } from "../pass/faults.js";
import type { Pass } from "../pass/pass.js";
import { topics, type Watches } from "../pass/watches.js";
import type { ActiveRun } from "../state/active-run.js";
import type { Events } from "../state/events.js";
import type { RunTable } from "../state/run-table.js";
import type { Attempts } from "../tasks/attempts.js";
import type { ChildWaits } from "../tasks/child-waits.js";
import type { TaskLifecycle } from "../tasks/lifecycle.js";
import type { Past } from "../tasks/past.js";
import type { ReturnValues } from "../values/return-values.js";
import type { XComs } from "../values/xcoms.js";
import { type NewRun, newRunRow } from "./new-run.js";
import type { Result, Results } from "./results.js";
import type { RunQueues } from "./run-queues.js";
import type { Sleep } from "./sleep.js";

interface Parts {
  pass: Pass;
  watches: Watches;
  catalog: Catalog;
  runs: RunTable;
  events: Events;
  xcoms: XComs;
  returnValues: ReturnValues;
  alerts: Alerts;
  attempts: Attempts;
  childWaits: ChildWaits;
  past: Past;
  tasks: TaskLifecycle;
  queues: RunQueues;
  results: Results;
  sleep: Sleep;
}

/** The life of a run, from its creation to its end. */
export class RunLifecycle {
  /** The runs that have been queued or started in this pass, whose timers and parsing have yet to be seen to. */
  readonly entered = new Set<ActiveRun>();
  /** The runs that may have nothing left to do but wait. */
  readonly idle = new Set<ActiveRun>();
  #started = 0;

  constructor(private readonly parts: Parts) {}

  /** Adds a queued run, by default on the DAG's current version. `creator` is absent for a caller's. */
  create(dag: DagState, params: Params, fields: NewRun & { version?: Version }, creator?: Owner): ActiveRun {
    const { pass, catalog, runs } = this.parts;
    const { version = dag.version } = fields;
    const run = runs.add(dag, version, newRunRow(pass.newId(), pass.now, version, fields));
    pass.work.noteCreator(run.row.id, creator);
    pass.work.insert("run", run.row);
    this.setParams(run, params);
    this.#enter(run, "QUEUED");
    this.announceExistence(run);
    if (run.row.slot !== null) catalog.takeSlot(dag, run.row.slot);
    return run;
  }

  setParams(run: ActiveRun, { params, givenParams, revivedParams, keyParams }: Params): void {
    const { row } = run;
    const { xcoms } = this.parts;
    row.params = xcoms.keep(row.id, params);
    row.givenParams = givenParams === params ? row.params : givenParams && xcoms.keep(row.id, givenParams);
    row.revivedParams = revivedParams && xcoms.keep(row.id, revivedParams);
    row.keyParams = keyParams;
    run.forgetInfo();
  }

  /** Takes up a stored run where it was. */
  restore(run: ActiveRun): void {
    run.dag.latestLogicalDate = Math.max(run.dag.latestLogicalDate, run.row.logicalDate);
    if (run.state === "RUNNING") {
      this.parts.queues.occupy(run);
      this.#begin(run);
    }
    for (const instance of run.machine?.allInstances() ?? []) this.parts.tasks.restore(instance);
    // Only now is it known whether an attempt is still stopping.
    if (run.held > 0 && isFinalRunState(run.state) && run.dag.version.manifest.concurrency)
      this.parts.queues.occupy(run);
  }

  /** The run has been given a slot. */
  start(run: ActiveRun): void {
    const { pass, attempts } = this.parts;
    if (run.state === "RUNNING") {
      this.#resume(run);
      return;
    }
    if (run.row.startedAt === null) run.row.startedAt = pass.now;
    else run.row.restartedAt = pass.now;
    run.forgetInfo();
    this.#enter(run, "RUNNING");
    const resumed = run.machine?.allInstances() ?? [];
    this.#begin(run);
    for (const instance of resumed) attempts.offer(instance);
  }

  /** Sends a run that has ended, or that must make room, back to the queue. Its tasks keep their states. */
  requeue(run: ActiveRun): void {
    const { row } = run;
    if (isFinalRunState(run.state)) row.result = row.error = row.endedAt = row.deadlineAt = null;
    this.#leave(run);
    row.runAfter = Math.min(row.runAfter, this.parts.pass.now);
    this.#enter(run, "QUEUED");
    this.parts.queues.enqueue(run);
  }

  /** Ends a run before its time. The undos and teardowns that are owed still run. */
  stop(run: ActiveRun, ending: Ending, reason?: string): void {
    const { row, machine } = run;
    const graceful = run.state === "RUNNING" && !run.quarantined;
    run.skipsUndos = run.quarantined;
    row.ending = ending === "TIMEOUT" ? "FAILED" : ending;
    row.error = reason === undefined ? null : JSON.stringify(reason);
    row.quarantine = null;
    run.finishing = undefined;
    for (const [instance, state] of machine ? endingStates(machine, ending, graceful) : []) {
      run.set(instance, state, state === "CANCELLED" || state === "SKIPPED");
    }
    for (const { node, instances } of ending === "CANCELLED" ? (machine?.tasks ?? []) : []) {
      const { role } = node.spec;
      if (role?.kind === "subDag" && !role.wait)
        for (const instance of instances) this.parts.childWaits.abandon(instance);
    }
    this.parts.runs.save(run);
    if (!machine || machine.outcome) this.finish(run, !graceful);
    else this.parts.runs.touched.add(run);
  }

  /** Ends a run that is ending, without waiting for its undos and teardowns. */
  stopTeardowns(run: ActiveRun): void {
    run.skipsUndos = true;
    const { machine } = run;
    for (const [instance, state] of machine ? endingStates(machine, "CANCELLED", false) : [])
      run.set(instance, state, true);
    run.row.quarantine = null;
    this.finish(run, true);
  }

  /** Moves a run to another version of its DAG. Use a repair, which first notes its mapped instances' items. */
  moveTo(run: ActiveRun, version: Version): void {
    const { runs, returnValues, past, tasks } = this.parts;
    const instances = run.machine?.allInstances() ?? [];
    past.forget(run);
    for (const instance of instances) tasks.disarm(instance);
    for (const { node } of run.machine?.tasks ?? []) returnValues.changed(run, node);
    const previous = run.version.graph;
    run.version = version;
    run.row.versionKey = version.row.key;
    run.finishing = undefined;
    run.forgetInfo();
    const rebuilt = run.machine ? tasks.build(run, instances, previous).allInstances() : [];
    run.busy = 0;
    for (const instance of rebuilt) tasks.arm(instance);
    runs.save(run);
    runs.touched.add(run);
  }

  /** Lets the state machine of every run that has changed work out what follows. */
  settle(): void {
    const { touched } = this.parts.runs;
    for (const run of touched) {
      try {
        if (run.state === "RUNNING" && !run.deleted) this.#settle(run);
        else if (run.held === 0 && isFinalRunState(run.state) && this.parts.queues.slotOf(run))
          this.parts.queues.vacate(run);
      } catch (error) {
        throw blame(run.owner, error);
      }
      touched.delete(run);
    }
  }

  /** Ends a run whose tasks have all ended, once its result is at hand and, unless forced, its clean-ups are done. */
  finish(run: ActiveRun, force = false): void {
    const { results } = this.parts;
    if ((run.machine && !run.machine.outcome) || (run.cleanUps > 0 && run.state === "RUNNING" && !force)) return;
    const state = (run.row.ending ?? run.machine?.outcome) as FinalRunState;
    const result = state === "SUCCESS" ? results.atHand(run) : { value: undefined };
    if (result) this.#end(run, state, result);
    else if (run.state !== "RUNNING") {
      // Only a run that holds a slot is sure to be looked at again after a restart.
      if (run.state !== "QUEUED") this.requeue(run);
    } else if (!run.finishing) results.later(run, (late) => this.#end(run, state, late));
  }

  /** The run has been created or deleted, which may give other runs another past. */
  announceExistence({ dag, row }: ActiveRun): void {
    const { watches } = this.parts;
    const backdated = row.logicalDate < dag.latestLogicalDate;
    dag.latestLogicalDate = Math.max(dag.latestLogicalDate, row.logicalDate);
    if (watches.isEmpty) return;
    watches.announce(topics.run(row.id));
    watches.announce(topics.date(dag.id, row.logicalDate));
    if (backdated) watches.announce(topics.history(dag.id));
  }

  #settle(run: ActiveRun): void {
    const { queues } = this.parts;
    if (run.quarantined) {
      if (run.held === 0) queues.vacate(run);
      return;
    }
    if (run.row.asleep) {
      if (!queues.tryToWake(run)) {
        this.entered.add(run);
        this.parts.runs.save(run);
        return;
      }
      this.#resume(run);
    }
    do {
      this.#failFast(run);
      if (run.state !== "RUNNING") return;
      run.machine?.settle();
    } while (run.failedFirst !== undefined);
    if (run.machine?.outcome) this.finish(run);
    else queues.setParked(run, run.busy === 0);
    if (run.busy > 0 && run.held === 0 && run.version.graph.hasWaits) this.idle.add(run);
  }

  #resume(run: ActiveRun): void {
    this.#begin(run);
    this.parts.sleep.wake(run);
  }

  #failFast(run: ActiveRun): void {
    const { failedFirst, row } = run;
    run.failedFirst = undefined;
    if (failedFirst === undefined || row.ending !== null) return;
    this.stop(run, "FAILED", `Task "${failedFirst}" failed, and the DAG has failFast.`);
  }

  #enter(run: ActiveRun, state: RunState): void {
    const { pass, watches, runs, events } = this.parts;
    const { id: runId, backfillId } = run.row;
    run.committedState ??= run.state;
    run.row.state = state;
    run.row.wakeAt = run.row.debounceKey = null;
    runs.save(run);
    if (backfillId !== null) pass.work.put("backfillRun", { backfillId, runId, state });
    if (!isFinalRunState(state)) this.entered.add(run);
    events.runEvent(run, "RUN_STATE");
    if (!watches.isEmpty) watches.announce(topics.run(runId));
  }

  #begin(run: ActiveRun): void {
    run.rank = this.#started++;
    if (!run.machine) this.parts.tasks.build(run, []);
    this.entered.add(run);
    this.parts.runs.touched.add(run);
  }

  #leave(run: ActiveRun, keepSlot = false): void {
    for (const timer of run.timers.splice(0)) this.parts.pass.timers.cancel(timer);
    run.finishing = undefined;
    if (!keepSlot) this.parts.queues.vacate(run);
  }

  #end(run: ActiveRun, outcome: FinalRunState, result: Result): void {
    const { pass, runs, xcoms, returnValues, alerts, past } = this.parts;
    const { row } = run;
    if (
      result instanceof DagwireError &&
      run.undoes === "onFailure" &&
      run.state === "RUNNING" &&
      run.machine?.canUndo
    ) {
      this.stop(run, "FAILED", result.message);
      run.machine.settle();
      return;
    }
    run.skipsUndos = false;
    const wasOpen = !isFinalRunState(run.state);
    const state = result instanceof DagwireError ? "FAILED" : outcome;
    if (result instanceof DagwireError) row.error = JSON.stringify(result.message);
    row.result = result instanceof DagwireError || result.value === undefined ? null : xcoms.keep(row.id, result.value);
    row.ending = null;
    // One that ends on its way back through the queue has not run since its repair.
    if (run.state === "QUEUED" && row.startedAt !== null) row.restartedAt = pass.now;
    if (wasOpen) row.endedAt = pass.now;
    // The next run with its key must not start beside an attempt that is still stopping.
    this.#leave(run, run.held > 0 && this.parts.queues.slotOf(run)?.keyed);
    if (run.pastWatches) past.forget(run);
    returnValues.forget(run);
    if (state === run.state) runs.save(run);
    else this.#enter(run, state);
    // A run that succeeded ends a second time when its parent has it undone.
    const isNews = wasOpen && state !== "CANCELLED" && (state !== "SUCCESS" || row.error === null);
    if (isNews) alerts.runEvent(run, state === "SUCCESS" ? "success" : "failure");
  }
}
