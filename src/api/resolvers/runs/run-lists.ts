import type { RunFilter as StoredFilter } from "../../../store/queries/run-listing.js";
import type { Context } from "../../context.js";
import type { RunFilter, RunOrder } from "../../generated/resolvers.js";
import { idsOf, rangeOf } from "../dates.js";
import type { Dag, Page, Run } from "../models.js";
import type { PageArgs } from "../reads/page.js";

/** Reads the filter's dates in the time zone of the one DAG that it is about. */
export async function resolveDates(context: Context, filter: RunFilter, parent?: Dag): Promise<StoredFilter> {
  const dagId = parent?.id ?? (filter.dagIds?.length === 1 ? filter.dagIds[0] : undefined);
  const logicalDate = await rangeOf(context, dagId, filter.logicalDate);
  return { ...filter, logicalDate, ids: idsOf(await rangeOf(context, dagId, filter.createdAt)) };
}

/** `parent` is the DAG whose runs these are, in a nested list. */
export async function runPage(
  context: Context,
  args: PageArgs & { filter?: RunFilter | null; order: RunOrder },
  parent?: Dag,
): Promise<Page<Run>> {
  const { reads } = context;
  const filter = await resolveDates(context, args.filter ?? {}, parent);
  return reads.runPage(await reads.queries.runs.list(filter, args.order, parent), args);
}
