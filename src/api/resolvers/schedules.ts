// Named schedules.
import { type Duration, toIsoDuration } from "../../../sdk/contract/duration.js";
import { DagwireError, type Schedule } from "../../../sdk/contract/index.js";
import { checkTimezone } from "../../../sdk/contract/instant.js";
import { checkRange } from "../../store/queries/filters.js";
import type { Context } from "../context.js";
import type { NamedScheduleInput, Resolvers } from "../generated/resolvers.js";
import { optionalInstant, timezoneFor } from "./dates.js";
import type { NamedSchedule } from "./models.js";
import { mutations } from "./mutations.js";
import { pageOfRows } from "./reads/page.js";
import { inScope, requireDag } from "./required.js";
import { decode } from "./values.js";

const MOST_CRONS = 100;

function timesOf({ cron, every }: NamedScheduleInput): Schedule {
  if ((cron == null) === (every == null)) {
    throw new DagwireError("INVALID_INPUT", "A schedule needs either cron or every.", { path: ["input"] });
  }
  if (cron == null) return { kind: "every", duration: toIsoDuration(every as Duration, "every", "INVALID_INPUT") };
  const [only] = checkRange("The number of cron expressions", cron.length, 1, MOST_CRONS) === 1 ? cron : [];
  return only?.trim().toLowerCase() === "@once" ? { kind: "once" } : { kind: "cron", expression: only ?? cron };
}

async function setPaused(
  context: Context,
  dagId: string,
  id: string,
  paused: boolean,
): Promise<{ schedule: NamedSchedule }> {
  const key = { dagId: inScope(context, dagId), id };
  return { schedule: await context.services.scheduler.setSchedulePaused(key, paused, context.principal) };
}

export const schedules: Resolvers = {
  Query: {
    schedule: async (_, { dagId, id }, { reads }) => {
      const dag = await reads.dag(dagId);
      return dag && reads.queries.schedules.find(dag.key, id);
    },
  },
  Mutation: mutations({
    scheduleSet: async ({ dagId, id, input }, context) => {
      const timezone = input.timezone ?? undefined;
      if (timezone !== undefined) checkTimezone(timezone, "The timezone", "INVALID_INPUT");
      const zoneOfDates = timezone ?? (await timezoneFor(context, dagId, input.startDate, input.endDate));
      const request = {
        dagId: inScope(context, dagId),
        id,
        schedule: timesOf(input),
        timezone,
        params: input.params,
        catchup: input.catchup ?? undefined,
        startDate: optionalInstant(input.startDate, zoneOfDates),
        endDate: optionalInstant(input.endDate, zoneOfDates),
        paused: input.paused ?? undefined,
      };
      return { schedule: await context.services.scheduler.setSchedule(request, context.principal) };
    },
    schedulePause: ({ dagId, id }, context) => setPaused(context, dagId, id, true),
    scheduleUnpause: ({ dagId, id }, context) => setPaused(context, dagId, id, false),
    scheduleDelete: async ({ dagId, id }, context) => {
      await context.services.scheduler.deleteSchedule({ dagId: inScope(context, dagId), id }, context.principal);
      return { deletedId: id };
    },
  }),
  Dag: { schedules: ({ key }, page, { reads }) => pageOfRows(reads.queries.schedules.ofDag(key), page) },
  Run: { scheduleId: ({ run }) => decode(run.scheduleId) },
  NamedSchedule: {
    id: ({ id }) => decode(id),
    dag: ({ dagKey }, _, context) => requireDag(context, dagKey),
    schedule: ({ timetable }) => JSON.parse(timetable),
    timezone: ({ timetable }) => JSON.parse(timetable).timezone,
    params: ({ params }) => decode(params),
    runs: (schedule, page, { reads }) => reads.runPage(reads.queries.schedules.runs(schedule), page),
  },
};
