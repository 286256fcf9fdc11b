import { DagwireError } from "../../../sdk/contract/index.js";
import type { RunTask } from "../../core/run-task.js";
import type { Pass } from "../pass/pass.js";
import type { ActiveRun, TaskInstance } from "../state/active-run.js";
import type { RunTable } from "../state/run-table.js";
import type { ItemKeys } from "../values/item-keys.js";

/** Moves a mapped task's instances, and all that is stored under their indexes, when a repair has changed its lists. */
export class Remapping {
  /** For the tasks whose instances have moved: a count of hand-overs that none of their indexes had reached. */
  readonly #unusedCounts = new WeakMap<RunTask<TaskInstance>, number>();

  constructor(private readonly parts: { pass: Pass; runs: RunTable; itemKeys: ItemKeys }) {}

  awaitItems(run: ActiveRun, { node }: RunTask<TaskInstance>, proceed: (keys: string[]) => void): void {
    const { pass, runs, itemKeys } = this.parts;
    const { machine } = run;
    pass.beside(
      run.owner,
      () => itemKeys.read(run.row.id, node, (source) => machine?.at(source).instances ?? []),
      (keys) => {
        proceed(keys instanceof DagwireError ? [] : keys);
        runs.touched.add(run);
      },
    );
  }

  renumbered(run: ActiveRun, task: RunTask<TaskInstance>, formerIndexes: Map<TaskInstance, number>): void {
    const { work } = this.parts.pass;
    const indexes = Array.from({ length: formerIndexes.size }, (_, index) => index);
    let unusedCount = 0;
    for (const { handovers } of formerIndexes.keys()) unusedCount = Math.max(unusedCount, handovers + 1);
    this.#unusedCounts.set(task, unusedCount);
    for (const [instance, former] of formerIndexes) {
      indexes[former] = instance.mapIndex;
      if (former !== instance.mapIndex) instance.handovers = unusedCount;
      work.put("taskInstance", instance);
    }
    if (indexes.some((index, former) => index !== former))
      work.renumber({ runId: run.row.id, taskId: task.node.spec.id, indexes });
  }

  /** Assignments and cached values go by index and hand-over, so a new instance must not repeat those of one that was there. */
  firstCount(task: RunTask<TaskInstance> | undefined): number {
    return (task && this.#unusedCounts.get(task)) ?? 0;
  }
}
