// Turns a filter of runs into a listing that walks the most selective index and keeps to the scope.
import { LIMITS, type RunState, type RunType } from "../../../sdk/contract/index.js";
import type { Table } from "../batch.js";
import { checkRange, type Filter, type IdRange, type Range } from "./filters.js";
import { countRows, type Listing, oneEach, within } from "./planner/listing.js";
import {
  between,
  type Condition,
  column,
  contains,
  distinct,
  equals,
  idBetween,
  oneOf,
  type Sql,
  sql,
} from "./planner/sql.js";
import { hasTags, type View } from "./planner/view.js";

interface Label {
  key: string;
  value: string;
}

export type RunFilter = Filter<{
  dagIds: string[];
  tags: string[];
  /** A run's id or idempotency key, or else part of a DAG's id. */
  text: string;
  backfillId: string;
  quarantined: boolean;
  labels: Label[];
  states: RunState[];
  types: RunType[];
  logicalDate: Range;
  ids: IdRange;
}>;

export type RunOrder = `${"CREATED" | "LOGICAL_DATE"}_${"ASC" | "DESC"}`;

// A condition that fewer runs than this meet is the one to search by. Testing it on the runs of another index is
// quicker only if many meet it.
const FEW = { withLabel: 5_000, withLabelForEachDag: 200, inState: 1_000, inDateRange: 20_000 };

async function hasFewer<T extends Table>(
  { statements }: View,
  limit: number,
  listing: Omit<Listing<T>, "order">,
): Promise<boolean> {
  return (await countRows(statements, { ...listing, order: [] }, limit)) < limit;
}

/** The ids of the runs, among those of these DAGs, that have this text as their id or idempotency key. */
async function runsNamed({ statements }: View, dags: Sql, text: string): Promise<string[]> {
  const among = sql`SELECT p.asker, r."id" FROM p CROSS JOIN "Run" r WHERE r."dagKey" IN (${dags})`;
  const query = sql`${among} AND r."id" = p.k0 UNION ${among} AND r."idempotencyKey" = p.k1`;
  const found = await statements.forKeys<{ id: string }>(query, [[text, JSON.stringify(text)]]);
  return found.map(({ id }) => id);
}

/** `parent` is the DAG whose runs these are, in a nested list. */
export async function runListing(
  view: View,
  filter: RunFilter,
  order: RunOrder,
  parent?: { key: number },
): Promise<Listing<"run">> {
  const { dagIds, tags, text, backfillId } = filter;
  const ofDags = [oneOf(column("id"), dagIds), ...hasTags(tags)];
  const named = text ? await runsNamed(view, view.dagKeys(...ofDags), text) : [];
  if (text && named.length === 0) ofDags.push(contains(view.statements.dialect, column("id"), text));
  const dags = ofDags.some(Boolean) || (view.dagIds && !parent) ? view.dagKeys(...ofDags) : undefined;

  checkRange("The number of labels in a filter", filter.labels?.length ?? 0, 0, LIMITS.labelsPerRun);
  const labels = filter.labels?.map(({ key, value }) => ({ key: JSON.stringify(key), value: JSON.stringify(value) }));
  const states = filter.states && distinct(filter.states);
  const types = filter.types && distinct(filter.types);
  const dates = between("logicalDate", filter.logicalDate);
  const where: Condition[] = [
    // The plus keeps SQLite, which cannot tell a rare state from a common one, from choosing an index for it.
    oneOf(view.statements.dialect === "sqlite" ? sql`+t."state"` : column("state"), states),
    oneOf(column("type"), types),
    equals("backfillId", backfillId),
    filter.quarantined === false && sql`t."quarantine" IS NULL`,
    named.length > 0 && oneOf(column("id"), named),
    ...dates,
    ...idBetween(filter.ids),
    ...(labels ?? []).map(
      ({ key, value }) =>
        sql`EXISTS (SELECT 1 FROM "RunLabel" l WHERE l."runId" = t."id" AND l."key" = ${key} AND l."value" = ${value})`,
    ),
  ];
  const byDate = order.startsWith("LOGICAL_DATE");
  const listing: Listing<"run"> = {
    table: "run",
    where: [...where, dags && sql`t."dagKey" IN (${dags})`],
    order: byDate ? ["logicalDate", "id"] : ["id"],
    descending: order.endsWith("DESC"),
  };
  if (filter.quarantined) {
    const few = await view.db.run.findMany({ where: { quarantine: { not: null } }, select: { id: true } });
    const ofParent = [...(listing.where ?? []), equals("dagKey", parent?.key)];
    return {
      ...listing,
      where: ofParent,
      within: oneEach(
        "id",
        few.map(({ id }) => id),
      ),
    };
  }
  if (!parent && named.length > 0) return { ...listing, within: oneEach("id", named) };
  if (!parent && backfillId != null) return { ...listing, within: within({ backfillId }) };
  const keys = parent ? [parent.key] : dags && (await view.fewKeys(dags));

  const label = labels?.[0];
  if (label) {
    const labelled = { table: "runLabel", within: within(label) } as const;
    const few = parent ? FEW.withLabelForEachDag : FEW.withLabel;
    if (!(keys || states) || (await hasFewer(view, few, labelled))) return throughLabel(listing, label, parent);
  }

  // The ranges of `keys` need no test of the DAG, but a parent may be one that the filter leaves out.
  const ofKeys = keys && !parent ? { ...listing, where } : listing;
  if (states) {
    const ranges = keys
      ? { columns: ["dagKey", "state"], keys: keys.flatMap((key) => states.map((state) => [key, state])) }
      : oneEach("state", states);
    if (!byDate) return { ...ofKeys, within: ranges };
    // The indexes on state give the order of creation, so another order takes a sort.
    if (await hasFewer(view, FEW.inState, { table: "run", within: ranges })) {
      return { ...ofKeys, within: ranges, through: { table: "run", column: "id", equals: "id" } };
    }
  }
  const ranges = keys && oneEach("dagKey", keys);
  if (byDate) return { ...ofKeys, within: ranges };
  const narrow =
    dates.some(Boolean) && (await hasFewer(view, FEW.inDateRange, { table: "run", within: ranges, where: dates }));
  return { ...ofKeys, narrow, within: ranges ?? (types && !narrow ? oneEach("type", types) : undefined) };
}

/** A parent's key travels beside the label, so that all parents share one statement. */
function throughLabel(listing: Listing<"run">, { key, value }: Label, parent?: { key: number }): Listing<"run"> {
  return {
    ...listing,
    through: { table: "runLabel", column: "runId", equals: "id" },
    within: { columns: ["key", "value"], keys: [parent ? [key, value, parent.key] : [key, value]] },
    where: [...(listing.where ?? []), parent && sql`t."dagKey" = p.k2`],
  };
}
