import { DagwireError, LIMITS } from "../../../../sdk/contract/index.js";
import type { TriggerRequest } from "../../../scheduler/types.js";
import type { Context } from "../../context.js";
import type { Resolvers, RunRequest } from "../../generated/resolvers.js";
import { needsTimezone, optionalInstant, timezoneFor } from "../dates.js";
import type { Run } from "../models.js";
import { mutations } from "../mutations.js";
import { inScope } from "../required.js";
import { checkRange, labelsOf } from "../values.js";

function toRequest(context: Context, { dagId, input }: RunRequest, timezone: string | undefined): TriggerRequest {
  return {
    dagId: inScope(context, dagId),
    params: input?.params ?? undefined,
    idempotencyKey: input?.idempotencyKey ?? undefined,
    logicalDate: optionalInstant(input?.logicalDate, timezone),
    runAfter: optionalInstant(input?.runAfter, timezone),
    priority: input?.priority ?? undefined,
    labels: labelsOf(input?.labels),
    traceParent: input?.traceParent ?? context.traceParent,
  };
}

/** `pathTo` gives the place in the arguments of the request with that index. */
async function trigger(
  context: Context,
  runs: RunRequest[],
  pathTo: (index: string) => string[],
): Promise<{ run: Run; created: boolean }[]> {
  const zones = runs.some(({ input }) => needsTimezone(input?.logicalDate) || needsTimezone(input?.runAfter))
    ? await Promise.all(
        runs.map(({ dagId, input }) => timezoneFor(context, dagId, input?.logicalDate, input?.runAfter)),
      )
    : [];
  const requests: TriggerRequest[] = [];
  try {
    for (const run of runs) requests.push(toRequest(context, run, zones[requests.length]));
    const results = await context.services.scheduler.trigger(requests, context.principal);
    return results.map((run) => ({ run, created: run.created }));
  } catch (error) {
    if (!(error instanceof DagwireError)) throw error;
    const [index, ...inside] = requests.length < runs.length ? [`${requests.length}`] : (error.path ?? []);
    if (index === undefined) throw error;
    const field = error.code === "DAG_NOT_FOUND" ? ["dagId"] : ["input", ...inside];
    throw new DagwireError(error.code, error.message, { cause: error, path: [...pathTo(index), ...field] });
  }
}

export const triggers: Resolvers = {
  Mutation: mutations({
    runTrigger: async (request, context) => (await trigger(context, [request], () => []))[0] ?? {},
    runsTrigger: async ({ runs }, context) => {
      checkRange("The number of runs", runs.length, 0, LIMITS.runsPerTrigger);
      return { results: runs.length > 0 ? await trigger(context, runs, (index) => ["runs", index]) : [] };
    },
  }),
};
