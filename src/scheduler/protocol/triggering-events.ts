// All the asset events that a run gathered. The run keeps only each asset's latest, and the id of its first.
import { DagwireError, LIMITS, type SourceRun, type TriggeringEvent, valueSize } from "../../../sdk/contract/index.js";
import type { AssetEventRow } from "../../store/generated/rows.js";
import type { SchedulerReads } from "../../store/reads/index.js";
import { type PendingEvent, parseEvents } from "../catalog/asset-events.js";
import type { Catalog } from "../catalog/catalog.js";
import type { RunLoader } from "../runs/loader.js";
import { outlineOf } from "../state/run-info.js";

type Parts = { catalog: Catalog; loader: RunLoader; reads: Pick<SchedulerReads, "runs" | "values" | "assets"> };

const MOST_EVENTS = 10_000;
const PAGE_SIZE = 200;

/** Oldest first. It reads in pages, so that it can refuse before it holds much more than a task may receive. */
async function readEvents({ reads }: Parts, gathered: PendingEvent[]): Promise<AssetEventRow[]> {
  const events: AssetEventRow[] = [];
  let size = 0;
  for (const { asset, id, firstId = id, perInterval } of gathered) {
    const name = JSON.stringify(asset);
    let page = await reads.values.assetEvents(name, { gte: firstId, lte: id }, PAGE_SIZE);
    // Pruning takes the oldest first.
    if (page[0]?.id !== firstId)
      throw new DagwireError("INVALID_VALUE", `Events of the asset ${name} that caused this run have been pruned.`);
    // For one interval, they are those that the latest one's run made, such as one for each instance of a mapped task.
    const latest = perInterval && page[0].runId !== null ? page[0] : undefined;
    const after = (gt: string): Promise<AssetEventRow[]> =>
      latest
        ? reads.assets.ofSameRun(latest, gt, PAGE_SIZE)
        : reads.values.assetEvents(name, { gt, lte: id }, PAGE_SIZE);
    if (latest) page = await after("");
    for (;;) {
      events.push(...page);
      for (const { extra } of page) size += valueSize(extra ?? "");
      if (events.length > MOST_EVENTS || size > LIMITS.inputsSize) {
        const limit = `${MOST_EVENTS} events, with ${LIMITS.inputsSize} characters of extras`;
        throw new DagwireError("LIMIT_EXCEEDED", `This run gathered more asset events than a task may read: ${limit}.`);
      }
      const last = page.at(-1)?.id ?? id;
      if (last === id) break;
      page = await after(last);
    }
  }
  return events.sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** `scope` is the DAGs that the worker's token is limited to. As in the API, it learns of no other's events. */
export async function triggeringEvents(
  parts: Parts,
  runId: string,
  scope: ReadonlySet<string> | null,
): Promise<TriggeringEvent[]> {
  const events = await readEvents(parts, parseEvents((await parts.loader.snapshot(runId, false)).row.assetEvents));
  return withSources(parts, events, scope);
}

export async function withSources(
  { catalog, reads }: Parts,
  events: AssetEventRow[],
  scope: ReadonlySet<string> | null,
): Promise<TriggeringEvent[]> {
  const sourceRuns = new Map<string, SourceRun>();
  for (const row of await reads.runs.outlines([...new Set(events.flatMap((event) => event.runId ?? []))])) {
    sourceRuns.set(row.id, outlineOf(row));
  }
  return events.map(({ asset, extra, createdAt: at, dagKey, runId, taskId }) => {
    const event = { asset: JSON.parse(asset), extra: extra ?? "null", at };
    if (dagKey === null || runId === null || taskId === null) return { ...event, source: null };
    const dagId = catalog.findByKey(dagKey)?.id ?? null;
    if (scope && (dagId === null || !scope.has(dagId))) {
      const problem = `The asset ${asset} was updated by a DAG outside those that this worker's token is limited to.`;
      throw new DagwireError("FORBIDDEN", `${problem} Add that DAG to the token.`);
    }
    return { ...event, source: { dagId, runId, taskId, run: sourceRuns.get(runId) ?? null } };
  });
}
