import { clampInstant } from "../../../sdk/contract/index.js";
import type { RunRow } from "../../store/generated/rows.js";
import type { Version } from "../../store/versions.js";

/** `deadlineAt` is when its deadline starts to count. */
export type NewRun = Partial<RunRow> & Pick<RunRow, "type" | "logicalDate">;

/** The row of a queued run, as yet without its params. */
export function newRunRow(id: string, now: number, version: Version, fields: NewRun): RunRow {
  const { logicalDate, runAfter = now } = fields;
  const { deadlineMs } = version.manifest;
  const interval = fields.intervalStart === undefined ? version.timetable.manual(logicalDate) : undefined;
  return {
    id,
    dagKey: version.row.dagKey,
    versionKey: version.row.key,
    type: fields.type,
    state: "QUEUED",
    logicalDate,
    intervalStart: clampInstant(fields.intervalStart ?? interval?.start ?? logicalDate),
    intervalEnd: clampInstant(fields.intervalEnd ?? interval?.end ?? logicalDate),
    slot: fields.slot ?? null,
    idempotencyKey: fields.idempotencyKey ?? null,
    params: "{}",
    result: null,
    error: null,
    givenParams: null,
    revivedParams: null,
    unparsed: null,
    keyParams: null,
    priority: fields.priority ?? null,
    debounceKey: null,
    asleep: null,
    holdsSlot: null,
    heldKey: null,
    queueRank: null,
    quarantine: null,
    partial: fields.partial ?? null,
    restartedAt: null,
    labels: fields.labels ?? null,
    assetEvents: fields.assetEvents ?? null,
    triggeredBy: fields.triggeredBy ?? null,
    traceParent: fields.traceParent ?? null,
    backfillId: fields.backfillId ?? null,
    scheduleId: fields.scheduleId ?? null,
    supersededAt: fields.supersededAt ?? null,
    parentRunId: fields.parentRunId ?? null,
    parentTaskId: fields.parentTaskId ?? null,
    depth: fields.depth ?? 0,
    queueKey: null,
    resident: null,
    wakeAt: null,
    ending: null,
    runAfter,
    deadlineAt:
      deadlineMs && !fields.backfillId
        ? clampInstant((fields.deadlineAt ?? Math.max(runAfter, now)) + deadlineMs)
        : null,
    deadlineMissed: false,
    createdAt: now,
    startedAt: null,
    endedAt: null,
  };
}
