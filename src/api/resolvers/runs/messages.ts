import { SECOND } from "../../../../sdk/contract/duration.js";
import type { Resolvers } from "../../generated/resolvers.js";
import { mutations } from "../mutations.js";
import { pageOfRows } from "../reads/page.js";
import { inScope, requireDag } from "../required.js";
import { decode, errorMessage } from "../values.js";

export const messages: Resolvers = {
  Query: {
    messages: async (_, { filter, ...page }, { reads }) =>
      pageOfRows(await reads.queries.messages.list(filter ?? {}), page),
  },
  Mutation: mutations({
    messageSend: async ({ dagId, name, input: { key, payload, idempotencyKey, keepSeconds } }, context) => {
      const keepMs = keepSeconds == null ? undefined : keepSeconds * SECOND;
      const request = {
        dagId: inScope(context, dagId),
        name,
        key,
        payload,
        idempotencyKey: idempotencyKey ?? undefined,
        keepMs,
      };
      return context.services.scheduler.sendMessage(request, context.principal);
    },
  }),
  Message: {
    dag: ({ dagKey }, _, context) => requireDag(context, dagKey),
    name: ({ name }) => decode(name),
    key: ({ key }) => decode(key),
    payload: (message, _, { reads }) => reads.json("message", message, "payload"),
    preview: async (message, _, { reads }) => (await reads.preview("message", message, "payload")) ?? "",
    idempotencyKey: ({ idempotencyKey }) => decode(idempotencyKey),
    error: ({ error }) => errorMessage(error),
    run: ({ runId }, _, { reads }) => reads.run(runId),
    sentBy: ({ sentBy }) => decode(sentBy),
  },
};
