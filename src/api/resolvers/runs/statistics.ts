import { DAY, HOUR, MINUTE } from "../../../../sdk/contract/duration.js";
import { RUN_STATES, type RunState } from "../../../../sdk/contract/index.js";
import type { RunTally } from "../../../store/queries/runs.js";
import type { Resolvers, RunFilter, RunStatistics } from "../../generated/resolvers.js";
import { resolveDates } from "./run-lists.js";

const PERIODS = { MINUTE, HOUR, DAY };

function addUp(tallies: RunTally[]): Omit<RunStatistics, "periods"> {
  const total = (name: "count" | "timed" | "sumMs", state?: RunState): number =>
    tallies.reduce((sum, tally) => (state && tally.state !== state ? sum : sum + tally[name]), 0);
  const timed = total("timed");
  return {
    total: total("count"),
    counts: RUN_STATES.map((state) => ({ state, count: total("count", state) })).filter(({ count }) => count > 0),
    averageDurationMs: timed > 0 ? total("sumMs") / timed : null,
    maxDurationMs: timed > 0 ? tallies.reduce((longest, { maxMs }) => Math.max(longest, maxMs), 0) : null,
  };
}

function bounded(filter: RunFilter): RunFilter {
  if (filter.createdAt || filter.logicalDate || filter.backfillId != null) return filter;
  return { ...filter, createdAt: { from: new Date(Date.now() - DAY).toISOString() } };
}

export const statistics: Resolvers = {
  Query: {
    runStatistics: async (_, { filter, period }, context) => {
      const stored = await resolveDates(context, bounded(filter ?? {}));
      const tallies = await context.reads.queries.runs.talliesByPeriod(stored, PERIODS[period]);
      const periods = new Map<number, RunTally[]>();
      for (const tally of tallies) periods.set(tally.start, [...(periods.get(tally.start) ?? []), tally]);
      return { ...addUp(tallies), periods: Array.from(periods, ([start, part]) => ({ start, ...addUp(part) })) };
    },
  },
};
