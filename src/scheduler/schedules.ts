import type { Json, JsonText } from "../../sdk/contract/index.js";
import { assetsIn, isSatisfied } from "../core/assets.js";
import type { Interval } from "../core/timetable/types.js";
import type { AssetEventRow } from "../store/generated/rows.js";
import type { ActiveRun } from "./active-run.js";
import type { DagState } from "./dag-state.js";
import type { Engine } from "./engine.js";
import { getOrAdd } from "./maps.js";
import type { TaskInstance } from "./task-instance.js";
import type { Version } from "./version.js";

export interface PendingEvent {
  asset: string;
  id: string;
  at: string;
  extra: Json;
  /** Present if it replaced earlier events of the asset, so that they can be found again. */
  firstId?: string;
}

export function consumedAssets({ manifest: { schedule } }: Version): string[] {
  return schedule?.kind === "assets" ? assetsIn(schedule.condition) : [];
}

/** Creates the runs that time and assets call for. As in Airflow, a run is created only when there is room for it. */
export class Schedules {
  readonly #engine: Engine;
  readonly #consumers = new Map<string, Set<DagState>>();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  listen(dag: DagState): void {
    for (const asset of consumedAssets(dag.version)) getOrAdd(this.#consumers, asset, () => new Set()).add(dag);
  }

  stopListening(dag: DagState): void {
    for (const asset of consumedAssets(dag.version)) this.#consumers.get(asset)?.delete(dag);
    this.#engine.timers.cancel(dag.timer);
  }

  preview(dag: DagState, count: number): Interval[] {
    const intervals: Interval[] = [];
    const now = this.#engine.options.clock.now();
    for (let last = lastInterval(dag); intervals.length < count && !dag.row.removed; ) {
      last = dag.version.timetable.next(last, now, dag.row.scheduledSince);
      if (!last) break;
      intervals.push(last);
    }
    return intervals;
  }

  /** Works out the next interval and waits for it. */
  plan(dag: DagState): void {
    const { timers, admission, now } = this.#engine;
    const { row, version } = dag;
    timers.cancel(dag.timer);
    const active = this.#isActive(dag) && version.manifest.schedule !== undefined;
    const next = active ? version.timetable.next(lastInterval(dag), now, row.scheduledSince) : null;
    dag.next = next;
    if (row.nextRunAt !== (next?.end ?? null)) {
      row.nextRunAt = next?.end ?? null;
      dag.save();
    }
    if (next) dag.timer = timers.add(next.end, () => this.#fallDue(dag, next));
    else if (active) admission.loosen(dag.quota);
  }

  /** There is room for a run: starts one if one is due. */
  startDueRun(dag: DagState): boolean {
    const { admission, runs, now } = this.#engine;
    const { row, version } = dag;
    const { schedule, catchup } = version.manifest;
    const byAssets = schedule?.kind === "assets" && row.pendingAssets !== null && this.#isActive(dag);
    if (!byAssets && !(dag.next && dag.next.end <= now)) return false;
    const params = version.params(undefined);
    if (!admission.hasRoomFor(dag, params.value)) return false;

    let run: ActiveRun | undefined;
    if (byAssets) {
      if (!isSatisfied(schedule.condition, new Set(pendingEvents(dag).map(({ asset }) => asset)))) return false;
      run = runs.create(dag, params, { type: "ASSET", logicalDate: now, assetEvents: row.pendingAssets }, false);
      row.pendingAssets = null;
      dag.save();
    } else {
      // Without catch-up, a later interval may have become the latest while there was no room.
      const interval = catchup ? dag.next : version.timetable.next(lastInterval(dag), now, row.scheduledSince);
      if (interval && interval.end <= now) run = this.#createScheduled(dag, interval, false);
      else this.plan(dag);
    }
    if (!run) return false;
    admission.occupy(run);
    runs.start(run);
    return true;
  }

  recordAssetEvent(asset: string, extra: JsonText | null, producer?: TaskInstance): AssetEventRow {
    const { now, changes, admission } = this.#engine;
    const id = this.#engine.newId();
    const source = {
      dagKey: producer?.run.row.dagKey ?? null,
      runId: producer?.runId ?? null,
      taskId: producer?.taskId ?? null,
    };
    const row = { id, asset: JSON.stringify(asset), extra, ...source, createdAt: now };
    changes.batch.insert("assetEvent", row);
    for (const dag of this.#consumers.get(asset) ?? []) {
      if (!this.#isActive(dag)) continue;
      const pending = pendingEvents(dag);
      const replaced = pending.find((other) => other.asset === asset);
      const firstId = replaced?.firstId ?? replaced?.id;
      const event = { asset, id, at: new Date(now).toISOString(), extra: JSON.parse(extra ?? "null"), firstId };
      dag.row.pendingAssets = JSON.stringify([...pending.filter((other) => other !== replaced), event]);
      dag.save();
      admission.loosen(dag.quota);
    }
    return row;
  }

  #isActive({ row }: DagState): boolean {
    return this.#engine.options.schedules && !row.paused && !row.removed;
  }

  #fallDue(dag: DagState, interval: Interval): void {
    const { admission, timers } = this.#engine;
    const { deadlineMs } = dag.version.manifest;
    admission.loosen(dag.quota);
    if (deadlineMs === undefined || interval.end < dag.row.activeSince) return;
    // A run that never got room is created in the queue after all, so that it can be reported late.
    const force = (): void => {
      if (!this.#createScheduled(dag, interval, true)) dag.timer = timers.add(this.#engine.now + 100, force);
    };
    dag.timer = timers.add(Math.max(interval.end + deadlineMs, this.#engine.now + 1), force);
  }

  #createScheduled(dag: DagState, interval: Interval, queue: boolean): ActiveRun | undefined {
    const { start, end } = interval;
    const mayExist = start <= (dag.row.latestSlot ?? Number.NEGATIVE_INFINITY);
    if (mayExist && (dag.freeInterval?.start !== start || dag.freeInterval.end !== end)) {
      this.#checkInterval(dag, interval);
      return undefined;
    }
    // An interval that ended before the DAG was active is not late on that account.
    const deadlineAt = end >= dag.row.activeSince ? end : undefined;
    const fields = {
      logicalDate: start,
      slot: start,
      intervalStart: start,
      intervalEnd: end,
      runAfter: end,
      deadlineAt,
    };
    const run = this.#engine.runs.create(dag, dag.version.params(undefined), { type: "SCHEDULED", ...fields }, queue);
    this.#pass(dag, interval);
    return run;
  }

  /** A backfill, or an earlier schedule, may have covered the interval already. */
  #checkInterval(dag: DagState, interval: Interval): void {
    if (dag.checkingInterval) return;
    dag.checkingInterval = true;
    const { version } = dag;
    this.#engine.defer(async ({ reads, admission }) => {
      const { slotsTaken } = dag;
      const existing = await reads.runsInSlots(dag.row.key, interval.start, interval.start);
      return () => {
        dag.checkingInterval = false;
        admission.loosen(dag.quota);
        if (dag.slotsTaken !== slotsTaken || dag.version !== version || !dag.next) return;
        if (existing.some(({ intervalEnd }) => intervalEnd === interval.end)) this.#pass(dag, interval);
        else dag.freeInterval = interval;
      };
    });
  }

  #pass(dag: DagState, { start, end }: Interval): void {
    dag.row.lastIntervalStart = start;
    dag.row.lastIntervalEnd = end;
    dag.save();
    this.plan(dag);
  }
}

function lastInterval({ row }: DagState): Interval | null {
  const { lastIntervalStart: start, lastIntervalEnd: end } = row;
  return start === null || end === null ? null : { start, end };
}

function pendingEvents({ row }: DagState): PendingEvent[] {
  return JSON.parse(row.pendingAssets ?? "[]");
}
