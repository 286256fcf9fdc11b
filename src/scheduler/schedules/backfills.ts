import { DagwireError, isFinalRunState, parseWith, wholeNumber } from "../../../sdk/contract/index.js";
import type { Interval } from "../../core/timetable/types.js";
import type { BackfillRow } from "../../store/generated/rows.js";
import type { SchedulerReads } from "../../store/reads/index.js";
import type { Catalog } from "../catalog/catalog.js";
import type { DagState } from "../catalog/dag-state.js";
import { needsParsing, type Params } from "../catalog/params.js";
import type { Pass } from "../pass/pass.js";
import type { Repairs } from "../repairs/repairs.js";
import type { RunLifecycle } from "../runs/lifecycle.js";
import type { RunLoader, RunSnapshot } from "../runs/loader.js";
import type { ParamsParsing } from "../runs/parsing.js";
import { RunLimit } from "../runs/run-queue.js";
import type { RunQueues } from "../runs/run-queues.js";
import type { RunTable } from "../state/run-table.js";
import type { BackfillRequest, Caller } from "../types.js";
import type { XComs } from "../values/xcoms.js";
import { actionFor, type BackfillPlan, type ExistingRuns, existingRuns } from "./backfill-plan.js";

const DEFAULT_MAX_ACTIVE_RUNS = 10;
/** Intervals looked at in one step, beyond those that there is room to run. */
const LOOK_AHEAD = 100;

/** A backfill under way: a stored position in the DAG's timetable, with its own limit on active runs. */
interface Backfill {
  readonly row: BackfillRow;
  readonly dag: DagState;
  readonly limit: RunLimit;
  stepping: boolean;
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
  repairs: Repairs;
  reads: Pick<SchedulerReads, "runs" | "backfills">;
}

/** The backfills that have not ended. */
export class Backfills {
  readonly #byId = new Map<string, Backfill>();

  constructor(private readonly parts: Parts) {}

  load(rows: BackfillRow[]): void {
    for (const row of rows) this.#add(this.parts.catalog.byKey(row.dagKey), row);
  }

  /** `params` have been checked. A worker parses them afresh for each run. */
  create(request: BackfillRequest, { from, to, total }: BackfillPlan, params: Params, caller: Caller): BackfillRow {
    const { pass, catalog, xcoms } = this.parts;
    const { dagId, reprocess = "NONE", maxActiveRuns = DEFAULT_MAX_ACTIVE_RUNS } = request;
    const dag = catalog.requireInService(dagId);
    parseWith(wholeNumber(1), maxActiveRuns, "maxActiveRuns");
    const rival = [...this.#byId.values()].find(
      ({ row }) => row.dagKey === dag.row.key && row.fromDate <= to && from <= row.toDate,
    );
    if (rival) throw new DagwireError("CONFLICT", `Backfill ${rival.row.id} is still working on part of this range.`);
    const id = pass.newId();
    const row: BackfillRow = {
      id,
      dagKey: dag.row.key,
      state: "RUNNING",
      fromDate: from,
      toDate: to,
      position: from,
      reprocess,
      maxActiveRuns,
      params: xcoms.keep(id, params.givenParams ?? params.params),
      keepParams: null,
      timetable: null,
      tasks: null,
      reached: null,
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
    const { queues, loader, reads } = this.parts;
    const { dag, row, limit } = backfill;
    const room = Math.min(limit.room, 1_000);
    const ahead: Interval[] = [];
    for (const interval of dag.version.timetable.between(position, row.toDate)) {
      if (ahead.push(interval) > room + LOOK_AHEAD) break;
    }
    const { slotsTaken } = dag;
    const existing = await existingRuns(reads.runs, dag, ahead);
    const redone = ahead.flatMap((interval) =>
      actionFor(row.reprocess, existing(interval)) === "REPROCESS" ? (existing(interval)?.id ?? []) : [],
    );
    const snapshots = await loader.snapshots(await reads.runs.byIds(redone.slice(0, Math.max(0, room))), true);
    return () => {
      backfill.stepping = false;
      queues.loosened.add(limit);
      if (row.state === "RUNNING" && dag.slotsTaken === slotsTaken)
        this.#advance(backfill, ahead, room, existing, snapshots);
    };
  }

  #advance(
    { dag, row }: Backfill,
    ahead: Interval[],
    room: number,
    existing: ExistingRuns,
    snapshots: RunSnapshot[],
  ): void {
    const { pass, queues, loader, lifecycle, parsing, repairs } = this.parts;
    const givenParams = dag.version.manifest.paramsParsedByWorker ? row.params : null;
    const params: Params = { params: row.params, givenParams, revivedParams: null, concurrencyKey: null };
    let left = room;
    let done = 0;
    pass.work.put("backfill", row);
    for (const interval of ahead.slice(0, room + LOOK_AHEAD)) {
      const found = existing(interval);
      const action = actionFor(row.reprocess, found);
      if (action === "SKIP") row.skipped++;
      else if (left-- <= 0) break;
      else if (action === "CREATE") {
        const { start, end } = interval;
        const fields = {
          logicalDate: start,
          slot: start,
          intervalStart: start,
          intervalEnd: end,
          triggeredBy: row.createdBy,
        };
        queues.enqueue(lifecycle.create(dag, params, { type: "BACKFILL", backfillId: row.id, ...fields }, dag.owner));
      } else {
        const run = loader.adopt(snapshots.find((snapshot) => snapshot.row.id === found?.id) as RunSnapshot);
        run.row.backfillId = row.id;
        lifecycle.setParams(run, params);
        repairs.repairRun(run, { action: "CLEAR" });
      }
      done++;
    }
    if (needsParsing(params) && left < room) parsing.note(dag);
    row.position = ahead[done]?.start ?? null;
  }
}
