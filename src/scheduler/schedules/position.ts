// The rules that a DAG's own schedule and its named schedules share.
import { isValidInstant } from "../../../sdk/contract/index.js";
import { dueAt } from "../../core/timetable/index.js";
import type { Interval, Timetable, TimetableSpec } from "../../core/timetable/types.js";
import type { DagRow } from "../../store/generated/rows.js";
import { needsParsing } from "../catalog/params.js";
import { JUMP_MS } from "../pass/guarded-clock.js";
import type { RunLifecycle } from "../runs/lifecycle.js";
import type { NewRun } from "../runs/new-run.js";
import type { RunQueues } from "../runs/run-queues.js";
import type { ActiveRun } from "../state/active-run.js";

/** How far a schedule has come. */
export type StoredPosition = Pick<DagRow, "lastIntervalStart" | "lastIntervalEnd" | "scheduledSince" | "activeSince">;

export function lastInterval({ lastIntervalStart: start, lastIntervalEnd: end }: StoredPosition): Interval | null {
  return start === null || end === null ? null : { start, end };
}

/** The interval after `last`, unless that lies beyond the range of dates. */
export function nextInterval(
  timetable: Timetable,
  row: StoredPosition,
  now: number,
  last = lastInterval(row),
): Interval | null {
  const next = timetable.next(last, now, row.scheduledSince);
  return next && isValidInstant(next.start) && isValidInstant(dueAt(next)) ? next : null;
}

/**
 * Dates in the future were set by a clock that has since been put back. A schedule that catches up has used them up.
 * True if the row changed.
 */
export function forgetFuture({ catchup, schedule }: TimetableSpec, row: StoredPosition, now: number): boolean {
  // A listed interval may fall due before it starts.
  const skipped = !catchup && schedule?.kind !== "intervals" && (row.lastIntervalStart ?? now) > now + JUMP_MS;
  if (!skipped && Math.max(row.scheduledSince, row.activeSince) <= now + JUMP_MS) return false;
  if (skipped) row.lastIntervalStart = row.lastIntervalEnd = null;
  row.scheduledSince = Math.min(row.scheduledSince, now);
  row.activeSince = Math.min(row.activeSince, now);
  return true;
}

export function scheduledRun(interval: Interval, activeSince: number): NewRun {
  const { start, end } = interval;
  const runAfter = dueAt(interval);
  // An interval that ended before the schedule was active is not late on that account.
  const deadlineAt = runAfter >= activeSince ? runAfter : undefined;
  return { type: "SCHEDULED", logicalDate: start, intervalStart: start, intervalEnd: end, runAfter, deadlineAt };
}

/** Starts a run that was made because there is room, unless it must be parsed or pass through its queue. */
export function startMadeRun(
  { queues, lifecycle }: { queues: RunQueues; lifecycle: RunLifecycle },
  run: ActiveRun,
): void {
  if (!queues.startsAtOnce(run.dag)) queues.enqueue(run);
  else if (!needsParsing(run.row)) {
    queues.occupy(run);
    lifecycle.start(run);
  }
}
