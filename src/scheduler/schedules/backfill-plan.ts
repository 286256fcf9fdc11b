// What a backfill would do. A preview reads and counts outside the scheduler's passes, so a long range holds nothing up.
import { setImmediate } from "node:timers/promises";
import { checkInstant, DagwireError, isFinalRunState, LIMITS } from "../../../sdk/contract/index.js";
import { type BackfillInterval, backfillIntervals, type Range } from "../../core/backfill.js";
import { isLeftOut } from "../../core/repair/order.js";
import { namedTasks } from "../../core/repair/selection.js";
import type { Timetable } from "../../core/timetable/types.js";
import type { SlotRun } from "../../store/reads/backfills.js";
import type { SchedulerReads } from "../../store/reads/index.js";
import type { Catalog } from "../catalog/catalog.js";
import type { DagState } from "../catalog/dag-state.js";
import { taskNotFound } from "../repairs/reach.js";
import type { Order } from "../repairs/run-repairs.js";
import type { BackfillPreview, BackfillRequest } from "../types.js";
import { nextScheduled } from "./schedules.js";

const CHUNK = 1_000;

export type BackfillOptions = Pick<BackfillRequest, "reprocess" | "taskIds">;
/** `order` is what a run that is run again is told. */
export type PlannedInterval = BackfillInterval<SlotRun> & { action: "CREATE" | "REPROCESS" | "SKIP"; order?: Order };
/** `position` is where the search for its intervals begins. */
export type BackfillPlan = BackfillPreview & { position: number };

const refuse = (message: string): DagwireError => new DagwireError("INVALID_INPUT", message);

export class BackfillPlanner {
  constructor(private readonly parts: { catalog: Catalog; reads: Pick<SchedulerReads, "backfills" | "tasks"> }) {}

  async plan(dag: DagState, request: BackfillRequest, now: number): Promise<BackfillPlan> {
    const { manifest, graph, timetable } = dag.version;
    const [from, to] = [checkInstant(request.from, "from"), checkInstant(request.to, "to")];
    if (to < from) throw refuse("The backfill's range ends before it begins.");
    if (!["cron", "every", "intervals"].includes(manifest.schedule?.kind ?? "")) {
      throw refuse(`DAG "${dag.id}" has no repeating schedule, so it has no intervals to backfill.`);
    }
    if (request.taskIds?.length === 0) throw refuse("Name at least one task, or leave taskIds out to run them all.");
    const unknown = request.taskIds?.find((name) => !graph.named(name));
    if (unknown !== undefined) throw taskNotFound(dag.id, unknown);

    const plan = await this.#count(dag, { from, to }, request, now);
    if (plan.total > 0) return plan;
    // A run from another schedule may hold the whole range.
    const earlier = await this.parts.reads.backfills.runBefore(dag.row.key, from);
    const [tick] = timetable.between(from, to);
    if (earlier && tick && earlier.end > tick.start) return this.#count(dag, { from: earlier.start, to }, request, now);
    throw refuse("No interval of the DAG's schedule begins in this range and has already ended.");
  }

  async *intervals(
    dag: DagState,
    timetable: Timetable,
    range: Range,
    options: BackfillOptions,
  ): AsyncGenerator<PlannedInterval> {
    const { taskIds } = options;
    // A deploy may have removed the tasks since.
    const idle = taskIds !== undefined && namedTasks(dag.version.graph, taskIds).size === 0;
    for await (const interval of backfillIntervals(
      timetable,
      range,
      this.parts.reads.backfills.runsFrom(dag.row.key, range.from),
    )) {
      const order = interval.run && (await this.#orderFor(dag, interval.run, options));
      yield { ...interval, order, action: idle ? "SKIP" : order ? "REPROCESS" : interval.run ? "SKIP" : "CREATE" };
    }
  }

  async #count(dag: DagState, range: Range, options: BackfillOptions, now: number): Promise<BackfillPlan> {
    const { timetable, manifest } = dag.version;
    const counts = { total: 0, create: 0, reprocess: 0, skip: 0 };
    const plan: BackfillPlan = {
      ...range,
      ...counts,
      position: range.from,
      timezone: manifest.timezone,
      intervals: [],
    };
    const horizon = scheduleBegins(dag, now);
    for await (const { start, end, action, run } of this.intervals(dag, timetable, range, options)) {
      if (!run && end > horizon) break;
      plan[action === "CREATE" ? "create" : action === "SKIP" ? "skip" : "reprocess"]++;
      if (plan.total === 0) plan.from = start;
      plan.to = start;
      if (plan.total < CHUNK) plan.intervals.push({ start, end, action, runId: run?.id ?? null });
      if (++plan.total % CHUNK === 0) await setImmediate();
      if (plan.total > LIMITS.runsPerBackfill) {
        throw new DagwireError(
          "LIMIT_EXCEEDED",
          `The range holds more than ${LIMITS.runsPerBackfill} intervals. Split it.`,
        );
      }
    }
    return plan;
  }

  async #orderFor(dag: DagState, run: SlotRun, { reprocess, taskIds }: BackfillOptions): Promise<Order | undefined> {
    if (!isFinalRunState(run.state)) return undefined;
    if (reprocess === "COMPLETED" || (reprocess === "FAILED" && run.state !== "SUCCESS"))
      return { action: "CLEAR", taskIds };
    const lacks = taskIds
      ? await this.#lacks(
          run,
          [...namedTasks(dag.version.graph, taskIds)].map(({ spec }) => spec.id),
        )
      : run.partial;
    return lacks ? { action: "CLEAR", taskIds, onlyMissing: true } : undefined;
  }

  async #lacks({ id, versionKey, partial }: SlotRun, taskIds: string[]): Promise<boolean> {
    const { catalog, reads } = this.parts;
    const { graph } = await catalog.version(versionKey);
    if (taskIds.some((taskId) => !graph.node(taskId))) return true;
    const instances = (partial && (await reads.tasks.instances([id])).get(id)) || [];
    return instances.some((instance) => isLeftOut(instance) && taskIds.includes(instance.taskId));
  }
}

/**
 * The time from which on intervals belong to the schedule. That is now, unless its next interval is off the backfill's
 * ticks, where it would not pass over the backfill's runs.
 */
function scheduleBegins(dag: DagState, now: number): number {
  const { timetable } = dag.version;
  const start = timetable.contiguous ? nextScheduled(dag, now)?.start : undefined;
  return start !== undefined && [...timetable.between(start, start)].length === 0 ? Math.min(start, now) : now;
}
