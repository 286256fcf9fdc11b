import { DagwireError } from "../../../sdk/contract/index.js";
import type { RunRow } from "../../store/generated/rows.js";
import type { RunReads } from "../../store/reads/runs.js";
import type { Catalog } from "../catalog/catalog.js";
import { needsParsing } from "../catalog/params.js";
import { onBehalfOf } from "../pass/faults.js";
import { getOrAdd } from "../pass/maps.js";
import type { Pass } from "../pass/pass.js";
import type { RunLifecycle } from "./lifecycle.js";
import type { RunLoader } from "./loader.js";
import type { RunQueue } from "./run-queue.js";
import { keyFor, type RunQueues } from "./run-queues.js";

const RUNS_PER_CHECK = 1_000;

/** The runs that count against their key, newest first. */
const rivalsAmong = (rows: RunRow[]): RunRow[] =>
  rows.filter(({ ending }) => ending === null).sort((a, b) => (a.id < b.id ? 1 : -1));

interface Parts {
  pass: Pass;
  catalog: Catalog;
  queues: RunQueues;
  loader: RunLoader;
  lifecycle: RunLifecycle;
  reads: RunReads;
}

/**
 * What must be read before a concurrency key lets a run start: how many sleeping runs hold the key and, with
 * `cancelOldest`, which runs the newest ones replace.
 */
export class KeyChecks {
  constructor(private readonly parts: Parts) {}

  advance(): void {
    const { pass, queues } = this.parts;
    for (const queue of queues.toCheck) pass.defer({ dagKey: queue.limit.dagKey }, () => this.#check(queue));
    queues.toCheck.clear();
  }

  /** Refuses to let these runs go forwards again if `cancelOldest` would cancel one of them at once. */
  async refuseReplaced(rows: RunRow[]): Promise<void> {
    const { catalog, queues, reads } = this.parts;
    const byKey = new Map<string, RunRow[]>();
    for (const row of rows) {
      const dag = catalog.byKey(row.dagKey);
      if (dag.version.manifest.concurrency?.onLimit !== "cancelOldest" || needsParsing(row)) continue;
      if (row.backfillId !== null && queues.backfills.has(row.backfillId)) continue;
      getOrAdd(byKey, `${row.dagKey} ${keyFor(dag, row)}`, () => []).push({ ...row, ending: null });
    }
    for (const resumed of byKey.values()) {
      const first = resumed[0] as RunRow;
      const dag = catalog.byKey(first.dagKey);
      const key = keyFor(dag, first);
      const limit = dag.version.manifest.concurrency?.limit ?? 1;
      const active = [...(queues.queueFor(dag, first)?.active ?? [])].map(({ row }) => row);
      const stored = await Promise.all([reads.holdingKey(first.dagKey, key), reads.queued(first.dagKey, key, limit)]);
      const rivals = rivalsAmong([...resumed, ...stored.flat(), ...active.filter(({ endedAt }) => endedAt === null)]);
      const replaced = rivals.slice(limit).find((row) => resumed.includes(row));
      if (!replaced) continue;
      const newest = rivals[0] as RunRow;
      const advice = resumed.includes(newest) ? "Repair one at a time" : "Wait until that has ended, or cancel it";
      throw new DagwireError(
        "CONFLICT",
        `Run ${replaced.id} would be cancelled at once: the DAG has cancelOldest, and the newer run ${newest.id} has the same key. ${advice}.`,
      );
    }
  }

  async #check(queue: RunQueue): Promise<() => void> {
    const { catalog, queues, loader, lifecycle, reads } = this.parts;
    const { dagKey } = queue.limit;
    const { concurrency } = catalog.findByKey(dagKey)?.version.manifest ?? {};
    const replaces = concurrency?.onLimit === "cancelOldest";
    const [asleep, queued] = await Promise.all([
      reads.holdingKey(dagKey, queue.key),
      replaces ? reads.queued(dagKey, queue.key, concurrency.limit + RUNS_PER_CHECK) : [],
    ]);
    // Counted before anything of this pass is applied, so that no change falls in between.
    queue.asleep = asleep.length;
    queue.check = "reading";
    const active = [...queue.active].map(({ row }) => row);
    const replaced = replaces ? rivalsAmong([...active, ...asleep, ...queued]).slice(concurrency.limit) : [];
    const snapshots = await loader.snapshots(replaced, false);
    return () => {
      for (const snapshot of snapshots) {
        const run = loader.adopt(snapshot);
        const open = (run.state === "QUEUED" || run.state === "RUNNING") && run.row.ending === null;
        if (open)
          onBehalfOf(run.owner, () => lifecycle.stop(run, "CANCELLED", "A newer run with the same key replaced it."));
      }
      const again = queue.check === "due" || queued.length > RUNS_PER_CHECK;
      queue.check = undefined;
      if (again) queues.requireCheck(queue);
      queues.review(queue);
    };
  }
}
