// Pools and workers. How busy they are tells of all DAGs, so a limited token is not shown that.
import { Id, parseWith } from "../../../sdk/contract/index.js";
import type { PoolRow } from "../../store/generated/rows.js";
import { seesDag } from "../access/principal.js";
import type { Context } from "../context.js";
import type { Resolvers } from "../generated/resolvers.js";
import type { Pool } from "./models.js";
import { mutations } from "./mutations.js";
import { MAX_PAGE_SIZE } from "./reads/page.js";
import { checkRange, decode } from "./values.js";

function withUsage({ services }: Context, pools: PoolRow[]): Pool[] {
  const usage = new Map(services.scheduler.stats().pools.map((pool) => [pool.name, pool]));
  return pools.map((pool) => ({ used: 0, waiting: 0, ...usage.get(pool.name), ...pool }));
}

export async function poolsUsedBy({ reads }: Context, dagIds: Iterable<string>): Promise<Set<string | undefined>> {
  const dags = await Promise.all(Array.from(dagIds, (id) => reads.dag(id)));
  const versions = await Promise.all(dags.flatMap((dag) => (dag ? [reads.version(dag.versionKey)] : [])));
  return new Set(versions.flatMap(({ manifest }) => manifest.tasks.map(({ pool }) => pool)));
}

export const capacity: Resolvers = {
  Query: {
    pools: async (_, __, context) => {
      const pools = await context.services.store.queries.pools();
      if (!context.principal.dagIds) return withUsage(context, pools);
      const used = await poolsUsedBy(context, context.principal.dagIds);
      return pools.filter(({ name }) => used.has(name));
    },
    workers: (_, __, { services, principal }) => {
      const workers = services.scheduler.stats().workers.toSorted((a, b) => a.name.localeCompare(b.name));
      if (!principal.dagIds) return workers;
      return workers
        .map((worker) => ({ ...worker, busy: null, dagIds: worker.dagIds.filter((id) => seesDag(principal, id)) }))
        .filter(({ dagIds }) => dagIds.length > 0);
    },
  },
  Mutation: mutations({
    poolSet: async ({ name, input: { slots, description } }, context) => {
      const settings = { name, slots, description };
      return { pool: withUsage(context, [await context.services.scheduler.setPool(settings, context.principal)])[0] };
    },
    poolDelete: async ({ name }, { services, principal }) => {
      await services.scheduler.deletePool(parseWith(Id, name, "The pool's name"), principal);
      return { deletedName: name };
    },
  }),
  Pool: {
    description: ({ description }) => decode(description),
    holders: async ({ name }, { first }, { services: { scheduler }, principal, reads }) => {
      const holders = scheduler.stats().pools.find((pool) => pool.name === name)?.holders ?? [];
      const visible = holders.filter(({ runId }) => seesDag(principal, scheduler.activeRun(runId)?.dagId ?? ""));
      const keys = visible.slice(0, checkRange("first", first, 0, MAX_PAGE_SIZE));
      return (await Promise.all(keys.map((key) => reads.taskInstance(key)))).filter((instance) => instance !== null);
    },
  },
};
