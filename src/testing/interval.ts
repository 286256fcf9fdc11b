import { DAY } from "../../sdk/contract/duration.js";
import { DagwireError, type Manifest } from "../../sdk/contract/index.js";
import { createTimetable } from "../core/timetable/index.js";
import type { Interval } from "../core/timetable/types.js";

const HORIZON_MS = 100 * 366 * DAY;

/** The schedule's first interval that starts at or after `from` or, without that, its latest that has ended. */
export function scheduledInterval(manifest: Manifest, from: number | undefined, now: number): Interval {
  const timetable = createTimetable(manifest);
  const [interval] = timetable.between(from ?? now, (from ?? now) + HORIZON_MS);
  if (interval) return from === undefined ? timetable.manual(now) : interval;
  const problem = "The option scheduled needs a schedule with an interval at or after the logical date";
  throw new DagwireError("INVALID_INPUT", `${problem}, and DAG "${manifest.id}" has none.`);
}
