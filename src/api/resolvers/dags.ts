import type { Manifest } from "../../../sdk/contract/index.js";
import type { Context } from "../context.js";
import type { Resolvers } from "../generated/resolvers.js";
import { optionalInstant } from "./dates.js";
import type { Dag } from "./models.js";
import { mutations } from "./mutations.js";
import { MAX_PAGE_SIZE, pageOfRows } from "./reads/page.js";
import { inScope } from "./required.js";
import { checkRange, decode } from "./values.js";

async function manifestOf({ versionKey }: Dag, { reads }: Context): Promise<Manifest> {
  return (await reads.version(versionKey)).manifest;
}

export const dags: Resolvers = {
  Query: {
    dag: (_, { id }, { reads }) => reads.dag(id),
    dags: (_, { filter, ...page }, { reads }) => pageOfRows(reads.queries.dags.list(filter ?? {}), page),
    dagTags: (_, __, { reads }) => reads.queries.dags.tags(),
    dagOwners: (_, __, { reads }) => reads.queries.dags.owners(),
    importErrors: (_, page, { reads }) => pageOfRows(reads.queries.dags.importErrors(), page),
  },
  Mutation: mutations({
    dagRegister: async ({ manifest, builtAt }, { services, principal, reads }) => {
      const definition = { manifest, builtAt: optionalInstant(builtAt) };
      const { dag, version } = await services.scheduler.register(definition, principal);
      return { dag, version: await reads.version(version.key) };
    },
    dagPause: async ({ id }, context) => ({
      dag: await context.services.scheduler.setPaused(inScope(context, id), true, context.principal),
    }),
    dagUnpause: async ({ id }, context) => ({
      dag: await context.services.scheduler.setPaused(inScope(context, id), false, context.principal),
    }),
    dagDelete: async ({ id }, context) => {
      await context.services.scheduler.deleteDag(inScope(context, id), context.principal);
      return { deletedId: id };
    },
  }),
  Dag: {
    description: (dag) => decode(dag.description),
    owner: (dag) => decode(dag.owner),
    quarantine: (dag) => decode(dag.quarantine),
    file: (dag) => decode(dag.file),
    tags: async (dag, _, context) => (await manifestOf(dag, context)).tags ?? [],
    timezone: async (dag, _, context) => (await manifestOf(dag, context)).timezone,
    schedule: async (dag, _, context) => {
      const { schedule, ...rest } = await manifestOf(dag, context);
      return schedule ? { ...rest, schedule } : null;
    },
    nextRuns: ({ id }, { first }, { services }) =>
      services.scheduler.nextRuns(id, checkRange("first", first, 0, MAX_PAGE_SIZE)),
    version: ({ versionKey }, _, { reads }) => reads.version(versionKey),
    versions: ({ key }, { number, ...page }, { reads }) =>
      pageOfRows(reads.queries.dags.versions(key, number), page).map((row) => reads.version(row.key)),
  },
  ImportError: {
    file: (error) => decode(error.file),
    message: (error) => decode(error.message),
  },
};
