import type { RunReads } from "../../store/reads/runs.js";
import type { Catalog } from "../catalog/catalog.js";
import { onBehalfOf } from "../pass/faults.js";
import type { Pass } from "../pass/pass.js";
import type { RunLifecycle } from "./lifecycle.js";
import type { RunLoader } from "./loader.js";
import type { RunQueue } from "./run-queue.js";
import type { RunQueues } from "./run-queues.js";

const RUNS_PER_CHECK = 1_000;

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
    const rivals = replaces ? [...active, ...asleep, ...queued].filter(({ ending }) => ending === null) : [];
    const replaced = rivals.sort((a, b) => (a.id < b.id ? 1 : -1)).slice(concurrency?.limit);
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
