import type { AttemptOutcome, AttemptRow, TaskInstanceRow } from "./generated/rows.js";

/** The record of an instance's latest attempt, which has ended. */
export function attemptOf(instance: TaskInstanceRow, outcome: AttemptOutcome): AttemptRow {
  const {
    runId,
    taskId,
    mapIndex,
    attempt: number,
    versionKey,
    workerId,
    rendered,
    error,
    queuedAt,
    startedAt,
  } = instance;
  const endedAt = instance.endedAt as number;
  return {
    runId,
    taskId,
    mapIndex,
    number,
    outcome,
    versionKey,
    workerId,
    rendered,
    error,
    queuedAt,
    startedAt,
    endedAt,
  };
}

/** The attempt that has no row of its own because its instance's row says it all. */
export function inlineAttempt(instance: TaskInstanceRow): AttemptRow | undefined {
  return instance.attemptInline ? attemptOf(instance, "SUCCESS") : undefined;
}
