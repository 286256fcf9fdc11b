// The updates that caused a real run, found through the API as the scheduler finds them in the store.
import type { Client } from "../../sdk/client/index.js";
import { DagwireError, type SourceRun, type TriggeringEvent } from "../../sdk/contract/index.js";
import type { AssetEventInfo } from "../../sdk/task/context.js";

/** An asset's latest update. With `perInterval` it stands for all that its run made, and otherwise for all since `firstId`. */
type Gathered = AssetEventInfo & { perInterval?: true };
type Update = Awaited<ReturnType<Client["assets"]["post"]>>;

async function updatesOf(client: Client, { asset, id, firstId = id, perInterval }: Gathered): Promise<Update[]> {
  const found: Update[] = [];
  let sourceId: string | undefined;
  for await (const update of client.assets.events({ asset })) {
    if (update.id > id) continue;
    if (update.id === id && perInterval) sourceId = update.run?.id;
    // Ids sort by time, and a run is older than its updates.
    if (update.id < (sourceId ?? firstId)) break;
    if (!sourceId || update.run?.id === sourceId) found.push(update);
  }
  if (found.some((update) => update.id === firstId)) return found;
  const subject = `Updates of the asset ${JSON.stringify(asset)} that caused this run`;
  throw new DagwireError(
    "INVALID_VALUE",
    `${subject} have been pruned, or come from a DAG that your token cannot see.`,
  );
}

async function readSource(client: Client, runId: string): Promise<SourceRun | null> {
  const run = await client.runs.get(runId);
  if (!run) return null;
  const { type, state, scheduleId, interval, startedAt, endedAt } = run;
  return {
    type,
    state,
    scheduleId: scheduleId ?? undefined,
    logicalDate: Date.parse(run.logicalDate),
    intervalStart: Date.parse(interval.start),
    intervalEnd: Date.parse(interval.end),
    runAfter: Date.parse(type === "BACKFILL" ? interval.end : run.runAfter),
    startedAt: startedAt ? Date.parse(startedAt) : null,
    endedAt: endedAt ? Date.parse(endedAt) : null,
  };
}

/** Oldest first. `gathered` is the JSON text of the run's `assetEvents`. */
export async function readAssetUpdates(client: Client, gathered: string): Promise<TriggeringEvent[]> {
  const updates = await Promise.all((JSON.parse(gathered) as Gathered[]).map((latest) => updatesOf(client, latest)));
  const sources = new Map<string, SourceRun | null>();
  const events: TriggeringEvent[] = [];
  for (const { asset, createdAt, extra, run, taskId } of updates.flat().sort((a, b) => (a.id < b.id ? -1 : 1))) {
    if (run && !sources.has(run.id)) sources.set(run.id, await readSource(client, run.id));
    const source = run && taskId ? { dagId: run.dagId, runId: run.id, taskId, run: sources.get(run.id) ?? null } : null;
    events.push({ asset: asset.name, at: Date.parse(createdAt), extra: JSON.stringify(extra ?? null), source });
  }
  return events;
}
