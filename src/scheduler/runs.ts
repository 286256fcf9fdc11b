import {
  checkSize,
  DagwireError,
  type FinalRunState,
  isFinalRunState,
  LIMITS,
  type RunState,
  type RunType,
} from "../../sdk/contract/index.js";
import { type Ending, endingStates } from "../core/ending.js";
import type { RunRow, TaskInstanceRow } from "../store/generated/rows.js";
import { ActiveRun } from "./active-run.js";
import type { DagState } from "./dag-state.js";
import type { Engine } from "./engine.js";
import { forgetPast } from "./past.js";
import { TaskInstance } from "./task-instance.js";
import { fillShape, type TaskValues } from "./values.js";
import type { Params, Version } from "./version.js";

/** A run as it was read. `instances` is absent when they were not asked for. */
export interface RunSnapshot {
  row: RunRow;
  version: Version;
  instances?: TaskInstanceRow[];
}

export type NewRun = Partial<RunRow> & { type: RunType; logicalDate: number };

const [FIRST_INSTANT, LAST_INSTANT] = [Date.parse("1000-01-01T00:00:00Z"), Date.parse("9000-01-01T00:00:00Z")];

export const runNotFound = (id: string): DagwireError =>
  new DagwireError("RUN_NOT_FOUND", `There is no run ${JSON.stringify(id.slice(0, 80))}.`);

/** The life of a run, from its creation to its end, and which runs are in memory. */
export class Runs {
  readonly #engine: Engine;
  readonly #byId = new Map<string, ActiveRun>();
  readonly #touched = new Set<ActiveRun>();
  readonly #evictable = new Set<ActiveRun>();
  #started = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  get all(): Iterable<ActiveRun> {
    return this.#byId.values();
  }

  get(id: string): ActiveRun | undefined {
    return this.#byId.get(id);
  }

  checkInstant(at: number, name: string): number {
    if (at >= FIRST_INSTANT && at < LAST_INSTANT) return Math.round(at);
    throw new DagwireError("INVALID_INPUT", `${name} must lie between the years 1000 and 9000.`, { path: [name] });
  }

  /** Reads what `adopt` needs, for the runs that memory lacks. */
  async snapshots(rows: RunRow[], withInstances: boolean): Promise<RunSnapshot[]> {
    const { catalog, reads } = this.#engine;
    const versions = await catalog.versions(rows.map(({ versionKey }) => versionKey));
    const wanted = withInstances ? rows.filter(({ id }) => !this.get(id)?.machine).map(({ id }) => id) : [];
    const instances = await reads.instances(wanted);
    return rows.map((row) => ({
      row,
      version: versions.get(row.versionKey) as Version,
      instances: instances.get(row.id),
    }));
  }

  async snapshot(id: string, withInstances: boolean): Promise<RunSnapshot> {
    const known = this.get(id)?.row;
    const [snapshot] = await this.snapshots(known ? [known] : await this.#engine.reads.runs([id]), withInstances);
    if (!snapshot) throw runNotFound(id);
    return snapshot;
  }

  /** The run in memory, which has changed since the snapshot if anything has. It stays for this pass at least. */
  adopt({ row, version, instances }: RunSnapshot): ActiveRun {
    const run = this.get(row.id) ?? this.#add(this.#engine.catalog.byKey(row.dagKey), version, row);
    if (run.deleted) throw runNotFound(row.id);
    if (!run.machine && instances) {
      run.build(
        instances.map((stored) => Object.assign(new TaskInstance(run, stored.taskId, stored.mapIndex), stored)),
      );
    }
    return run;
  }

  /** Takes up a stored run where it was. */
  restore(snapshot: RunSnapshot): void {
    const run = this.adopt(snapshot);
    run.dag.latestLogicalDate = Math.max(run.dag.latestLogicalDate, run.row.logicalDate);
    if (run.state === "RUNNING") {
      this.#engine.admission.occupy(run);
      this.#begin(run);
    }
    for (const instance of run.machine?.allInstances() ?? []) this.#engine.tasks.restore(instance);
  }

  /** Adds a queued run on the DAG's current version. */
  create(dag: DagState, params: Params, fields: NewRun, queue = true): ActiveRun {
    const { now, changes, facts, admission } = this.#engine;
    const { version } = dag;
    const { logicalDate, runAfter = now } = fields;
    const { deadlineMs } = version.manifest;
    const interval = fields.intervalStart === undefined ? version.timetable.manual(logicalDate) : undefined;
    const row: RunRow = {
      id: this.#engine.newId(),
      dagKey: dag.row.key,
      versionKey: version.row.key,
      type: fields.type,
      state: "QUEUED",
      logicalDate,
      intervalStart: fields.intervalStart ?? interval?.start ?? logicalDate,
      intervalEnd: fields.intervalEnd ?? interval?.end ?? logicalDate,
      slot: fields.slot ?? null,
      idempotencyKey: fields.idempotencyKey ?? null,
      params: params.text,
      result: null,
      error: null,
      labels: fields.labels ?? null,
      assetEvents: fields.assetEvents ?? null,
      triggeredBy: fields.triggeredBy ?? null,
      traceParent: fields.traceParent ?? null,
      backfillId: fields.backfillId ?? null,
      parentRunId: fields.parentRunId ?? null,
      parentTaskId: fields.parentTaskId ?? null,
      depth: fields.depth ?? 0,
      queueKey: null,
      givenParams: null,
      partial: null,
      restartedAt: null,
      revivedParams: null,
      unparsed: null,
      concurrencyKey: null,
      quarantine: null,
      resident: null,
      wakeAt: null,
      ending: null,
      runAfter,
      deadlineAt:
        deadlineMs && !fields.backfillId
          ? Math.ceil((fields.deadlineAt ?? Math.max(runAfter, now)) + deadlineMs)
          : null,
      deadlineMissed: false,
      createdAt: now,
      startedAt: null,
      endedAt: null,
    };
    const run = this.#add(dag, version, row);
    changes.batch.insert("run", row);
    this.#enter(run, "QUEUED");
    facts.runCreatedOrDeleted(run);
    if (row.slot !== null) dag.noteSlot(row.slot);
    if (queue) admission.enqueue(run, params.value);
    return run;
  }

  /** The run has been given a slot. */
  start(run: ActiveRun): void {
    run.row.startedAt = this.#engine.now;
    this.#enter(run, "RUNNING");
    this.#begin(run);
  }

  /** Sends a run that has ended, or that must make room, back to the queue. Its tasks keep their states. */
  requeue(run: ActiveRun): void {
    const { row } = run;
    if (isFinalRunState(run.state)) row.result = row.error = row.endedAt = row.deadlineAt = null;
    this.#leaveLane(run);
    row.runAfter = Math.min(row.runAfter, this.#engine.now);
    this.#enter(run, "QUEUED");
    this.#engine.admission.enqueue(run);
  }

  /** Ends a run before its time. The first such order lets the teardowns that are owed run. */
  stop(run: ActiveRun, ending: Ending, reason?: string): void {
    const { row, machine } = run;
    const spareTeardowns = run.state === "RUNNING" && row.ending === null;
    row.ending = ending === "TIMEOUT" ? "FAILED" : ending;
    row.error = reason === undefined ? null : JSON.stringify(reason);
    for (const [instance, state] of machine ? endingStates(machine, ending, spareTeardowns) : []) {
      run.set(instance, state, state === "CANCELLED" || state === "SKIPPED");
    }
    for (const { node, instances } of ending === "CANCELLED" ? (machine?.tasks ?? []) : []) {
      if (node.spec.role?.kind === "subDag") for (const instance of instances) this.#engine.waits.abandon(instance);
    }
    this.save(run);
    if (!machine || machine.outcome) this.finish(run);
  }

  /** Moves a run to another version of its DAG. */
  moveTo(run: ActiveRun, version: Version): void {
    const { tasks } = this.#engine;
    const instances = run.machine?.allInstances() ?? [];
    forgetPast(this.#engine, run);
    for (const instance of instances) tasks.disarm(instance);
    run.version = version;
    run.row.versionKey = version.row.key;
    const rebuilt = run.build(instances).allInstances();
    run.busy = 0;
    for (const instance of rebuilt) tasks.arm(instance);
    this.save(run);
  }

  /** Its state machine has something to work out before the pass ends. */
  touch(run: ActiveRun): void {
    this.#touched.add(run);
  }

  settle(): void {
    for (const run of this.#touched) {
      if (run.state === "RUNNING") {
        run.machine?.settle();
        if (run.machine?.outcome) this.finish(run);
        else this.#engine.admission.setParked(run, run.busy === 0);
      }
      this.#touched.delete(run);
    }
  }

  /** Ends a run whose tasks have all ended, once its result is at hand. */
  finish(run: ActiveRun): void {
    const { values } = this.#engine;
    const nodes = run.version.graph.resultNodes;
    const outcome = (): FinalRunState | null =>
      run.machine && !run.machine.outcome ? null : ((run.row.ending ?? run.machine?.outcome) as FinalRunState);
    const state = outcome();
    if (!state) return;
    if (state !== "SUCCESS" || values.atHand(run, nodes)) {
      this.#end(run, state, state === "SUCCESS" ? (values.of(run, nodes) as TaskValues) : {});
    } else if (run.state !== "RUNNING") {
      // Only a run that holds a slot is sure to be looked at again after a restart.
      if (run.state !== "QUEUED") this.requeue(run);
    } else if (!run.finishing) {
      run.finishing = true;
      this.#engine.defer(async () => {
        const loaded = await Promise.resolve(values.of(run, run.version.graph.resultNodes)).catch((error: unknown) => {
          if (error instanceof DagwireError) return error;
          throw error;
        });
        return () => {
          run.finishing = false;
          if (run.state === "RUNNING" && outcome() === "SUCCESS") this.#end(run, "SUCCESS", loaded);
        };
      });
    }
  }

  save(run: ActiveRun): void {
    const { row, state } = run;
    // Children and backfill runs are few, and must be at hand to be cancelled along with their owner.
    const owned = row.parentRunId !== null || row.backfillId !== null;
    const resident =
      state === "RUNNING" || run.held > 0 || (state === "QUEUED" && (owned || run.machine !== undefined));
    row.resident = resident ? true : null;
    this.#engine.changes.batch.put("run", row);
    this.#engine.changes.of(run);
    if (!resident) this.release(run);
  }

  /** Memory may no longer need the run once this pass is committed. */
  release(run: ActiveRun): void {
    this.#evictable.add(run);
  }

  evict(): void {
    for (const run of this.#evictable)
      if (run.deleted || !(run.row.resident || run.buffered)) this.#byId.delete(run.row.id);
    this.#evictable.clear();
  }

  #add(dag: DagState, version: Version, row: RunRow): ActiveRun {
    const run = new ActiveRun(this.#engine, dag, version, row);
    this.#byId.set(row.id, run);
    this.release(run);
    return run;
  }

  #enter(run: ActiveRun, state: RunState): void {
    const { changes, facts, alarms } = this.#engine;
    run.committedState ??= run.state;
    run.row.state = state;
    alarms.set(run);
    this.save(run);
    changes.runEvent(run, "RUN_STATE");
    facts.runChanged(run);
  }

  #begin(run: ActiveRun): void {
    run.rank = this.#started++;
    if (!run.machine) run.build([]);
    this.#engine.alarms.watchRunning(run);
    this.touch(run);
  }

  #leaveLane(run: ActiveRun): void {
    for (const timer of run.timers.splice(0)) this.#engine.timers.cancel(timer);
    this.#engine.admission.vacate(run);
  }

  #end(run: ActiveRun, outcome: FinalRunState, values: TaskValues | DagwireError): void {
    const { row, version } = run;
    const wasOpen = !isFinalRunState(run.state);
    let state = outcome;
    row.result = null;
    try {
      if (values instanceof DagwireError) throw values;
      if (state === "SUCCESS") {
        const text = version.manifest.result && JSON.stringify(fillShape(version.manifest.result, values));
        if (row.ending === null && version.manifest.resultSchema) version.checkResult(text && JSON.parse(text));
        row.result = text === undefined ? null : checkSize(text, "The run's result", LIMITS.xcomSize);
      }
    } catch (error) {
      if (!(error instanceof DagwireError || error instanceof SyntaxError)) throw error;
      state = "FAILED";
      row.error = JSON.stringify(error.message);
    }
    row.ending = null;
    if (wasOpen) row.endedAt = this.#engine.now;
    this.#leaveLane(run);
    if (run.pastWatches) forgetPast(this.#engine, run);
    this.#engine.values.forget(run);
    if (state === run.state) this.save(run);
    else this.#enter(run, state);
    if (wasOpen && state !== "CANCELLED")
      this.#engine.alerts.runEvent(run, state === "SUCCESS" ? "success" : "failure");
  }
}
