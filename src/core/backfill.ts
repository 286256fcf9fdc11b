// Which intervals a backfill deals with, given the runs that a DAG already has. Those may come from an earlier schedule.
import type { Interval, Timetable } from "./timetable/types.js";

/** An interval of a backfill, with the run that has it, if one does. */
export interface BackfillInterval<Run> extends Interval {
  run?: Run;
}

/** The first and last logical dates. */
export interface Range {
  from: number;
  to: number;
}

/**
 * The intervals in a range, oldest first. `runs` are the scheduled and backfill runs in order of their starts,
 * from the last one before the range. Each that starts in the range is listed as it is, and the timetable fills
 * what they leave, so that no time is covered twice.
 */
export async function* backfillIntervals<Run extends Interval>(
  timetable: Timetable,
  range: Range,
  runs: AsyncIterable<Run> | Iterable<Run>,
): AsyncGenerator<BackfillInterval<Run>> {
  const between = timetable.contiguous ? fillGap : ticksBetween;
  let previous: Interval | undefined;
  for await (const run of runs) {
    yield* between(timetable, range, previous, run);
    if (run.start > range.to) return;
    if (run.start >= range.from && run.start !== previous?.start) yield { start: run.start, end: run.end, run };
    previous = { start: run.start, end: Math.max(run.end, previous?.end ?? run.end) };
  }
  yield* between(timetable, range, previous, undefined);
}

/**
 * Cuts the time between two runs at the timetable's ticks. Where a run is off the ticks, a piece of less than half an
 * interval would repeat that run's day, so it joins the piece beside it.
 */
function* fillGap(
  timetable: Timetable,
  { from, to }: Range,
  previous?: Interval,
  next?: Interval,
): Generator<Interval> {
  const gapEnd = next?.start ?? Number.POSITIVE_INFINITY;
  let start = previous && previous.end >= from ? previous.end : undefined;
  if ((start ?? from) >= gapEnd) return;
  let onTick = false;
  for (const { start: tick, end } of timetable.between(start ?? from, Number.POSITIVE_INFINITY)) {
    if ((start ?? tick) > to) return;
    if (gapEnd - tick < (end - tick) / 2) {
      if (start !== undefined) yield { start, end: gapEnd };
      return;
    }
    if (start !== undefined && (onTick || tick - start >= (tick - timetable.manual(tick).start) / 2)) {
      yield { start, end: tick };
      start = tick;
    }
    start ??= tick;
    onTick = true;
  }
}

/** For intervals that need not touch: a run that is off the timetable stands for an interval that starts close to it. */
function* ticksBetween(
  timetable: Timetable,
  { from, to }: Range,
  previous?: Interval,
  next?: Interval,
): Generator<Interval> {
  const strays = [previous, next].flatMap((run) =>
    run && [...timetable.between(run.start, run.start)].length === 0 ? run.start : [],
  );
  const first = Math.max(from, (previous?.start ?? Number.NEGATIVE_INFINITY) + 1);
  const last = Math.min(to, (next?.start ?? Number.POSITIVE_INFINITY) - 1);
  for (const { start, end } of timetable.between(first, last)) {
    const [following] = strays.length > 0 ? timetable.between(start + 1, Number.POSITIVE_INFINITY) : [];
    const reach = following ? (following.start - start) / 2 : 0;
    if (!strays.some((stray) => Math.abs(stray - start) < reach)) yield { start, end };
  }
}
