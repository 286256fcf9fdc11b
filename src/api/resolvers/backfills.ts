import type { BackfillRequest } from "../../scheduler/types.js";
import type { Context } from "../context.js";
import type { BackfillProgress, Resolvers, RunState } from "../generated/resolvers.js";
import { rangeOf } from "./dates.js";
import type { Backfill } from "./models.js";
import { mutations } from "./mutations.js";
import { pageOfRows } from "./reads/page.js";
import { inScope, requireDag } from "./required.js";
import { decode, unknown } from "./values.js";

async function setState(
  context: Context,
  id: string,
  state: "RUNNING" | "PAUSED" | "CANCELLED",
): Promise<{ backfill: Backfill }> {
  if (!(await context.reads.backfill(id))) throw unknown("NOT_FOUND", "backfill", id);
  return { backfill: await context.services.scheduler.setBackfillState(id, state, context.principal) };
}

async function progressOf({ id, total, skipped }: Backfill, { reads }: Context): Promise<BackfillProgress> {
  const counts = await reads.queries.backfills.runCounts(id);
  const inState = (...states: RunState[]): number => states.reduce((sum, state) => sum + (counts.get(state) ?? 0), 0);
  const [active, succeeded, failed, cancelled] = [
    inState("QUEUED", "RUNNING"),
    inState("SUCCESS"),
    inState("FAILED"),
    inState("CANCELLED"),
  ];
  const pending = Math.max(total - skipped - active - succeeded - failed - cancelled, 0);
  return { total, pending, active, succeeded, failed, cancelled, skipped };
}

export const backfills: Resolvers = {
  Query: {
    backfill: (_, { id }, { reads }) => reads.backfill(id),
    backfills: async (_, { filter, ...page }, { reads }) =>
      pageOfRows(await reads.queries.backfills.list(filter ?? {}), page),
  },
  Mutation: mutations({
    backfillCreate: async ({ dagId, input, dryRun }, context) => {
      const { scheduler } = context.services;
      const range = await rangeOf(context, inScope(context, dagId), input);
      const request: BackfillRequest = {
        dagId,
        ...(range as Required<typeof range>),
        taskIds: input.taskIds ?? undefined,
        reprocess: input.reprocess ?? undefined,
        maxActiveRuns: input.maxActiveRuns ?? undefined,
        params: input.params ?? undefined,
      };
      return dryRun
        ? { preview: await scheduler.previewBackfill(request) }
        : { backfill: await scheduler.createBackfill(request, context.principal) };
    },
    backfillPause: ({ id }, context) => setState(context, id, "PAUSED"),
    backfillUnpause: ({ id }, context) => setState(context, id, "RUNNING"),
    backfillCancel: ({ id }, context) => setState(context, id, "CANCELLED"),
  }),
  Dag: {
    backfills: ({ key }, page, { reads }) => pageOfRows(reads.queries.backfills.ofDag(key), page),
  },
  Backfill: {
    dag: ({ dagKey }, _, context) => requireDag(context, dagKey),
    from: ({ fromDate }) => fromDate,
    to: ({ toDate }) => toDate,
    taskIds: ({ tasks }) => decode<string[]>(tasks),
    params: (backfill, _, { reads }) => reads.json("backfill", backfill, "params"),
    progress: (backfill, _, context) => progressOf(backfill, context),
    runs: ({ id }, page, { reads }) => reads.runPage(reads.queries.backfills.runs(id), page),
    createdBy: ({ createdBy }) => decode(createdBy),
  },
};
