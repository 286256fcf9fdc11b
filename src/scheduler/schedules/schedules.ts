import type { AssetCondition } from "../../../sdk/contract/index.js";
import { assetConditionOf, isSatisfied } from "../../core/assets.js";
import { dueAt } from "../../core/timetable/index.js";
import type { Interval } from "../../core/timetable/types.js";
import type { SchedulerReads } from "../../store/reads/index.js";
import { type AssetEvents, intervalEvents, parseEvents } from "../catalog/asset-events.js";
import type { Catalog } from "../catalog/catalog.js";
import type { DagState } from "../catalog/dag-state.js";
import { checkParams, needsParsing } from "../catalog/params.js";
import { getOrAdd } from "../pass/maps.js";
import type { Pass } from "../pass/pass.js";
import type { Timer } from "../pass/timers.js";
import type { RunLifecycle } from "../runs/lifecycle.js";
import type { NewRun } from "../runs/new-run.js";
import type { ParamsParsing } from "../runs/parsing.js";
import type { RunQueues } from "../runs/run-queues.js";
import type { ActiveRun } from "../state/active-run.js";
import { nextUpdate } from "./interval-runs.js";
import type { NamedSchedules } from "./named-schedules.js";
import { forgetFuture, lastInterval, nextInterval, scheduledRun, startMadeRun } from "./position.js";

/** Where a DAG's schedule stands. */
interface Position {
  /** The next scheduled run's interval, and the timer for when it is due. */
  next: Interval | null;
  timer?: Timer;
  /** The next interval, if a read has shown that no run has it, and the DAG's `slotsTaken` at that read. */
  free?: Interval & { slotsTaken: number };
  checking: boolean;
}

interface Parts {
  pass: Pass;
  catalog: Catalog;
  assetEvents: AssetEvents;
  queues: RunQueues;
  lifecycle: RunLifecycle;
  parsing: ParamsParsing;
  reads: SchedulerReads;
  namedSchedules: NamedSchedules;
  /** False creates no runs. */
  schedules: boolean;
}

/** The interval that the schedule would take next, whether or not the DAG is paused. */
export function nextScheduled(dag: DagState, now: number): Interval | null {
  return nextInterval(dag.version.timetable, dag.row, now);
}

/** Creates the runs that time and assets call for. As in Airflow, a run is created only when there is room for it. */
export class Schedules {
  readonly #positions = new WeakMap<DagState, Position>();

  constructor(private readonly parts: Parts) {}

  preview(dag: DagState, count: number, now: number): Interval[] {
    const intervals: Interval[] = [];
    for (let last = lastInterval(dag.row); intervals.length < count && !dag.row.removed; ) {
      last = nextInterval(dag.version.timetable, dag.row, now, last);
      if (!last) break;
      intervals.push(last);
    }
    return intervals;
  }

  /** Works out the next interval and waits for it. */
  plan(dag: DagState): void {
    const { pass, catalog, queues, namedSchedules } = this.parts;
    const { row, version } = dag;
    const position = this.stop(dag);
    queues.limitOf(dag).produce ??= () =>
      this.#startDueRun(dag) || (this.#isActive(dag) && namedSchedules.startDueRun(dag));
    if (forgetFuture(version.manifest, row, pass.now)) catalog.save(dag);
    const next = this.#isActive(dag) && version.manifest.schedule ? nextScheduled(dag, pass.now) : null;
    position.next = next;
    if (row.nextRunAt !== (next && dueAt(next))) {
      row.nextRunAt = next && dueAt(next);
      catalog.save(dag);
    }
    if (next) position.timer = pass.timers.add(dueAt(next), () => this.#fallDue(dag, next), dag.owner);
  }

  stop(dag: DagState): Position {
    const position = this.#position(dag);
    this.parts.pass.timers.cancel(position.timer);
    position.next = null;
    return position;
  }

  #position(dag: DagState): Position {
    return getOrAdd(this.#positions, dag, () => ({ next: null, checking: false }));
  }

  /** There is room for a run: starts one if one is due. */
  #startDueRun(dag: DagState): boolean {
    const { pass, assetEvents, queues, parsing } = this.parts;
    const { row, version } = dag;
    const { next } = this.#position(dag);
    const condition =
      row.pendingAssets !== null && this.#isActive(dag) ? assetConditionOf(version.manifest.schedule) : undefined;
    if (
      condition !== undefined &&
      version.manifest.schedule?.kind === "assets" &&
      version.manifest.schedule.perInterval
    ) {
      if (!parsing.isWaiting(dag) && (queues.queueFor(dag, checkParams(version, "{}"))?.room ?? 1) > 0)
        this.#takeUpdate(dag, condition);
      return false;
    }
    const byAssets =
      condition !== undefined &&
      isSatisfied(condition, new Set(parseEvents(row.pendingAssets).map(({ asset }) => asset)));
    if ((!byAssets && !(next && dueAt(next) <= pass.now)) || parsing.isWaiting(dag)) return false;
    if ((queues.queueFor(dag, checkParams(version, "{}"))?.room ?? 1) <= 0 && !version.manifest.concurrency?.onLimit)
      return false;

    // A DAG that is not stored yet could not be quarantined, and its failing run would fail every deploy of it.
    if (dag.freshVersions.length > 0) {
      pass.afterCommit(() => pass.post(dag.owner, () => queues.loosened.add(queues.limitOf(dag))));
      return false;
    }

    let run: ActiveRun | undefined;
    if (byAssets) {
      const dates = { logicalDate: pass.now, intervalStart: pass.now, intervalEnd: pass.now };
      run = this.#create(dag, { type: "ASSET", ...dates, assetEvents: row.pendingAssets });
      assetEvents.consume(dag, run.row.id);
    } else {
      // Without catch-up, a later interval may have become the latest while there was no room.
      const { catchup, schedule } = version.manifest;
      const interval = catchup && schedule?.kind !== "continuous" ? next : nextScheduled(dag, pass.now);
      if (interval && dueAt(interval) <= pass.now) run = this.#createScheduled(dag, interval);
      else this.plan(dag);
    }
    if (run) startMadeRun(this.parts, run);
    return run !== undefined;
  }

  /** Queues the run, if any, that the oldest pending update causes. */
  #takeUpdate(dag: DagState, condition: AssetCondition): void {
    const { pass, assetEvents, queues, reads } = this.parts;
    const position = this.#position(dag);
    if (position.checking) return;
    position.checking = true;
    const { version } = dag;
    pass.defer(dag.owner, async () => {
      const pending = parseEvents(dag.row.pendingAssets);
      const update = pending.length > 0 ? await nextUpdate(reads, condition, pending) : undefined;
      return () => {
        position.checking = false;
        queues.loosened.add(queues.limitOf(dag));
        if (!update || dag.version !== version || !this.#isActive(dag)) return;
        const latestIn = (events: typeof pending): unknown => events.find(({ asset }) => asset === update.asset)?.id;
        // An event that has come since the read would be dropped with the rest.
        if (!update.restFrom && latestIn(parseEvents(dag.row.pendingAssets)) !== latestIn(pending)) return;
        assetEvents.advance(dag, update.asset, update.restFrom);
        if (!update.run) return;
        const { dates, events } = update.run;
        const run = this.#create(dag, { type: "ASSET", ...dates, assetEvents: intervalEvents(events) });
        assetEvents.keep(events, run.row.id);
        queues.enqueue(run);
      };
    });
  }

  #isActive(dag: DagState): boolean {
    return this.parts.schedules && dag.startsRuns && !dag.row.removed;
  }

  #fallDue(dag: DagState, interval: Interval): void {
    const { pass, queues } = this.parts;
    const { deadlineMs } = dag.version.manifest;
    const position = this.#position(dag);
    queues.loosened.add(queues.limitOf(dag));
    if (deadlineMs === undefined || dueAt(interval) < dag.row.activeSince) return;
    // A run that never got room is created in the queue after all, so that it can be reported late.
    const force = (): void => {
      const run = this.#createScheduled(dag, interval);
      if (run) queues.enqueue(run);
      else position.timer = pass.timers.add(pass.now + 100, force, dag.owner);
    };
    position.timer = pass.timers.add(Math.max(dueAt(interval) + deadlineMs, pass.now + 1), force, dag.owner);
  }

  #create(dag: DagState, fields: NewRun): ActiveRun {
    const run = this.parts.lifecycle.create(dag, checkParams(dag.version, "{}"), fields, dag.owner);
    if (needsParsing(run.row)) this.parts.parsing.note(dag);
    return run;
  }

  #createScheduled(dag: DagState, interval: Interval): ActiveRun | undefined {
    const { start, end } = interval;
    const { free } = this.#position(dag);
    const { latestSlot, lastIntervalStart } = dag.row;
    const mayExist = latestSlot !== null && (start <= latestSlot || latestSlot !== lastIntervalStart);
    if (mayExist && !(free?.start === start && free.end === end && free.slotsTaken === dag.slotsTaken)) {
      this.#checkInterval(dag, interval);
      return undefined;
    }
    const run = this.#create(dag, { ...scheduledRun(interval, dag.row.activeSince), slot: start });
    this.#moveOn(dag, interval);
    return run;
  }

  /** A backfill, or an earlier schedule, may have covered the interval already. */
  #checkInterval(dag: DagState, interval: Interval): void {
    const { pass, queues, reads } = this.parts;
    const position = this.#position(dag);
    if (position.checking) return;
    position.checking = true;
    const { version } = dag;
    pass.defer(dag.owner, async () => {
      const { slotsTaken } = dag;
      const existing = await reads.runs.inSlots(dag.row.key, interval.start, interval.start);
      // A backfill under another schedule has other ticks.
      const middle = Math.floor((interval.start + interval.end) / 2);
      const around = version.timetable.contiguous
        ? await reads.backfills.runBefore(dag.row.key, middle + 1)
        : undefined;
      const backfilled = around?.type === "BACKFILL" && around.end > middle;
      return () => {
        position.checking = false;
        queues.loosened.add(queues.limitOf(dag));
        if (dag.slotsTaken !== slotsTaken || dag.version !== version || !position.next) return;
        if (backfilled || existing.some(({ intervalEnd }) => intervalEnd === interval.end)) this.#moveOn(dag, interval);
        else position.free = { ...interval, slotsTaken };
      };
    });
  }

  #moveOn(dag: DagState, { start, end }: Interval): void {
    dag.row.lastIntervalStart = start;
    dag.row.lastIntervalEnd = end;
    this.parts.catalog.save(dag);
    this.plan(dag);
  }
}
