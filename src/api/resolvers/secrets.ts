// Connections and variables. Only the store's views are returned, and they hold no secret.
import { type ConnectionInput, parseConnection } from "../../../sdk/contract/connection-formats.js";
import { SECOND } from "../../../sdk/contract/duration.js";
import type { Json } from "../../../sdk/contract/index.js";
import { parseConnectionsFile, parseVariablesFile, type Write } from "../../secrets/index.js";
import type { Context } from "../context.js";
import type { Resolvers } from "../generated/resolvers.js";
import { mutations } from "./mutations.js";
import { pageOfItems } from "./reads/page.js";
import { includesText, unknown } from "./values.js";

const TEST_TIMEOUT_MS = 30 * SECOND;
/** The environment's entries and the store's are merged and filtered in memory. */
const EVERY_ENTRY = { limit: 100_000 };

function audited({ services, principal }: Context, action: string, detail: Json): Write {
  return (change) => services.scheduler.write(change, { actor: principal.actor, action, detail });
}

/** What the fields of `connectionSet` are laid over. */
async function baseOf({ services }: Context, id: string, uri: string | null | undefined): Promise<object> {
  const stored = await services.secrets.describeConnection(id);
  const description = stored?.description;
  if (uri != null) return { description, ...parseConnection(id, uri) };
  return { description, ...(stored && (await services.secrets.getConnection(id))) };
}

export const secrets: Resolvers = {
  Query: {
    // Opening it names a lost key, where its view would only have empty fields.
    connection: async (_, { id }, { services: { secrets } }) =>
      ((await secrets.getConnection(id)) && (await secrets.describeConnection(id))) ?? null,
    connections: async (_, { text, ...page }, { services }) => {
      const found = (await services.secrets.listConnections(EVERY_ENTRY)).filter(({ id }) => includesText(id, text));
      return pageOfItems(found, ({ id }) => id, page);
    },
    variable: async (_, { key }, { services }) => (await services.secrets.describeVariable(key)) ?? null,
    variables: async (_, { text, ...page }, { services }) => {
      const found = (await services.secrets.listVariables(EVERY_ENTRY)).filter(({ key }) => includesText(key, text));
      return pageOfItems(found, ({ key }) => key, page);
    },
  },
  Mutation: mutations({
    connectionSet: async ({ id, input: { uri, ...fields } }, context) => {
      // The store checks every field.
      const merged = { ...(await baseOf(context, id, uri)), ...fields, id } as ConnectionInput;
      return {
        connection: await context.services.secrets.setConnection(merged, audited(context, "connectionSet", { id })),
      };
    },
    connectionDelete: async ({ id }, context) => {
      const found = await context.services.secrets.deleteConnection(id, audited(context, "connectionDelete", { id }));
      if (!found) throw unknown("NOT_FOUND", "connection", id);
      return { deletedId: id };
    },
    // A connection that the server does not know may be in the worker's environment, so the worker decides.
    connectionTest: async ({ id }, { services }) => {
      const operator = { kind: "connectionTest", version: 1, args: { id } };
      const outcome = await services.scheduler.runOnWorker(operator, TEST_TIMEOUT_MS);
      if (outcome.status === "success") return { ok: true, message: "The connection works." };
      return { ok: false, message: outcome.status === "failed" ? outcome.error.message : "The worker made no test." };
    },
    connectionsImport: async ({ text, overwrite }, context) => {
      const inputs = await parseConnectionsFile(text);
      const write = audited(context, "connectionsImport", { ids: inputs.map(({ id }) => id), overwrite });
      return context.services.secrets.importConnections(inputs, { overwrite }, write);
    },
    variableSet: async ({ key, input }, context) => {
      const variable = { ...input, key, secret: input.secret ?? undefined };
      return {
        variable: await context.services.secrets.setVariable(variable, audited(context, "variableSet", { key })),
      };
    },
    variableDelete: async ({ key }, context) => {
      const found = await context.services.secrets.deleteVariable(key, audited(context, "variableDelete", { key }));
      if (!found) throw unknown("NOT_FOUND", "variable", key);
      return { deletedKey: key };
    },
    variablesImport: async ({ text, overwrite }, context) => {
      const inputs = parseVariablesFile(text);
      const write = audited(context, "variablesImport", { keys: inputs.map(({ key }) => key), overwrite });
      return context.services.secrets.importVariables(inputs, { overwrite }, write);
    },
    secretsReseal: async (_, context) => ({
      count: await context.services.secrets.reseal(audited(context, "secretsReseal", {})),
    }),
  }),
  Connection: { extraKeys: ({ extra }) => Object.keys(extra) },
};
