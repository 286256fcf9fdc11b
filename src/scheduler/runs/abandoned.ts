import { isFinalRunState } from "../../../sdk/contract/index.js";
import type { RunReads } from "../../store/reads/runs.js";
import { onBehalfOf } from "../pass/faults.js";
import type { Pass } from "../pass/pass.js";
import type { ActiveRun } from "../state/active-run.js";
import type { RunTable } from "../state/run-table.js";
import type { RunLifecycle } from "./lifecycle.js";
import type { RunLoader } from "./loader.js";

const RUNS_PER_STEP = 500;

interface Parts {
  pass: Pass;
  runs: RunTable;
  loader: RunLoader;
  lifecycle: RunLifecycle;
  reads: RunReads;
}

/**
 * Cancels the child runs whose parent no longer waits for them. Those that are only in the store are noted in the
 * parent's own commit and cancelled a page at a time, and none of them starts meanwhile.
 */
export class Abandoned {
  readonly #stored = new Set<string>();
  #reading = false;

  constructor(private readonly parts: Parts) {}

  load(runIds: string[]): void {
    for (const runId of runIds) this.#stored.add(runId);
    this.#goOn();
  }

  add(runId: string): void {
    const { pass, runs } = this.parts;
    const run = runs.get(runId);
    if (run) this.#cancel(run);
    else {
      this.#stored.add(runId);
      pass.work.put("abandonedRun", { runId });
      this.#goOn();
    }
  }

  cancelIfDue(run: ActiveRun): boolean {
    if (!this.#forget(run.row.id)) return false;
    this.#cancel(run);
    return true;
  }

  #forget(runId: string): boolean {
    if (!this.#stored.delete(runId)) return false;
    this.parts.pass.work.remove("abandonedRun", { runId });
    return true;
  }

  #cancel(run: ActiveRun): void {
    if (run.deleted || isFinalRunState(run.state) || run.row.ending !== null) return;
    onBehalfOf(run.owner, () => this.parts.lifecycle.stop(run, "CANCELLED"));
  }

  #goOn(): void {
    const { pass, loader, reads } = this.parts;
    if (this.#reading || this.#stored.size === 0) return;
    this.#reading = true;
    pass.defer(undefined, async () => {
      const ids: string[] = [];
      for (const id of this.#stored) if (ids.push(id) === RUNS_PER_STEP) break;
      const snapshots = await loader.snapshots(await reads.byIds(ids), false);
      return () => {
        // A run whose cancelling fails is quarantined, and must not be tried again.
        for (const snapshot of snapshots)
          if (!loader.adopt(snapshot).quarantined) this.cancelIfDue(loader.adopt(snapshot));
        for (const id of ids) this.#forget(id);
        this.#reading = false;
        this.#goOn();
      };
    });
  }
}
