import { DAY, SECOND } from "../../../sdk/contract/duration.js";
import type { Manifest, Schedule } from "../../../sdk/contract/index.js";
import { conditionOf } from "../assets.js";
import type { DagDescription, Delta, TimetableDescription } from "../description.js";
import { Unsupported } from "./unsupported.js";

export type Interval = [start: number, end: number, runAfter: number];
export interface Dates {
  earliest: number | null;
  latest: number | null;
}
/** Asks the DAG's own timetable for the intervals after `last`. */
export type ListIntervals = (query: Dates & { last: Interval | null; count: number }) => Promise<Interval[]>;

/** Intervals are listed in whole batches, so that the list, and with it the version, seldom changes. */
const BATCH = 1_000;
const MOST_INTERVALS = 25 * BATCH;
const UNIT_SECONDS: Record<string, number> = { days: 86_400, hours: 3_600, minutes: 60, seconds: 1 };

/** Undefined for a `relativedelta` that sets a field, such as the weekday, in place of adding to it. */
function lengthOf(delta: Delta = 0): { months: number; seconds: number } | undefined {
  if (typeof delta === "number") return { months: 0, seconds: delta };
  const { years = 0, months = 0, ...rest } = delta;
  const seconds = Object.entries(rest).reduce((sum, [unit, count]) => sum + count * (UNIT_SECONDS[unit] ?? NaN), 0);
  return Number.isNaN(seconds) ? undefined : { months: years * 12 + months, seconds };
}

function isoDuration({ months, seconds }: { months: number; seconds: number }): string {
  const part = (count: number, unit: string): string => (count ? count + unit : "");
  const [days, hours, minutes] = [seconds / 86_400, (seconds / 3_600) % 24, (seconds / 60) % 60].map(Math.floor);
  const time = part(hours as number, "H") + part(minutes as number, "M") + part(seconds % 60, "S");
  return `P${part(months, "M")}${part(days as number, "D")}${time && `T${time}`}`;
}

/** Undefined for a timetable that only Python can follow. */
function builtIn({ kind, options }: TimetableDescription): Schedule | undefined {
  const [every, lookback] = [lengthOf(options.delta), lengthOf(options.interval)];
  if (!every || !lookback || lookback.months > 0) return undefined;
  const trigger = kind.endsWith("TriggerTimetable") ? { lookbackMs: lookback.seconds * SECOND } : {};
  const expression = options.expression ?? options.expressions;
  if (expression) return { kind: "cron", expression, ...trigger };
  if (options.delta) return { kind: "every", duration: isoDuration(every), ...trigger };
  if (kind === "OnceTimetable") return { kind: "once" };
  return kind === "ContinuousTimetable" ? { kind: "continuous" } : undefined;
}

/** Lists a whole batch beyond `now`. Undefined if that takes too many. */
async function listAhead(list: ListIntervals, dates: Dates, now: number): Promise<Interval[] | undefined> {
  const intervals: Interval[] = [];
  while (intervals.length < MOST_INTERVALS) {
    const batch = await list({ ...dates, last: intervals.at(-1) ?? null, count: BATCH });
    intervals.push(...batch);
    if (intervals.some(([start], index) => index > 0 && start <= (intervals[index - 1] as Interval)[0])) {
      throw new Unsupported("a timetable whose intervals do not each start after the one before");
    }
    if (batch.length < BATCH || (batch[0] as Interval)[2] > now) return intervals;
  }
  return undefined;
}

async function listed(dag: DagDescription, dates: Dates, list: ListIntervals, now: number): Promise<Interval[]> {
  const from = (earliest: number): Promise<Interval[] | undefined> => listAhead(list, { ...dates, earliest }, now);
  const intervals =
    (await from(dates.earliest ?? Date.UTC(new Date(now).getUTCFullYear(), 0))) ??
    (dag.catchup ? undefined : await from((Math.floor(now / DAY) - 1) * DAY));
  if (intervals) return intervals;
  throw new Unsupported(`a custom timetable with more than ${MOST_INTERVALS - BATCH} intervals to catch up on`);
}

function zoneName(zone: string | number): string {
  if (typeof zone === "string") return zone;
  return (zone < 0 ? "-" : "+") + new Date(Math.abs(zone) * SECOND).toISOString().slice(11, 16);
}

/** As in Airflow, tasks' own dates widen the DAG's. */
export function datesOf({ start_date, end_date, tasks, catchup }: DagDescription): Dates {
  const starts = [start_date, ...tasks.map((task) => task.start_date)].filter((at) => at !== null);
  const ends = tasks.map((task) => task.end_date).filter((at) => at !== null);
  const allEnd = tasks.length > 0 && ends.length === tasks.length;
  return {
    // `datetime.min` is a way to say "always".
    earliest: starts.length > 0 ? Math.max(Math.min(...starts), catchup ? Number.NEGATIVE_INFINITY : 0) : null,
    latest: allEnd ? Math.max(...ends, end_date ?? Number.NEGATIVE_INFINITY) : end_date,
  };
}

export async function timingOf(
  dag: DagDescription,
  list: ListIntervals,
  now: number,
): Promise<Pick<Manifest, "schedule" | "timezone" | "startDate" | "endDate">> {
  const { assets, inner } = dag.timetable;
  const timetable = inner ?? dag.timetable;
  const dates = datesOf(dag);
  const timing = {
    timezone: zoneName(timetable.options.timezone ?? dag.timezone),
    startDate: dates.earliest === null ? undefined : new Date(dates.earliest).toISOString(),
    endDate: dates.latest === null ? undefined : new Date(dates.latest).toISOString(),
  };
  const condition = assets ? conditionOf(assets) : undefined;
  if (timetable.kind === "NullTimetable" || timetable.kind === "AssetTriggeredTimetable") {
    const waits = condition !== undefined && Object.values(condition).flat().length > 0;
    return { ...timing, schedule: waits ? { kind: "assets", condition } : undefined };
  }
  if (timetable.options.run_immediately && dates.earliest === null) {
    throw new Unsupported("run_immediately without a start_date");
  }
  const schedule = builtIn(timetable) ?? {
    kind: "intervals",
    description: timetable.summary,
    intervals: await listed(dag, dates, list, now),
  };
  return { ...timing, schedule: { ...schedule, assets: condition } as Schedule };
}
