// The dates of a task instance and of a run. Those that take a request are fetched when a template first reads one.
import type { AttemptTimes, RunDates, RunTimes } from "../../sdk/contract/index.js";
import { DateTime } from "./dates/datetime.js";
import { TimeDelta } from "./dates/timedelta.js";
import { unsupported } from "./errors.js";
import type { Pending, Value } from "./python/values.js";

/** Airflow gives these as Python's own datetimes. Unlike that of pendulum's, the difference of two can be printed. */
class RecordedTime extends DateTime {
  override since(other: DateTime): TimeDelta {
    const difference = super.since(other);
    return other instanceof RecordedTime ? new TimeDelta(difference.microseconds) : difference;
  }
}

export function recordedTime(epochMs: number | null): Value {
  return epochMs === null ? null : new RecordedTime(DateTime.utc(epochMs).at, "pendulum");
}

export function logicalDateMembers(run: RunDates): Record<string, () => Value> {
  return {
    logical_date: () => DateTime.utc(run.logicalDate),
    data_interval_start: () => DateTime.utc(run.intervalStart),
    data_interval_end: () => DateTime.utc(run.intervalEnd),
  };
}

type Members = Record<string, () => Promise<Value>>;

export function runTimeMembers(times: () => Pending<RunTimes>): Members {
  return {
    run_after: async () => recordedTime((await times()).runAfter),
    start_date: async () => recordedTime((await times()).startedAt),
    end_date: async () => recordedTime((await times()).endedAt),
  };
}

export function taskTimeMembers(times: () => Promise<AttemptTimes>): Members {
  const read = async (name: string) => (await times()).task ?? unsupported(`ti.${name} in an alert of the whole DAG`);
  return {
    start_date: async () => recordedTime((await read("start_date")).startedAt),
    end_date: async () => recordedTime((await read("end_date")).endedAt),
    async duration() {
      const { startedAt, endedAt } = await read("duration");
      return startedAt === null || endedAt === null ? null : (endedAt - startedAt) / 1000;
    },
  };
}
