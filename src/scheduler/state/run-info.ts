import type { RunInfo, RunTimes, SourceRun } from "../../../sdk/contract/index.js";
import type { RunRow } from "../../store/generated/rows.js";
import type { RunOutline } from "../../store/reads/runs.js";
import type { Version } from "../../store/versions.js";
import { withExtras } from "../catalog/asset-events.js";

export function runTimes(row: Pick<RunRow, "type" | "intervalEnd" | "runAfter" | "startedAt" | "endedAt">): RunTimes {
  const { type, intervalEnd, runAfter, startedAt, endedAt } = row;
  // A backfill's run is stored as due at its creation, where Airflow gives the time that the schedule would have.
  return { runAfter: type === "BACKFILL" ? intervalEnd : runAfter, startedAt, endedAt };
}

export function scheduleIdOf({ scheduleId }: Pick<RunRow, "scheduleId">): string | undefined {
  return scheduleId === null ? undefined : JSON.parse(scheduleId);
}

/** A run as the tasks of other runs are told of it. */
export function outlineOf(row: RunOutline): SourceRun {
  const { type, state, logicalDate, intervalStart, intervalEnd } = row;
  return { type, state, logicalDate, intervalStart, intervalEnd, scheduleId: scheduleIdOf(row), ...runTimes(row) };
}

/** A run as its tasks' workers are told of it. */
export function runInfo(row: RunRow, { manifest }: Version): RunInfo {
  const { id: runId, type, params, revivedParams, logicalDate, intervalStart, intervalEnd } = row;
  return {
    dagId: manifest.id,
    runId,
    type,
    params,
    parsed: revivedParams === null ? undefined : { revived: revivedParams === "null" ? undefined : revivedParams },
    logicalDate,
    intervalStart,
    intervalEnd,
    timezone: manifest.timezone,
    scheduleId: scheduleIdOf(row),
    assetEvents: row.assetEvents === null ? undefined : withExtras(row.assetEvents),
    traceParent: row.traceParent ?? undefined,
  };
}

/** With the facts that only operators read. They would be a quarter of a function's hand-over. */
export function operatorRunInfo(row: RunRow, version: Version): RunInfo {
  return {
    ...runInfo(row, version),
    runAfter: runTimes(row).runAfter,
    startedAt: row.startedAt ?? undefined,
    key: row.idempotencyKey === null ? undefined : JSON.parse(row.idempotencyKey),
    triggeredBy: row.triggeredBy === null ? undefined : JSON.parse(row.triggeredBy),
  };
}
