import type { Manifest } from "../../../sdk/contract/index.js";

/** The data that a run covers: `[start, end)`, in milliseconds since the epoch. */
export interface Interval {
  start: number;
  end: number;
  /** When its run falls due. Default: `end`. */
  runAfter?: number;
}

export type TimetableSpec = Pick<Manifest, "schedule" | "timezone" | "startDate" | "endDate" | "catchup">;

export interface Timetable {
  /** Each interval starts where the last one ended. */
  readonly contiguous?: boolean;
  /**
   * The interval after `last`, the previous scheduled run's, whether it is due or not; null if there will be none.
   * `since` is when the DAG got this schedule: without a start date, the first run falls due after it.
   */
  next(last: Interval | null, now: number, since: number): Interval | null;
  /** The interval of a run that is triggered with this logical date. */
  manual(at: number): Interval;
  /** The intervals that start between `from` and `to`, both included, whatever the DAG's own dates. */
  between(from: number, to: number): Iterable<Interval>;
}

/** Where a repeating schedule's intervals begin and end. */
export interface Cadence {
  /** The end of the interval that starts at `start`. */
  after(start: number): number;
  /** The nearest instants at which an interval may start. */
  ceil(instant: number): number;
  floor(instant: number): number;
  /** The start of the interval that holds `instant`, for a DAG with no start date. */
  openAt(instant: number): number;
  /** Moves `start` past the intervals that are missed when there is no catch-up. */
  skipToLatest(start: number, now: number): number;
  /** The latest interval that has ended by `instant`. */
  endedBy(instant: number): Interval;
  /** Every boundary at or after `instant`. It never ends. */
  ticksFrom(instant: number): Iterable<number>;
}
