import { LRUCache } from "lru-cache";
import type { RunRow } from "../../store/generated/rows.js";
import type { Pass } from "../pass/pass.js";
import type { Answer, Watches } from "../pass/watches.js";
import type { Abandoned } from "../runs/abandoned.js";
import type { Children } from "../runs/children.js";
import type { RunLoader } from "../runs/loader.js";
import type { TaskInstance } from "../state/active-run.js";
import type { RunTable } from "../state/run-table.js";
import type { ChildWaits } from "../tasks/child-waits.js";
import { orderForChild } from "./reach.js";
import type { Order, RunRepair, RunRepairs } from "./run-repairs.js";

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
  /** By run id, the moves that repairs have listed for children that have yet to be taken up. */
  readonly #listed = new LRUCache<string, Pick<RunRepair, "previous" | "version">>({ max: 100_000 });

  constructor(private readonly parts: Parts) {}

  /** These children get the versions that were listed, whatever is deployed before their turn comes. */
  expect(repairs: RunRepair[]): void {
    for (const { snapshot, previous, version } of repairs) this.#listed.set(snapshot.row.id, { previous, version });
  }

  advance(): void {
    const { watches, children } = this.parts;
    for (const instance of children.toTakeUp)
      instance.watch = watches.watch(instance.run.owner, () => this.#ask(instance));
    children.toTakeUp.clear();
  }

  #orderFor({ upgradeChild }: TaskInstance, child: RunRow): Order | undefined {
    const listed = this.#listed.get(child.id);
    // A child that has been given another version since then does not go back.
    const movedSince = listed !== undefined && listed.previous.row.key !== child.versionKey;
    const order = orderForChild(child, !upgradeChild || movedSince);
    return order && { ...order, target: listed?.version };
  }

  async #ask(instance: TaskInstance): Promise<Answer> {
    const { pass, runs, childWaits, loader, abandoned, runRepairs } = this.parts;
    const row = await runs.row(instance.childRunId as string);
    // Its teardowns come first.
    if (row?.ending) return childWaits.waitFor(row);
    const [snapshot] = await loader.snapshots(row ? [row] : [], true);
    const early = snapshot && this.#orderFor(instance, snapshot.row);
    const known = early ? await runRepairs.prepare(runRepairs.plan(snapshot, early)) : new Map();
    return {
      proceed: () => {
        if (snapshot && !runs.get(snapshot.row.id)?.deleted) {
          const child = loader.adopt(snapshot);
          abandoned.cancelIfDue(child);
          const order = this.#orderFor(instance, child.row);
          this.#listed.delete(child.row.id);
          if (order) runRepairs.apply(runRepairs.plan(snapshot, order), known);
          instance.deferral = null;
        } else instance.childRunId = null;
        instance.upgradeChild = null;
        pass.work.put("taskInstance", instance);
        childWaits.arm(instance);
      },
    };
  }
}
