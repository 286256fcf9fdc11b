import { checkTimezone } from "../../../sdk/contract/instant.js";
import { cronCadence } from "./cron.js";
import { EveryCadence } from "./every.js";
import type { Cadence, Interval, Timetable, TimetableSpec } from "./types.js";

export type { Interval, Timetable, TimetableSpec } from "./types.js";

const SHORTEST_GRACE_MS = 300_000;

export const dueAt = ({ end, runAfter = end }: Interval): number => runAfter;

const moment = (at: number): Interval => ({ start: at, end: at });

/** Throws INVALID_DAG for a bad cron expression, time zone or duration. */
export function createTimetable(spec: TimetableSpec): Timetable {
  const { schedule, timezone, catchup = false } = spec;
  checkTimezone(timezone, "The timezone", "INVALID_DAG");
  const earliest = spec.startDate === undefined ? undefined : Date.parse(spec.startDate);
  const latest = spec.endDate === undefined ? Number.POSITIVE_INFINITY : Date.parse(spec.endDate);
  switch (schedule?.kind) {
    case "cron":
    case "every": {
      const cadence =
        schedule.kind === "cron"
          ? cronCadence([schedule.expression].flat(), timezone)
          : new EveryCadence(schedule.duration, earliest);
      if (schedule.lookbackMs === undefined) return repeating(cadence, earliest, latest, catchup);
      return atTicks(cadence, schedule.lookbackMs, earliest, latest, catchup);
    }
    case "intervals":
      return listed(schedule.intervals, earliest, latest, catchup);
    case "continuous":
      return continuous(earliest, latest);
    case "once":
      return once(earliest, latest);
    default:
      return { next: () => null, manual: moment, between: () => [] };
  }
}

function once(at: number | undefined, latest: number): Timetable {
  return {
    next: (last, _now, since) => (last || (at ?? since) > latest ? null : moment(at ?? since)),
    manual: moment,
    between: (from, to) => (at !== undefined && at >= from && at <= to ? [moment(at)] : []),
  };
}

function repeating(cadence: Cadence, startDate: number | undefined, latest: number, catchup: boolean): Timetable {
  const earliest = startDate === undefined ? undefined : cadence.ceil(startDate);
  return {
    contiguous: true,
    next(last, now, since) {
      // The last run's end is off the ticks if the schedule has changed since.
      const resumed = last ? cadence.floor(last.end) : (earliest ?? cadence.openAt(since));
      const first = Math.max(resumed, earliest ?? resumed);
      const start = catchup ? first : cadence.skipToLatest(first, now);
      return start > latest ? null : { start, end: cadence.after(start) };
    },
    manual: (at) => cadence.endedBy(at),
    *between(from, to) {
      let start: number | undefined;
      for (const tick of cadence.ticksFrom(from)) {
        if (start !== undefined) yield { start, end: tick };
        if (tick > to) return;
        start = tick;
      }
    },
  };
}

/** A run at each tick, for the time just before it: Airflow's trigger timetables. */
function atTicks(
  cadence: Cadence,
  lookbackMs: number,
  startDate: number | undefined,
  latest: number,
  catchup: boolean,
): Timetable {
  const endingAt = (end: number): Interval => ({ start: end - lookbackMs, end });
  /** A new DAG with no start date still takes a tick that has only just passed. */
  const firstTick = (since: number): number => {
    const [past, coming] = [cadence.floor(since), cadence.ceil(since)];
    return since - past <= Math.max((coming - past) / 10, SHORTEST_GRACE_MS) ? past : coming;
  };
  return {
    next(last, now, since) {
      const earliest = startDate === undefined ? undefined : cadence.ceil(startDate);
      const resumed = last ? cadence.after(last.end) : (earliest ?? firstTick(since));
      let tick = Math.max(resumed, earliest ?? resumed);
      if (!catchup && cadence.after(tick) <= now) tick = cadence.floor(now);
      return tick > latest ? null : endingAt(tick);
    },
    manual: endingAt,
    *between(from, to) {
      for (const tick of cadence.ticksFrom(from + lookbackMs)) {
        if (tick - lookbackMs > to) return;
        yield endingAt(tick);
      }
    },
  };
}

function listed(
  list: [start: number, end: number, runAfter: number][],
  earliest: number | undefined,
  latest: number,
  catchup: boolean,
): Timetable {
  const all = list.map(([start, end, runAfter]) => ({ start, end, runAfter }));
  const allowed = all.filter(({ start }) => start >= (earliest ?? start) && start <= latest);
  return {
    next(last, now, since) {
      const isOpen = ({ start, runAfter }: Required<Interval>): boolean =>
        (!last || start > last.start) && (catchup || runAfter >= since);
      const latestDue = catchup
        ? undefined
        : allowed.findLast((interval) => interval.runAfter <= now && isOpen(interval));
      return latestDue ?? allowed.find(isOpen) ?? null;
    },
    manual: moment,
    between: (from, to) => all.filter(({ start }) => start >= from && start <= to),
  };
}

function continuous(startDate: number | undefined, latest: number): Timetable {
  return {
    next(last, now, since) {
      const start = last?.end ?? startDate ?? since;
      // No two runs may have one logical date.
      const end = Math.max(now, start + 1);
      return end > latest ? null : { start, end };
    },
    manual: moment,
    between: () => [],
  };
}
