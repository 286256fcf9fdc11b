import { DagwireError } from "../../sdk/contract/index.js";
import { firstIdAt } from "../scheduler/pass/ids.js";
import type { Caller, Logger, Scheduler } from "../scheduler/types.js";
import type { Store } from "../store/store.js";

/** Small enough that one batch holds up scheduling for some milliseconds only. */
const RUNS_PER_BATCH = 100;
const RECORDS_PER_BATCH = 500;
const LONGEST_PAUSE_MS = 600_000;
const SHORTEST_PAUSE_MS = 1_000;

interface Parts {
  store: Store;
  scheduler: Scheduler;
}

export interface Pruned {
  runs: number;
  taskInstances: number;
}

/** Deletes the runs that ended before an instant, and the other records older than it, while scheduling goes on. */
export async function pruneHistory(
  { store, scheduler }: Parts,
  { before, dryRun = false, signal }: { before: number; dryRun?: boolean; signal?: AbortSignal },
  caller?: Caller,
): Promise<Pruned> {
  const { retention } = store.queries;
  const cutoff = Math.min(before, scheduler.now());
  const [date, id] = [new Date(cutoff), firstIdAt(cutoff)];
  const pruned: Pruned = { runs: 0, taskInstances: 0 };
  for await (const runIds of retention.prunableRuns(date, id, RUNS_PER_BATCH)) {
    if (signal?.aborted) return pruned;
    pruned.taskInstances += await retention.countTaskInstances(runIds);
    pruned.runs += dryRun ? runIds.length : await scheduler.pruneRuns(runIds, cutoff);
  }
  if (dryRun) return pruned;

  while (!signal?.aborted) {
    const records = await retention.prunableRecords(date, id, RECORDS_PER_BATCH);
    if (records.length === 0) break;
    await scheduler.write((batch) => {
      for (const [table, id] of records) {
        batch.remove(table, { id });
        if (table === "backfill") batch.remove("backfillRun", { backfillId: id });
        if (table !== "auditEntry" && table !== "token") batch.remove("pieceUse", { owner: id });
      }
    });
  }
  await pruneCode({ store, scheduler }, cutoff, signal);
  if (caller)
    await scheduler.write(() => {}, {
      ...caller,
      action: "historyPrune",
      detail: { before: date.toISOString(), ...pruned },
    });
  return pruned;
}

/** The code of versions that were replaced before an instant goes once their runs have. */
async function pruneCode({ store, scheduler }: Parts, before: number, signal?: AbortSignal): Promise<void> {
  const { code } = store.queries;
  for await (const key of code.prunableVersions(new Date(before))) {
    if (signal?.aborted) return;
    await scheduler.pruneCode({ versionKeys: [key], before, orphans: [] });
  }
  const orphans = await code.orphans();
  while (orphans.length > 0 && !signal?.aborted)
    await scheduler.pruneCode({ versionKeys: [], before, orphans: orphans.splice(0, RUNS_PER_BATCH) });
}

/** Keeps pruning what is older than `keepMs`, whenever this server leads. Returns the function that stops it. */
export function startRetention(parts: Parts, keepMs: number, logger: Logger): () => Promise<void> {
  const stopping = new AbortController();
  const pauseMs = Math.min(LONGEST_PAUSE_MS, Math.max(SHORTEST_PAUSE_MS, keepMs / 20));
  let round: Promise<void> | undefined;
  const prune = async (): Promise<void> => {
    try {
      const pruned = await pruneHistory(parts, { before: parts.scheduler.now() - keepMs, signal: stopping.signal });
      if (pruned.runs > 0) logger.info(pruned, "Pruned old runs");
    } catch (error) {
      if (!(error instanceof DagwireError && error.code === "UNAVAILABLE"))
        logger.warn({ err: error }, "Pruning failed");
    }
  };
  const timer = setInterval(() => {
    if (!parts.scheduler.leading) return;
    round ??= prune().then(() => {
      round = undefined;
    });
  }, pauseMs);
  return async () => {
    clearInterval(timer);
    stopping.abort();
    await round;
  };
}
