import type { Resolvers } from "../generated/resolvers.js";
import { instantOf, optionalInstant } from "./dates.js";
import { mutations } from "./mutations.js";
import { inScope } from "./required.js";

export const imports: Resolvers = {
  Mutation: mutations({
    runsImport: async ({ dagId, runs }, context) => {
      const imported = runs.map((run) => ({
        ...run,
        logicalDate: instantOf(run.logicalDate),
        intervalStart: instantOf(run.intervalStart),
        intervalEnd: instantOf(run.intervalEnd),
        startedAt: optionalInstant(run.startedAt) ?? null,
        endedAt: optionalInstant(run.endedAt) ?? null,
        tasks: run.tasks.map((task) => ({ ...task, mapIndex: task.mapIndex ?? -1 })),
      }));
      const { scheduler } = context.services;
      return { createdCount: await scheduler.importRuns(inScope(context, dagId), imported, context.principal) };
    },
  }),
};
