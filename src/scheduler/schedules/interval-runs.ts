// For a schedule with `perInterval`. A DAG's pending events are a range of each asset's stored ones, which is worked
// through oldest first, so a backlog of any length takes no memory.
import type { AssetCondition } from "../../../sdk/contract/index.js";
import { assetsIn, isSatisfied } from "../../core/assets.js";
import type { AssetEventRow } from "../../store/generated/rows.js";
import type { SchedulerReads } from "../../store/reads/index.js";
import type { PendingEvent } from "../catalog/asset-events.js";
import type { NewRun } from "../runs/new-run.js";

type Reads = Pick<SchedulerReads, "assets" | "values" | "runs">;

const OUTSIDE = { intervalStart: null, intervalEnd: null };

export interface NextUpdate {
  asset: string;
  /** The first of the asset's events that is still pending after it. Absent if none is. */
  restFrom?: string;
  /** Present if it causes a run. */
  run?: { dates: Omit<NewRun, "type">; events: AssetEventRow[] };
}

/** Each asset's latest event for the interval, unless one of them is yet to have its own turn. */
async function eventsOfInterval(reads: Reads, event: AssetEventRow, assets: Set<string>, pending: PendingEvent[]) {
  const events: AssetEventRow[] = [];
  for (const asset of assets) {
    const name = JSON.stringify(asset);
    const outside = event.intervalStart === null;
    const own = outside && name === event.asset ? event : await reads.assets.latestOfInterval(name, event);
    const comes = pending.some((range) => range.asset === asset && own && own.id > event.id && own.id <= range.id);
    if (comes && !outside) return undefined;
    const latest = own ?? (await reads.assets.latestOfInterval(name, OUTSIDE));
    if (latest) events.push(latest);
  }
  return events;
}

/** What becomes of the oldest pending event. */
export async function nextUpdate(
  reads: Reads,
  condition: AssetCondition,
  pending: PendingEvent[],
): Promise<NextUpdate> {
  const startOf = ({ firstId, id }: PendingEvent): string => firstId ?? id;
  const oldest = pending.reduce((one, other) => (startOf(other) < startOf(one) ? other : one));
  const { asset, id } = oldest;
  const [event, following] = await reads.values.assetEvents(
    JSON.stringify(asset),
    { gte: startOf(oldest), lte: id },
    2,
  );
  const update = { asset, restFrom: following?.id };
  const assets = new Set(assetsIn(condition));
  const events = event && assets.has(asset) && (await eventsOfInterval(reads, event, assets, pending));
  if (!events || !isSatisfied(condition, new Set(events.map((each) => JSON.parse(each.asset))))) return update;

  const [source] = event.runId === null ? [] : await reads.runs.outlines([event.runId]);
  const [intervalStart, intervalEnd] = [event.intervalStart ?? event.createdAt, event.intervalEnd ?? event.createdAt];
  const dates = { logicalDate: source?.logicalDate ?? intervalStart, intervalStart, intervalEnd };
  return { ...update, run: { dates, events } };
}
