import type { AlertEvent, Resolvers } from "../generated/resolvers.js";
import { pageOfRows } from "./reads/page.js";
import { requireDag } from "./required.js";
import { errorMessage } from "./values.js";

export const alerts: Resolvers = {
  Query: {
    alerts: async (_, { filter, ...page }, { reads }) =>
      pageOfRows(await reads.queries.records.alerts(filter ?? {}), page),
  },
  Alert: {
    dag: ({ dagKey }, _, context) => requireDag(context, dagKey),
    run: ({ runId }, _, { reads }) => reads.run(runId),
    event: ({ event }) => event.toUpperCase() as AlertEvent,
    error: ({ error }) => errorMessage(error),
  },
};
