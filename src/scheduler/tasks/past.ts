import type { RunTask } from "../../core/run-task.js";
import type { SchedulerReads } from "../../store/reads/index.js";
import type { Catalog } from "../catalog/catalog.js";
import { type Answer, topics, type Watches } from "../pass/watches.js";
import type { ActiveRun, TaskInstance } from "../state/active-run.js";
import type { RunTable } from "../state/run-table.js";

interface Parts {
  catalog: Catalog;
  watches: Watches;
  runs: RunTable;
  reads: Pick<SchedulerReads, "runs" | "backfills">;
}

/** The tasks that depend on the previous run. */
export class Past {
  constructor(private readonly parts: Parts) {}

  /** Holds a task back until the previous run's instance, and with `waitForDownstream` its children, succeeded or were skipped. */
  await(run: ActiveRun, task: RunTask<TaskInstance>): void {
    run.pastWatches ??= new Map();
    run.pastWatches.set(
      task.node.spec.id,
      this.parts.watches.watch(run.owner, () => this.#ask(run, task)),
    );
  }

  /** Has every task of the run ask about its past afresh when it next needs to. */
  forget(run: ActiveRun): void {
    for (const watch of run.pastWatches?.values() ?? []) this.parts.watches.cancel(watch);
    run.pastWatches = undefined;
    run.machine?.forgetPast();
  }

  async #ask(run: ActiveRun, task: RunTask<TaskInstance>): Promise<Answer> {
    const { catalog, runs, reads } = this.parts;
    const { dag, row } = run;
    const { spec, downstream } = task.node;
    const { catchup = false, startDate } = run.version.manifest;
    const proceed = (): void => {
      run.pastWatches?.delete(spec.id);
      run.machine?.pastMet(task);
      runs.touched.add(run);
    };
    const previous = await reads.runs.previous(row, catchup);
    const backfill = row.backfillId === null ? undefined : await reads.backfills.byId(row.backfillId);
    // A backfill's first run has no past, and nor has the first run since the start date.
    const beginning = backfill?.endedAt === null ? backfill.fromDate : startDate ? Date.parse(startDate) : undefined;
    if (!previous || (beginning !== undefined && previous.logicalDate < beginning && beginning <= row.logicalDate)) {
      return { proceed };
    }
    const { graph } = await catalog.version(previous.versionKey);
    const wanted = [task.node, ...(spec.waitForDownstream ? downstream : [])].map((node) => node.spec.id);
    const states = await runs.statesOf(
      previous,
      wanted.filter((id) => graph.node(id)),
    );
    const taskIds = [...states]
      .filter(([, found]) => [...found].some((state) => state !== "SUCCESS" && state !== "SKIPPED"))
      .map(([id]) => id);
    if (taskIds.length === 0) return { proceed };
    const message = `It waits for ${taskIds.slice(0, 10).join(", ")} to succeed in the previous run, ${previous.id}.`;
    return {
      reason: { kind: "PREVIOUS_RUN", message, runId: previous.id, taskIds },
      topics: [topics.history(dag.id), topics.run(previous.id), ...taskIds.map((id) => topics.task(previous.id, id))],
    };
  }
}
