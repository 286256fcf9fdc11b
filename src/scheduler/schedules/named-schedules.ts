import { DagwireError } from "../../../sdk/contract/index.js";
import { createTimetable, dueAt } from "../../core/timetable/index.js";
import type { Interval, Timetable } from "../../core/timetable/types.js";
import type { NamedScheduleRow } from "../../store/generated/rows.js";
import type { ScheduleReads, WaitingSchedules } from "../../store/reads/schedules.js";
import type { Catalog } from "../catalog/catalog.js";
import type { DagState } from "../catalog/dag-state.js";
import { checkParams, needsParsing, type Params } from "../catalog/params.js";
import { JUMP_MS } from "../pass/guarded-clock.js";
import { getOrAdd } from "../pass/maps.js";
import type { Pass } from "../pass/pass.js";
import type { Timer } from "../pass/timers.js";
import type { RunLifecycle } from "../runs/lifecycle.js";
import type { ParamsParsing } from "../runs/parsing.js";
import { keyFor, type RunQueues } from "../runs/run-queues.js";
import { forgetFuture, nextInterval, scheduledRun, startMadeRun } from "./position.js";

const SMALLEST_PAGE = 16;
const LARGEST_PAGE = 1_000;
const QUEUES_PER_READ = 50;

/** What memory knows of a DAG's named schedules. */
interface Agenda {
  /** Some that are due, by their stored ids, the longest due first. */
  due: Map<string, NamedScheduleRow>;
  /** Whether the store may hold more that are due, apart from those that wait for a run queue. */
  more: boolean;
  /** For the next that falls due. */
  timer?: Timer;
  /** The run queues that had no room for a schedule's run. */
  fullQueues: Set<string>;
  reading: boolean;
}

interface Parts {
  pass: Pass;
  catalog: Catalog;
  queues: RunQueues;
  lifecycle: RunLifecycle;
  parsing: ParamsParsing;
  reads: ScheduleReads;
}

/** Creates the runs of named schedules. They wait in the store, and are read a page at a time when there is room. */
export class NamedSchedules {
  readonly #agendas = new WeakMap<DagState, Agenda>();

  constructor(private readonly parts: Parts) {}

  load(stored: WaitingSchedules[]): void {
    for (const { dagKey, waitsFor, firstAt } of stored) {
      const dag = this.parts.catalog.byKey(dagKey);
      if (waitsFor) this.#agenda(dag).fullQueues.add(waitsFor);
      else this.#wakeBy(dag, firstAt);
    }
    if (stored.length > 0) this.#forgetFuture();
  }

  /** Works out the next interval, stores the row and waits for it. */
  plan(
    dag: DagState,
    row: NamedScheduleRow,
    timetable: Timetable = createTimetable(JSON.parse(row.timetable)),
  ): Interval | null {
    const { pass } = this.parts;
    const next = row.paused ? null : nextInterval(timetable, row, pass.now);
    row.nextRunAt = next && dueAt(next);
    row.waitsFor = "";
    pass.work.put("namedSchedule", row);
    this.forget(dag, row.id);
    this.#wakeBy(dag, row.nextRunAt);
    return next;
  }

  /** The copy in memory is out of date. */
  forget(dag: DagState, id: string): void {
    this.#agendas.get(dag)?.due.delete(id);
  }

  /** There is room for a run: makes one if one is due. */
  startDueRun(dag: DagState): boolean {
    const { queues, parsing } = this.parts;
    const agenda = this.#agendas.get(dag);
    if (!agenda || parsing.isWaiting(dag)) return false;
    // Runs that a worker must parse take no room until then, so all that will fit are made at once.
    const wanted = dag.version.manifest.paramsParsedByWorker ? Math.min(queues.limitOf(dag).room, LARGEST_PAGE) : 1;
    let made = 0;
    for (const row of agenda.due.values()) {
      if (this.#take(dag, row) && ++made === wanted) break;
    }
    if (agenda.due.size === 0 && !agenda.reading) this.#read(dag, agenda);
    return made > 0;
  }

  /** True if it made a run. */
  #take(dag: DagState, row: NamedScheduleRow): boolean {
    const { pass, lifecycle, parsing } = this.parts;
    const timetable = createTimetable(JSON.parse(row.timetable));
    // Without catch-up, a later interval may have become the latest while there was no room.
    const interval = nextInterval(timetable, row, pass.now);
    if (!interval || dueAt(interval) > pass.now) {
      this.plan(dag, row, timetable);
      return false;
    }
    const { params, refusal } = paramsOf(dag, row);
    const key = keyFor(dag, needsParsing(params) ? { ...params, keyParams: row.keyParams } : params);
    if (!this.#hasRoom(dag, key)) {
      this.forget(dag, row.id);
      this.#agenda(dag).fullQueues.add(key);
      if (row.waitsFor !== key) pass.work.put("namedSchedule", Object.assign(row, { waitsFor: key }));
      return false;
    }

    row.lastIntervalStart = interval.start;
    row.lastIntervalEnd = interval.end;
    const supersededAt = this.plan(dag, row, timetable)?.end;
    const fields = {
      ...scheduledRun(interval, Math.max(row.activeSince, dag.row.activeSince)),
      scheduleId: row.id,
      supersededAt,
    };
    const run = lifecycle.create(dag, params, fields, dag.owner);
    if (refusal) lifecycle.stop(run, "FAILED", refusal);
    else if (needsParsing(params)) parsing.note(dag);
    else startMadeRun(this.parts, run);
    return true;
  }

  /** Runs that already wait under a concurrency key go first. */
  #hasRoom(dag: DagState, key: string): boolean {
    const replaces = dag.version.manifest.concurrency?.onLimit !== undefined;
    const queue = key && !replaces ? this.parts.queues.limitOf(dag).queues.get(key) : undefined;
    return !queue || (queue.room > 0 && !queue.waiting);
  }

  #read(dag: DagState, agenda: Agenda): void {
    const { pass, queues, reads } = this.parts;
    const limit = queues.limitOf(dag);
    const opened = (): string[] => [...agenda.fullQueues].filter((key) => this.#hasRoom(dag, key));
    if (!agenda.more && opened().length === 0) return;
    agenda.reading = true;
    pass.defer(dag.owner, async () => {
      const { now } = pass;
      const { more } = agenda;
      agenda.more = false;
      const take = Math.min(Math.max(limit.room, SMALLEST_PAGE), LARGEST_PAGE);
      const keys = opened().slice(0, QUEUES_PER_READ);
      const [fresh, waiting] = await Promise.all([
        more ? reads.due(dag.row.key, now, take) : { rows: [], nextAt: null },
        Promise.all(keys.map((key) => reads.waitingFor(dag.row.key, key, SMALLEST_PAGE))),
      ]);
      return () => {
        for (const [index, key] of keys.entries()) {
          if ((waiting[index]?.length ?? 0) < SMALLEST_PAGE) agenda.fullQueues.delete(key);
        }
        const rows = [...waiting.flat(), ...fresh.rows].sort((a, b) => (a.nextRunAt ?? 0) - (b.nextRunAt ?? 0));
        agenda.due = new Map(rows.map((row) => [row.id, row]));
        agenda.reading = false;
        this.#wakeBy(dag, fresh.nextAt);
        queues.loosened.add(limit);
      };
    });
  }

  #wakeBy(dag: DagState, at: number | null): void {
    const { pass, queues } = this.parts;
    if (at === null) return;
    const agenda = this.#agenda(dag);
    const wake = (): void => {
      agenda.more = true;
      queues.loosened.add(queues.limitOf(dag));
    };
    if (at <= pass.now) wake();
    else if (!agenda.timer || at < agenda.timer.at) {
      pass.timers.cancel(agenda.timer);
      const fire = (): void => {
        agenda.timer = undefined;
        wake();
      };
      agenda.timer = pass.timers.add(at, fire, dag.owner);
    }
  }

  #forgetFuture(after?: NamedScheduleRow): void {
    const { pass, catalog, reads } = this.parts;
    pass.defer(undefined, async () => {
      const rows = await reads.datedAfter(pass.now + JUMP_MS, after, LARGEST_PAGE);
      return () => {
        for (const row of rows) {
          if (forgetFuture(JSON.parse(row.timetable), row, pass.now)) this.plan(catalog.byKey(row.dagKey), row);
        }
        if (rows.length === LARGEST_PAGE) this.#forgetFuture(rows.at(-1));
      };
    });
  }

  #agenda(dag: DagState): Agenda {
    return getOrAdd(this.#agendas, dag, () => ({
      due: new Map(),
      more: false,
      fullQueues: new Set<string>(),
      reading: false,
    }));
  }
}

/** A later version may refuse params that were right when they were set. That fails the run, and holds up no other. */
function paramsOf({ version }: DagState, row: NamedScheduleRow): { params: Params; refusal?: string } {
  try {
    return { params: checkParams(version, row.params) };
  } catch (error) {
    if (!(error instanceof DagwireError)) throw error;
    return {
      params: { params: row.params, givenParams: null, revivedParams: null, keyParams: null },
      refusal: error.message,
    };
  }
}
