import { DagwireError, isFinalRunState, parseWith, wholeNumber } from "../../sdk/contract/index.js";
import type { Interval } from "../core/timetable/types.js";
import type { BackfillRow } from "../store/generated/rows.js";
import type { ActiveRun } from "./active-run.js";
import { actionFor, type BackfillPlan, type ExistingRuns, existingRuns } from "./backfill-plan.js";
import type { DagState } from "./dag-state.js";
import type { Engine } from "./engine.js";
import { Quota, type QuotaOwner } from "./lane.js";
import { repairRun } from "./repair.js";
import type { RunSnapshot } from "./runs.js";
import type { BackfillRequest, Caller } from "./types.js";

const DEFAULT_MAX_ACTIVE_RUNS = 10;
/** Intervals looked at in one step, beyond those that there is room to run. */
const LOOK_AHEAD = 100;

/** A backfill under way: a stored position in the DAG's timetable, with its own limit on active runs. */
export class Backfill implements QuotaOwner {
  readonly row: BackfillRow;
  readonly dag: DagState;
  readonly quota: Quota;
  readonly keyLimit = Number.POSITIVE_INFINITY;
  readonly #engine: Engine;
  #stepping = false;

  constructor(engine: Engine, dag: DagState, row: BackfillRow) {
    this.#engine = engine;
    this.dag = dag;
    this.row = row;
    this.quota = new Quota(this, dag.row.key);
  }

  get runLimit(): number {
    return this.row.state === "RUNNING" && !this.dag.row.paused ? this.row.maxActiveRuns : 0;
  }

  /** Which intervals have runs already takes a read, so the runs come in the next pass. */
  produce(): boolean {
    const { position } = this.row;
    if (position === null) {
      if (this.quota.lanes.size === 0) this.#engine.backfills.end(this, "COMPLETED");
    } else if (!this.#stepping) {
      this.#stepping = true;
      this.#engine.defer(() => this.#step(position));
    }
    return false;
  }

  async #step(position: number): Promise<() => void> {
    const { reads, runs, admission } = this.#engine;
    const { dag, row } = this;
    const room = Math.min(this.quota.room, 1_000);
    const ahead: Interval[] = [];
    for (const interval of dag.version.timetable.between(position, row.toDate)) {
      if (ahead.push(interval) > room + LOOK_AHEAD) break;
    }
    const { slotsTaken } = dag;
    const existing = await existingRuns(reads, dag, ahead);
    const redone = ahead.flatMap((interval) =>
      actionFor(row.reprocess, existing(interval)) === "REPROCESS" ? (existing(interval)?.id ?? []) : [],
    );
    const snapshots = await runs.snapshots(await reads.runs(redone.slice(0, Math.max(0, room))), true);
    return () => {
      this.#stepping = false;
      admission.loosen(this.quota);
      if (row.state === "RUNNING" && dag.slotsTaken === slotsTaken) this.#advance(ahead, room, existing, snapshots);
    };
  }

  #advance(ahead: Interval[], room: number, existing: ExistingRuns, snapshots: RunSnapshot[]): void {
    const { runs, changes } = this.#engine;
    const { dag, row } = this;
    const limit = room + LOOK_AHEAD;
    let left = room;
    let done = 0;
    changes.batch.put("backfill", row);
    for (const interval of ahead.slice(0, limit)) {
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
        runs.create(dag, { value: {}, text: row.params }, { type: "BACKFILL", backfillId: row.id, ...fields });
      } else {
        const run = runs.adopt(snapshots.find((snapshot) => snapshot.row.id === found?.id) as RunSnapshot);
        run.row.backfillId = row.id;
        run.row.params = row.params;
        run.forgetInfo();
        repairRun(this.#engine, run, { action: "CLEAR" });
      }
      done++;
    }
    row.position = ahead[done]?.start ?? null;
  }
}

/** The backfills that have not ended. */
export class Backfills {
  readonly #engine: Engine;
  readonly #byId = new Map<string, Backfill>();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  load(rows: BackfillRow[]): void {
    for (const row of rows) this.#add(this.#engine.catalog.byKey(row.dagKey), row);
  }

  get(id: string): Backfill | undefined {
    return this.#byId.get(id);
  }

  of({ row }: ActiveRun): Backfill | undefined {
    return row.backfillId === null ? undefined : this.#byId.get(row.backfillId);
  }

  ofDag(dag: DagState): Backfill[] {
    return [...this.#byId.values()].filter((backfill) => backfill.dag === dag);
  }

  loosenAll(dag: DagState): void {
    for (const { quota } of this.ofDag(dag)) this.#engine.admission.loosen(quota);
  }

  create(request: BackfillRequest, { from, to, total }: BackfillPlan, caller: Caller): BackfillRow {
    const { catalog, changes, now } = this.#engine;
    const { dagId, reprocess = "NONE", maxActiveRuns = DEFAULT_MAX_ACTIVE_RUNS } = request;
    const dag = catalog.requireInService(dagId);
    parseWith(wholeNumber(1), maxActiveRuns, "maxActiveRuns");
    const rival = this.ofDag(dag).find(({ row }) => row.fromDate <= to && from <= row.toDate);
    if (rival) throw new DagwireError("CONFLICT", `Backfill ${rival.row.id} is still working on part of this range.`);
    const row: BackfillRow = {
      id: this.#engine.newId(),
      dagKey: dag.row.key,
      state: "RUNNING",
      fromDate: from,
      toDate: to,
      position: from,
      reprocess,
      maxActiveRuns,
      params: dag.version.params(request.params).text,
      total,
      keepParams: null,
      timetable: null,
      tasks: null,
      reached: null,
      skipped: 0,
      createdBy: JSON.stringify(caller.actor),
      createdAt: now,
      endedAt: null,
    };
    changes.batch.insert("backfill", row);
    changes.audit(caller, "backfillCreate", dagId, { backfillId: row.id, intervals: total, reprocess });
    this.#add(dag, row);
    return { ...row };
  }

  setState(backfill: Backfill, state: "RUNNING" | "PAUSED" | "CANCELLED", caller: Caller): BackfillRow {
    const { changes, admission, runs } = this.#engine;
    const { row, dag, quota } = backfill;
    const action = { RUNNING: "backfillResume", PAUSED: "backfillPause", CANCELLED: "backfillCancel" }[state];
    changes.audit(caller, action, dag.id, { backfillId: row.id });
    row.state = state;
    changes.batch.put("backfill", row);
    admission.loosen(quota);
    if (state === "CANCELLED") {
      const own = [...runs.all].filter((run) => run.row.backfillId === row.id && !isFinalRunState(run.state));
      for (const run of own) runs.stop(run, "CANCELLED");
      this.end(backfill, state);
    }
    return { ...row };
  }

  end({ row }: Backfill, state: "COMPLETED" | "CANCELLED"): void {
    row.state = state;
    row.endedAt = this.#engine.now;
    this.#engine.changes.batch.put("backfill", row);
    this.#byId.delete(row.id);
  }

  #add(dag: DagState, row: BackfillRow): void {
    const backfill = new Backfill(this.#engine, dag, row);
    this.#byId.set(row.id, backfill);
    this.#engine.admission.loosen(backfill.quota);
  }
}
