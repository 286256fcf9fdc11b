// What a backfill would do. This reads and counts outside the scheduler's passes, so a long range holds nothing up.
import { setImmediate } from "node:timers/promises";
import { checkInstant, DagwireError, isFinalRunState, LIMITS } from "../../../sdk/contract/index.js";
import type { Interval } from "../../core/timetable/types.js";
import type { RunReads, SlotRun } from "../../store/reads/runs.js";
import type { DagState } from "../catalog/dag-state.js";
import type { BackfillPreview, BackfillRequest } from "../types.js";

const CHUNK = 1_000;

export type ExistingRuns = (interval: Interval) => SlotRun | undefined;
export type BackfillPlan = BackfillPreview & { from: number; to: number };

export async function existingRuns(reads: RunReads, dag: DagState, intervals: Interval[]): Promise<ExistingRuns> {
  const [first, last] = [intervals[0], intervals.at(-1)];
  const mayExist = first && last && first.start <= (dag.row.latestSlot ?? Number.NEGATIVE_INFINITY);
  const runs = mayExist ? await reads.inSlots(dag.row.key, first.start, last.start) : [];
  const byInterval = new Map(runs.map((run) => [`${run.slot}/${run.intervalEnd}`, run]));
  return ({ start, end }) => byInterval.get(`${start}/${end}`);
}

export function actionFor(reprocess: string, existing: SlotRun | undefined): "CREATE" | "REPROCESS" | "SKIP" {
  if (!existing) return "CREATE";
  const again = reprocess === "COMPLETED" || (reprocess === "FAILED" && existing.state !== "SUCCESS");
  return again && isFinalRunState(existing.state) ? "REPROCESS" : "SKIP";
}

export async function planBackfill(
  reads: RunReads,
  dag: DagState,
  request: BackfillRequest,
  now: number,
): Promise<BackfillPlan> {
  const { manifest, timetable } = dag.version;
  const refuse = (message: string): DagwireError => new DagwireError("INVALID_INPUT", message);
  const [from, to] = [checkInstant(request.from, "from"), checkInstant(request.to, "to")];
  if (to < from) throw refuse("The backfill's range ends before it begins.");
  if (manifest.schedule?.kind !== "cron" && manifest.schedule?.kind !== "every") {
    throw refuse(`DAG "${dag.id}" has no repeating schedule, so it has no intervals to backfill.`);
  }

  const plan: BackfillPlan = { from, to, total: 0, create: 0, reprocess: 0, skip: 0, intervals: [] };
  const count = async (chunk: Interval[]): Promise<void> => {
    const existing = await existingRuns(reads, dag, chunk);
    for (const interval of chunk) {
      const run = existing(interval);
      const action = actionFor(request.reprocess ?? "NONE", run);
      plan[action === "CREATE" ? "create" : action === "SKIP" ? "skip" : "reprocess"]++;
      if (plan.total++ < CHUNK) plan.intervals.push({ ...interval, action, runId: run?.id ?? null });
      plan.to = interval.start;
    }
    if (plan.total > LIMITS.runsPerBackfill) {
      throw new DagwireError(
        "LIMIT_EXCEEDED",
        `The range holds more than ${LIMITS.runsPerBackfill} intervals. Split it.`,
      );
    }
    await setImmediate();
  };
  const chunk: Interval[] = [];
  for (const interval of timetable.between(from, to)) {
    // An interval that has not ended belongs to the schedule.
    if (interval.end > now) break;
    if (chunk.push(interval) === CHUNK) await count(chunk.splice(0));
  }
  await count(chunk);
  if (plan.total === 0) throw refuse("No interval of the DAG's schedule begins in this range and has already ended.");
  return plan;
}
