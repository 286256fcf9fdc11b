import { DagwireError, isFinalRunState, parseWith, wholeNumber } from "../../../sdk/contract/index.js";
import { createTimetable } from "../../core/timetable/index.js";
import type { BackfillRow } from "../../store/generated/rows.js";
import type { SchedulerReads } from "../../store/reads/index.js";
import type { Catalog } from "../catalog/catalog.js";
import type { DagState } from "../catalog/dag-state.js";
import { needsParsing, type Params } from "../catalog/params.js";
import type { Pass } from "../pass/pass.js";
import type { KnownItems, Order, RunRepairs } from "../repairs/run-repairs.js";
import type { RunLifecycle } from "../runs/lifecycle.js";
import type { RunLoader, RunSnapshot } from "../runs/loader.js";
import type { ParamsParsing } from "../runs/parsing.js";
import { RunLimit } from "../runs/run-queue.js";
import type { RunQueues } from "../runs/run-queues.js";
import type { RunTable } from "../state/run-table.js";
import type { BackfillRequest, Caller } from "../types.js";
import type { XComs } from "../values/xcoms.js";
import type { BackfillPlan, BackfillPlanner, PlannedInterval } from "./backfill-plan.js";

const DEFAULT_MAX_ACTIVE_RUNS = 10;
const RUNS_PER_STEP = 1_000;
const SKIPS_PER_STEP = 500;

/** A backfill under way: a stored position in the DAG's timetable, with its own limit on active runs. */
interface Backfill {
  readonly row: BackfillRow;
  readonly dag: DagState;
  readonly limit: RunLimit;
  stepping: boolean;
}

/** A run that is to be run again, as a step has read it. */
interface Rerun {
  snapshot: RunSnapshot;
  order: Order;
  known: KnownItems;
}

interface Parts {
  pass: Pass;
  catalog: Catalog;
  runs: RunTable;
  xcoms: XComs;
  queues: RunQueues;
  loader: RunLoader;
  lifecycle: RunLifecycle;
  parsing: ParamsParsing;
  runRepairs: RunRepairs;
  planner: BackfillPlanner;
  reads: Pick<SchedulerReads, "runs" | "backfills">;
}

/** The backfills that have not ended. */
export class Backfills {
  readonly #byId = new Map<string, Backfill>();

  constructor(private readonly parts: Parts) {}

  load(rows: BackfillRow[]): void {
    for (const row of rows) this.#add(this.parts.catalog.byKey(row.dagKey), row);
  }

  /** Refuses a range that another backfill is working on. */
  checkFree(dag: DagState, { position, to }: BackfillPlan): void {
    const rival = [...this.#byId.values()].find(
      ({ row }) => row.dagKey === dag.row.key && row.fromDate <= to && position <= row.toDate,
    );
    if (rival) throw new DagwireError("CONFLICT", `Backfill ${rival.row.id} is still working on part of this range.`);
  }

  /** `params` have been checked. A worker parses them afresh for each run. */
  create(request: BackfillRequest, plan: BackfillPlan, params: Params, caller: Caller): BackfillRow {
    const { pass, catalog, xcoms } = this.parts;
    const { dagId, reprocess = "NONE", maxActiveRuns = DEFAULT_MAX_ACTIVE_RUNS } = request;
    const dag = catalog.requireInService(dagId);
    parseWith(wholeNumber(1), maxActiveRuns, "maxActiveRuns");
    const { position, to, total } = plan;
    const { schedule, timezone, startDate } = dag.version.manifest;
    this.checkFree(dag, plan);
    const id = pass.newId();
    const row: BackfillRow = {
      id,
      dagKey: dag.row.key,
      state: "RUNNING",
      fromDate: position,
      toDate: to,
      position,
      reprocess,
      maxActiveRuns,
      params: xcoms.keep(id, params.givenParams ?? params.params),
      keepParams: request.params == null,
      timetable: JSON.stringify({ schedule, timezone, startDate }),
      tasks: request.taskIds ? JSON.stringify(request.taskIds) : null,
      reached: 0,
      total,
      skipped: 0,
      createdBy: JSON.stringify(caller.actor),
      createdAt: pass.now,
      endedAt: null,
    };
    pass.work.insert("backfill", row);
    pass.audit(caller, "backfillCreate", dagId, { backfillId: id, intervals: total, reprocess });
    this.#add(dag, row);
    return { ...row };
  }

  async setState(id: string, state: "RUNNING" | "PAUSED" | "CANCELLED", caller: Caller): Promise<() => BackfillRow> {
    const { pass, runs, queues, lifecycle, reads } = this.parts;
    const stored = this.#byId.get(id)?.row ?? (await reads.backfills.byId(id));
    return () => {
      const backfill = this.#byId.get(id);
      if (!stored) throw new DagwireError("NOT_FOUND", `There is no backfill ${JSON.stringify(id.slice(0, 80))}.`);
      if (!backfill && stored.state === state) return { ...stored };
      if (!backfill) throw new DagwireError("CONFLICT", `Backfill ${id} has already ended as ${stored.state}.`);
      const { row, dag, limit } = backfill;
      const action = { RUNNING: "backfillResume", PAUSED: "backfillPause", CANCELLED: "backfillCancel" }[state];
      pass.audit(caller, action, dag.id, { backfillId: id });
      row.state = state;
      pass.work.put("backfill", row);
      queues.loosened.add(limit);
      if (state === "CANCELLED") {
        const own = [...runs.all].filter((run) => run.row.backfillId === id && !isFinalRunState(run.state));
        for (const run of own) lifecycle.stop(run, "CANCELLED");
        this.#end(backfill, state);
      }
      return { ...row };
    };
  }

  #add(dag: DagState, row: BackfillRow): void {
    const { queues } = this.parts;
    const limit = new RunLimit(dag.row.key, () => ({
      runs: row.state === "RUNNING" && dag.startsRuns ? row.maxActiveRuns : 0,
      perKey: Number.POSITIVE_INFINITY,
    }));
    const backfill = { row, dag, limit, stepping: false };
    limit.produce = () => this.#produce(backfill);
    this.#byId.set(row.id, backfill);
    queues.backfills.set(row.id, limit);
    queues.loosened.add(limit);
  }

  #end({ row }: Backfill, state: "COMPLETED" | "CANCELLED"): void {
    const { pass, queues } = this.parts;
    row.state = state;
    row.endedAt = pass.now;
    pass.work.put("backfill", row);
    this.#byId.delete(row.id);
    queues.backfills.delete(row.id);
  }

  /** Which intervals have runs already takes a read, so the runs come in the next pass. */
  #produce(backfill: Backfill): boolean {
    const { position } = backfill.row;
    if (this.parts.parsing.isWaiting(backfill.dag)) return false;
    if (position === null) {
      if (backfill.limit.queues.size === 0) this.#end(backfill, "COMPLETED");
    } else if (!backfill.stepping) {
      backfill.stepping = true;
      this.parts.pass.defer(backfill.dag.owner, () => this.#step(backfill, position));
    }
    return false;
  }

  async #step(backfill: Backfill, position: number): Promise<() => void> {
    const { queues, loader, planner, runRepairs, reads } = this.parts;
    const { dag, row, limit } = backfill;
    const { slotsTaken, version } = dag;
    const options = { reprocess: row.reprocess, taskIds: row.tasks === null ? undefined : JSON.parse(row.tasks) };
    const timetable = row.timetable === null ? version.timetable : createTimetable(JSON.parse(row.timetable));
    const ahead: PlannedInterval[] = [];
    let [room, skips] = [Math.min(limit.room, RUNS_PER_STEP), SKIPS_PER_STEP];
    let next: number | null = null;
    for await (const interval of planner.intervals(dag, timetable, { from: position, to: row.toDate }, options)) {
      if ((interval.action === "SKIP" ? skips-- : room--) <= 0) {
        next = interval.start;
        break;
      }
      ahead.push(interval);
    }
    const orders = new Map(
      ahead.flatMap(({ action, run, order }) => (action === "REPROCESS" && run && order ? [[run.id, order]] : [])),
    );
    const reruns = new Map<string, Rerun>();
    for (const snapshot of await loader.snapshots(await reads.runs.byIds([...orders.keys()]), true)) {
      const order = orders.get(snapshot.row.id) as Order;
      reruns.set(snapshot.row.id, {
        snapshot,
        order,
        known: await runRepairs.prepare(runRepairs.plan(snapshot, order)),
      });
    }
    return () => {
      backfill.stepping = false;
      queues.loosened.add(limit);
      if (row.state === "RUNNING" && dag.slotsTaken === slotsTaken && dag.version === version) {
        this.#advance(backfill, ahead, reruns, next);
      }
    };
  }

  #advance({ dag, row }: Backfill, ahead: PlannedInterval[], reruns: Map<string, Rerun>, next: number | null): void {
    const { pass, queues, lifecycle, parsing, runRepairs } = this.parts;
    const givenParams = dag.version.manifest.paramsParsedByWorker ? row.params : null;
    const params: Params = { params: row.params, givenParams, revivedParams: null, keyParams: null };
    for (const { start, end, action, run: existing } of ahead) {
      const rerun = existing && reruns.get(existing.id);
      if (action === "CREATE") {
        const dates = { logicalDate: start, slot: start, intervalStart: start, intervalEnd: end };
        const fields = { type: "BACKFILL", backfillId: row.id, triggeredBy: row.createdBy, ...dates } as const;
        const run = lifecycle.create(dag, params, fields, dag.owner);
        if (row.tasks !== null) runRepairs.leaveOutOthers(run, JSON.parse(row.tasks));
        queues.enqueue(run);
      } else if (rerun) this.#runAgain(row, rerun, params);
      else row.skipped++;
    }
    if (needsParsing(params) && ahead.some(({ action }) => action !== "SKIP")) parsing.note(dag);
    row.position = next;
    if (row.reached !== null) row.reached += ahead.length;
    // Runs that were made or deleted meanwhile can change how many intervals there are.
    if (next === null) row.total = row.reached ?? row.total;
    pass.work.put("backfill", row);
  }

  #runAgain(row: BackfillRow, { snapshot, order, known }: Rerun, params: Params): void {
    const { pass, runs, loader, lifecycle, runRepairs } = this.parts;
    const repair = runRepairs.plan(snapshot, order);
    if (!repair.affects || runs.get(snapshot.row.id)?.deleted) {
      row.skipped++;
      return;
    }
    const run = loader.adopt(snapshot);
    const neverStarted = !run.machine;
    run.row.backfillId = row.id;
    if (!row.keepParams) lifecycle.setParams(run, params);
    runRepairs.apply(repair, known);
    if (neverStarted && order.taskIds) runRepairs.leaveOutOthers(run, order.taskIds);
    // It may have ended again at once, in the state that it had.
    pass.work.put("backfillRun", { backfillId: row.id, runId: run.row.id, state: run.state });
  }
}
