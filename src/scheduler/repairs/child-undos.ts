import { isFailure, isFinalRunState } from "../../../sdk/contract/index.js";
import type { TaskNode } from "../../core/graph.js";
import type { Pass } from "../pass/pass.js";
import type { Answer, Watches } from "../pass/watches.js";
import type { Abandoned } from "../runs/abandoned.js";
import type { RunLifecycle } from "../runs/lifecycle.js";
import type { RunLoader } from "../runs/loader.js";
import type { ActiveRun, TaskInstance } from "../state/active-run.js";
import type { RunTable } from "../state/run-table.js";
import type { ChildWaits } from "../tasks/child-waits.js";
import type { Transitions } from "../tasks/transitions.js";
import type { RunRepairs } from "./run-repairs.js";

const NOTE = "It was undone, because its parent run did not succeed.";

interface Parts {
  pass: Pass;
  watches: Watches;
  runs: RunTable;
  transitions: Transitions;
  childWaits: ChildWaits;
  loader: RunLoader;
  lifecycle: RunLifecycle;
  abandoned: Abandoned;
  runRepairs: RunRepairs;
}

const failedUndos = ({ machine, version }: ActiveRun): string[] =>
  version.graph.undoNodes
    .filter((node) => machine?.at(node).instances.some(({ state }) => isFailure(state)))
    .map(({ spec }) => spec.id);

/** Plays the undo of a task that waited for a child run: it has that run undone, and waits until it is. */
export class ChildUndos {
  constructor(private readonly parts: Parts) {}

  advance(): void {
    const { watches, childWaits } = this.parts;
    for (const instance of childWaits.undos)
      instance.watch = watches.watch(instance.run.owner, () => this.#ask(instance));
    childWaits.undos.clear();
  }

  async #ask(instance: TaskInstance): Promise<Answer> {
    const { runs, transitions, childWaits, loader, abandoned } = this.parts;
    const { run, node, mapIndex } = instance;
    const runId = run.machine?.at(node.undoes as TaskNode).instance(mapIndex)?.childRunId;
    const row = runId ? await runs.row(runId) : undefined;
    if (row && !isFinalRunState(row.state)) return childWaits.waitFor(row);
    const [snapshot] = await loader.snapshots(row ? [row] : [], true);
    return {
      proceed: () => {
        const child = snapshot && !runs.get(snapshot.row.id)?.deleted ? loader.adopt(snapshot) : undefined;
        if (child) abandoned.cancelIfDue(child);
        if (child && isFinalRunState(child.state)) this.#start(instance, child);
        const [failed] = child ? failedUndos(child) : [];
        if (child && !isFinalRunState(child.state)) childWaits.arm(instance);
        else if (failed === undefined) transitions.succeed(instance);
        else transitions.fail(instance, { message: `In the child run ${runId}, "${failed}" failed.` }, "final");
      },
    };
  }

  /** A child that did not succeed has undone itself. */
  #start(instance: TaskInstance, child: ActiveRun): void {
    const { lifecycle, runRepairs } = this.parts;
    const failed = failedUndos(child);
    // The parent's undo has been cleared, so the child's get one more go.
    if (failed.length > 0 && instance.attemptBase > 0 && instance.checks === null) {
      runRepairs.apply(
        runRepairs.plan(child, { action: "CLEAR", taskIds: failed, onlyFailed: true, keepVersion: true }),
        new Map(),
      );
    } else if (child.state === "SUCCESS" && child.row.error === null && child.version.graph.undoNodes.length > 0) {
      lifecycle.requeue(child);
      Object.assign(child.row, { ending: "SUCCESS", error: JSON.stringify(NOTE) });
    }
    instance.checks = 1;
    this.parts.pass.work.put("taskInstance", instance);
  }
}
