import type { Pass } from "../pass/pass.js";
import type { Answer, Watches } from "../pass/watches.js";
import type { Abandoned } from "../runs/abandoned.js";
import type { Children } from "../runs/children.js";
import type { RunLoader } from "../runs/loader.js";
import type { TaskInstance } from "../state/active-run.js";
import type { RunTable } from "../state/run-table.js";
import type { ChildWaits } from "../tasks/child-waits.js";
import { orderForChild } from "./reach.js";
import type { RunRepairs } from "./run-repairs.js";

interface Parts {
  pass: Pass;
  watches: Watches;
  runs: RunTable;
  childWaits: ChildWaits;
  loader: RunLoader;
  abandoned: Abandoned;
  children: Children;
  runRepairs: RunRepairs;
}

/** Has a task that starts again take up its earlier child run: what failed in that is cleared, and the task waits for it. */
export class ChildRepairs {
  constructor(private readonly parts: Parts) {}

  advance(): void {
    const { watches, children } = this.parts;
    for (const instance of children.toTakeUp)
      instance.watch = watches.watch(instance.run.owner, () => this.#ask(instance));
    children.toTakeUp.clear();
  }

  async #ask(instance: TaskInstance): Promise<Answer> {
    const { pass, runs, childWaits, loader, abandoned, runRepairs } = this.parts;
    const row = await runs.row(instance.childRunId as string);
    // Its teardowns come first.
    if (row?.ending) return childWaits.waitFor(row);
    const [snapshot] = await loader.snapshots(row ? [row] : [], true);
    const keepVersion = !instance.upgradeChild;
    const early = snapshot && orderForChild(snapshot.row, keepVersion);
    const known = early ? await runRepairs.prepare(runRepairs.plan(snapshot, early)) : new Map();
    return {
      proceed: () => {
        instance.upgradeChild = null;
        if (snapshot && !runs.get(snapshot.row.id)?.deleted) {
          const child = loader.adopt(snapshot);
          abandoned.cancelIfDue(child);
          const order = orderForChild(child.row, keepVersion);
          if (order) runRepairs.apply(runRepairs.plan(snapshot, order), known);
          instance.deferral = null;
        } else instance.childRunId = null;
        pass.work.put("taskInstance", instance);
        childWaits.arm(instance);
      },
    };
  }
}
