import { isFailure, isFinalRunState, isReference, type TaskError } from "../../../sdk/contract/index.js";
import type { RunRow } from "../../store/generated/rows.js";
import type { TaskReads } from "../../store/reads/tasks.js";
import type { Catalog } from "../catalog/catalog.js";
import { type Answer, type NotYet, topics, type Watches } from "../pass/watches.js";
import type { TaskInstance } from "../state/active-run.js";
import type { RunTable } from "../state/run-table.js";
import type { Items } from "../values/items.js";
import type { Transitions } from "./transitions.js";

/** Names the error of a task whose child could not start, or failed, because DAGs start one another without end. */
export const RECURSION = "ChildRunRecursion";

interface Parts {
  catalog: Catalog;
  watches: Watches;
  runs: RunTable;
  items: Items;
  transitions: Transitions;
  reads: TaskReads;
}

/** The tasks that start a run of another DAG, and may wait for it. */
export class ChildWaits {
  /** The instances whose child run has yet to be created, or taken up again. */
  readonly requests = new Set<TaskInstance>();
  /** The undos that have yet to look at their task's child run. */
  readonly undos = new Set<TaskInstance>();
  /** The ids of the child runs that have lost their parent in this pass. */
  readonly abandoned: string[] = [];
  /** The instance whose wait is ending because its child has. */
  #concluding: TaskInstance | undefined;

  constructor(private readonly parts: Parts) {}

  /** `child` is the run if it has just been created. */
  arm(instance: TaskInstance, child?: RunRow): void {
    const { watches } = this.parts;
    const { childRunId, upgradeChild, run } = instance;
    if (childRunId === null || upgradeChild !== null) {
      const waiting = instance.node.undoes ? this.undos : this.requests;
      waiting.add(instance);
      instance.untilChanged(() => waiting.delete(instance));
    } else
      instance.watch = watches.watch(run.owner, () => this.#ask(instance, childRunId), child && this.waitFor(child));
  }

  /** Whether the DAG, or one that it waits for, has a task with an undo. */
  hasUndos(dagId: string): boolean {
    const ids = new Set([dagId]);
    for (const id of ids) {
      for (const { spec } of this.parts.catalog.get(id)?.version.graph.undoNodes ?? []) {
        if (spec.role?.kind !== "subDag") return true;
        ids.add(spec.role.dagId);
      }
    }
    return false;
  }

  /** The instance has left the state DEFERRED. If that was against its will, it takes up the same child next time. */
  left(instance: TaskInstance): void {
    const { state, derived, childRunId, upgradeChild } = instance;
    if (childRunId === null || upgradeChild !== null) return;
    this.abandon(instance);
    if (isFailure(state) || state === "UP_FOR_RETRY" || derived) instance.upgradeChild = false;
  }

  /** The instance no longer waits for its child run, or its run is being cancelled. */
  abandon(instance: TaskInstance): void {
    if (instance.childRunId !== null && instance !== this.#concluding) this.abandoned.push(instance.childRunId);
  }

  waitFor({ id: runId, dagKey }: RunRow): NotYet {
    const dagId = this.parts.catalog.byKey(dagKey).id;
    return {
      reason: { kind: "CHILD_RUN", message: "It waits for its child run.", dagId, runId },
      topics: [topics.run(runId)],
    };
  }

  async #ask(instance: TaskInstance, runId: string): Promise<Answer> {
    const { runs, items, transitions } = this.parts;
    const child = await runs.row(runId);
    if (child && !isFinalRunState(child.state)) return this.waitFor(child);
    const conclude = (end: () => void): Answer => ({
      proceed: () => {
        this.#concluding = instance;
        end();
        this.#concluding = undefined;
      },
    });
    if (child?.state === "SUCCESS") {
      const value = child.result ?? undefined;
      const length =
        value !== undefined && isReference(value) && instance.node.mappedOver
          ? (await items.split(value)).length
          : undefined;
      return conclude(() => transitions.succeed(instance, { value, length }));
    }
    const error = child ? await this.#describeFailure(child) : { message: `The child run ${runId} was deleted.` };
    // A retry at every level would only repeat the recursion, many times over.
    return conclude(() => transitions.fail(instance, error, error.name === RECURSION ? "final" : undefined));
  }

  async #describeFailure({ id, dagKey, state, error }: RunRow): Promise<TaskError> {
    const failed = error === null ? await this.parts.reads.firstFailure(id) : null;
    const { name, code, fields, message = "it was marked so." } = JSON.parse(failed?.error ?? "{}");
    if (name === RECURSION) return { name, message };
    const cause = error === null ? failed && `Its task ${failed.taskId} failed: ${message}` : JSON.parse(error);
    const dagId = this.parts.catalog.byKey(dagKey).id;
    return {
      name,
      code,
      fields,
      message: `The child run ${id} of DAG "${dagId}" ended as ${state}. ${cause ?? ""}`.trim(),
    };
  }
}
