// Connections and variables. Only the store's views are returned, and they hold no secret.
import { SECOND } from "../../../sdk/contract/duration.js";
import { type Precondition, parseConnectionsFile, parseVariablesFile, type Write } from "../../secrets/index.js";
import type { Context } from "../context.js";
import type { Resolvers } from "../generated/resolvers.js";
import { optionalInstant } from "./dates.js";
import { mutations } from "./mutations.js";
import { pageOfItems } from "./reads/page.js";
import { includesText, unknown } from "./values.js";

const TEST_TIMEOUT_MS = 30 * SECOND;
/** The environment's entries and the store's are merged and filtered in memory. */
const EVERY_ENTRY = { limit: 100_000 };

function audited({ services, principal }: Context, action: string): Write {
  return (change, detail) => services.scheduler.write(change, { ...principal, action, detail });
}

function preconditionOf({
  ifAbsent,
  ifUpdatedAt,
}: {
  ifAbsent?: boolean | null;
  ifUpdatedAt?: string | null;
}): Precondition {
  return { ifAbsent, ifUpdatedAt: optionalInstant(ifUpdatedAt) };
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
    connectionSet: async ({ id, input, ...conditions }, context) => ({
      connection: await context.services.secrets.setConnection(
        { ...input, id },
        audited(context, "connectionSet"),
        preconditionOf(conditions),
      ),
    }),
    connectionDelete: async ({ id }, context) => {
      const found = await context.services.secrets.deleteConnection(id, audited(context, "connectionDelete"));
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
      return context.services.secrets.importConnections(inputs, { overwrite }, audited(context, "connectionsImport"));
    },
    variableSet: async ({ key, input, ...conditions }, context) => {
      const variable = { ...input, key, value: input.value ?? undefined, secret: input.secret ?? undefined };
      return {
        variable: await context.services.secrets.setVariable(
          variable,
          audited(context, "variableSet"),
          preconditionOf(conditions),
        ),
      };
    },
    variableDelete: async ({ key }, context) => {
      const found = await context.services.secrets.deleteVariable(key, audited(context, "variableDelete"));
      if (!found) throw unknown("NOT_FOUND", "variable", key);
      return { deletedKey: key };
    },
    variablesImport: async ({ text, overwrite }, context) => {
      const inputs = parseVariablesFile(text);
      return context.services.secrets.importVariables(inputs, { overwrite }, audited(context, "variablesImport"));
    },
    secretsReseal: async (_, context) => {
      const { secrets, pieces } = context.services;
      const write = audited(context, "secretsReseal");
      const [entries, values] = [await secrets.reseal(write), await pieces.reseal()];
      if (values > 0) await write(() => {}, { values });
      return { count: entries + values };
    },
  }),
  Connection: { extraKeys: ({ extra }) => Object.keys(extra) },
};
