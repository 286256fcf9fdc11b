import { DagwireError, LIMITS } from "../../../sdk/contract/index.js";
import { undoIdOf } from "../../../sdk/contract/undo.js";
import type { RepairRequest, RunSelection, Scheduler } from "../../scheduler/types.js";
import type { Context } from "../context.js";
import type { Resolvers, RunSelector, TaskSelector } from "../generated/resolvers.js";
import { instantOf, rangeOf } from "./dates.js";
import { mutations } from "./mutations.js";
import { dagOfRun, inScope } from "./required.js";
import { checkRange } from "./values.js";

async function selectRuns(context: Context, { runId, dagId, logicalDate }: RunSelector): Promise<RunSelection> {
  if (runId != null && dagId == null && logicalDate == null) {
    await dagOfRun(context, runId);
    return { runId };
  }
  if (runId == null && dagId != null) {
    return { dagId: inScope(context, dagId), ...(await rangeOf(context, dagId, logicalDate)) };
  }
  const message = "Give either `runId` alone, or `dagId` with or without `logicalDate`.";
  throw new DagwireError("INVALID_INPUT", message, { path: ["runs"] });
}

async function repair(
  context: Context,
  action: RepairRequest["action"],
  args: {
    runs: RunSelector;
    tasks?: TaskSelector | null;
    dryRun: boolean;
    plan?: string | null;
    keepVersion?: boolean;
    dropMessages?: boolean;
  },
): ReturnType<Scheduler["repair"]> {
  const { tasks, dryRun, keepVersion } = args;
  const request: RepairRequest = {
    action,
    runs: await selectRuns(context, args.runs),
    taskIds: tasks?.taskIds ?? undefined,
    mapIndexes: tasks?.mapIndexes ?? undefined,
    upstream: tasks?.upstream ?? undefined,
    downstream: tasks?.downstream ?? undefined,
    onlyFailed: tasks?.onlyFailed ?? undefined,
    includeStale: tasks?.includeStale ?? undefined,
    otherDags: tasks?.otherDags ?? undefined,
    keepVersion,
    dropMessages: args.dropMessages,
    dryRun,
    plan: args.plan ?? undefined,
    scope: context.principal.dagIds,
  };
  return context.services.scheduler.repair(request, context.principal);
}

export const repairs: Resolvers = {
  Run: {
    // A run that fails by itself was never told to end, so its row does not show it.
    ending: ({ run }, _, { services }) =>
      run.ending ?? (run.state === "RUNNING" ? (services.scheduler.activeRun(run.id)?.ending ?? null) : null),
  },
  Task: { hasUndo: ({ hasUndo }) => hasUndo ?? false },
  TaskInstance: {
    async undo({ runId, taskId, mapIndex }, _, { reads }) {
      const undo = await reads.taskInstance({ runId, taskId: undoIdOf(taskId), mapIndex });
      return undo?.state === "REMOVED" ? null : undo;
    },
  },
  Mutation: mutations({
    runCancel: async ({ id }, context) => {
      await dagOfRun(context, id);
      return { run: await context.services.scheduler.cancel(id, context.principal) };
    },
    runTeardownsStop: async ({ id }, context) => {
      await dagOfRun(context, id);
      return { run: await context.services.scheduler.stopTeardowns(id, context.principal) };
    },
    runsClear: (args, context) => repair(context, "CLEAR", args),
    runsUpgrade: async ({ runs, params, dryRun, plan }, context) => {
      const request = {
        runs: await selectRuns(context, runs),
        params: params ?? undefined,
        dryRun,
        plan: plan ?? undefined,
      };
      return context.services.scheduler.upgrade(request, context.principal);
    },
    runsMark: (args, context) => repair(context, args.state, args),
    runsDelete: async ({ ids }, context) => {
      checkRange("The number of runs", ids.length, 0, LIMITS.runsPerRepair);
      // The first fault in the order of the list is reported, so that timing tells nothing of a hidden run.
      for (const found of await Promise.allSettled(ids.map((id) => dagOfRun(context, id)))) {
        if (found.status === "rejected") throw found.reason;
      }
      return { deletedCount: await context.services.scheduler.deleteRuns([...new Set(ids)], context.principal) };
    },
    historyPrune: async ({ before, dryRun }, { services, principal }) =>
      services.prune({ before: instantOf(before), dryRun }, principal),
  }),
};
