import { isFailure, type TaskState } from "../../sdk/contract/index.js";
import { type Graph, sharesItems, type TaskNode } from "./graph.js";
import { hasBegun, type Instance, type RunTask } from "./run-task.js";

export interface UndoHooks<I extends Instance> {
  create(taskId: string, mapIndex: number): I;
  ready(instance: I): void;
  /** Whether the run is undone: it has been stopped for a reason that calls for that, or marked, or neither. */
  undoes?(): "always" | "never" | "onFailure";
  /** Whether runs of this DAG can have anything to undo. */
  hasUndos?(dagId: string): boolean;
  /** The undo is about to be made upstream-failed, because that of this later task has failed. */
  undoHeld?(instance: I, failedTaskId: string): void;
}

/** What undoing needs of the state machine. */
interface Ledger<I extends Instance> {
  readonly graph: Graph;
  at(node: TaskNode): RunTask<I>;
  set(instance: I, state: TaskState, derived?: boolean): void;
  count(task: RunTask<I>, instance: I, amount: 1 | -1): void;
}

/** How the undos after a task stand. `failures` gives a failed one's id: under -1 for all items, or else by item. */
interface Later {
  pending: boolean;
  failures: Map<number, string>;
}

/**
 * Undoes what a run did, if it does not succeed. An undo is a task that has no instances until it is due. They run
 * in the reverse of the graph's order, once all attempts have stopped, and the teardowns wait for them.
 */
export class Undoing<I extends Instance> {
  /** The teardowns that would run, were it not for the undos. */
  readonly heldTeardowns = new Set<RunTask<I>>();
  readonly #ledger: Ledger<I>;
  readonly #hooks: UndoHooks<I>;
  readonly #undos: TaskNode[];
  /** The tasks that are, or come after, one that can be undone. */
  readonly #exposed = new Set<TaskNode>();

  /** Undefined for a run that can have nothing to undo. */
  static of<I extends Instance>(ledger: Ledger<I>, hooks: UndoHooks<I>): Undoing<I> | undefined {
    const matters = (node: TaskNode): boolean =>
      node.spec.role?.kind !== "subDag" ||
      hooks.hasUndos?.(node.spec.role.dagId) ||
      ledger.at(node).instances.length > 0;
    const undos = hooks.undoes ? ledger.graph.undoNodes.filter(matters) : [];
    return undos.length > 0 ? new Undoing(ledger, hooks, undos) : undefined;
  }

  private constructor(ledger: Ledger<I>, hooks: UndoHooks<I>, undos: TaskNode[]) {
    this.#ledger = ledger;
    this.#hooks = hooks;
    this.#undos = undos;
    for (const { undoes } of undos) this.#exposed.add(undoes as TaskNode);
    for (const node of this.#exposed) for (const child of node.downstream) this.#exposed.add(child);
  }

  /** There are undos that have yet to be given their instances. */
  get isDue(): boolean {
    return this.#due().length > 0;
  }

  /** Takes the next step, once all other consequences have been drawn. Gives the teardowns that may now run. */
  review(): RunTask<I>[] {
    const tasks = this.#ledger.graph.nodes.map((node) => this.#ledger.at(node));
    const quiet =
      tasks.every(isIdle) &&
      tasks.every(({ instances }) => instances.every(({ held, orphaned }) => !held && !orphaned));
    const due = this.#due();
    if (quiet) {
      for (const undo of due) this.#create(undo);
      this.#advance();
    }
    const unfinished = this.#undos.some((undo) => !this.#ledger.at(undo).own.allDone);
    if (unfinished || (!quiet && this.#isDoomed())) return [];
    // While work goes on, the run may yet fail, and the undos would need what the teardown removes.
    const free = [...this.heldTeardowns].filter(({ node }) => quiet || !this.#exposed.has(node));
    for (const task of free) this.heldTeardowns.delete(task);
    return free;
  }

  #isDoomed(): boolean {
    const when = this.#hooks.undoes?.();
    if (when !== "onFailure") return when === "always";
    return this.#ledger.graph.nodes.some((node) => node.decidesRun && this.#ledger.at(node).own.failures > 0);
  }

  #due(): TaskNode[] {
    if (!this.#isDoomed()) return [];
    return this.#undos.filter((undo) => {
      const done = this.#ledger.at(undo.undoes as TaskNode);
      return (
        this.#ledger.at(undo).instances.length === 0 &&
        done.own.allDone &&
        done.instances.some((one) => isOwed(undo, one))
      );
    });
  }

  #create(undo: TaskNode): void {
    const task = this.#ledger.at(undo);
    const earlier = new Map(task.removed.map((instance) => [instance.mapIndex, instance]));
    for (const done of this.#ledger.at(undo.undoes as TaskNode).instances) {
      const known = earlier.get(done.mapIndex);
      earlier.delete(done.mapIndex);
      const instance = known ?? this.#hooks.create(undo.spec.id, done.mapIndex);
      task.instances.push(instance);
      if (!known) this.#ledger.count(task, instance, 1);
      this.#ledger.set(instance, "NONE");
      if (!isOwed(undo, done)) this.#ledger.set(instance, "SKIPPED", true);
    }
    task.removed = [...earlier.values()];
  }

  #advance(): void {
    if (this.#undos.every((undo) => this.#ledger.at(undo).undecided === 0)) return;
    const standings = new Map<TaskNode, Later>();
    for (const node of this.#ledger.graph.lastFirst) {
      const later: Later = { pending: false, failures: new Map() };
      for (const child of node.downstream) {
        const { pending, failures } = standings.get(child) as Later;
        later.pending ||= pending;
        for (const [item, id] of failures) later.failures.set(sharesItems(node, child) ? item : -1, id);
      }
      standings.set(node, later);
      const task = node.undo && this.#ledger.at(node.undo);
      if (!task) continue;
      for (const instance of later.pending || task.undecided === 0 ? [] : task.inState("NONE")) {
        const failed = later.failures.get(-1) ?? later.failures.get(instance.mapIndex);
        if (failed === undefined) this.#hooks.ready(instance);
        else {
          this.#hooks.undoHeld?.(instance, failed);
          this.#ledger.set(instance, "UPSTREAM_FAILED", true);
        }
      }
      later.pending ||= !task.own.allDone;
      for (const { state, mapIndex } of task.own.failures > 0 ? task.instances : []) {
        if (isFailure(state) && state !== "UPSTREAM_FAILED") later.failures.set(mapIndex, node.spec.id);
      }
    }
  }
}

/** A task that was only marked did nothing. A child run may have, however its task ended. */
function isOwed(undo: TaskNode, done: Instance): boolean {
  return undo.spec.body ? done.state === "SUCCESS" && hasBegun(done) && !done.markedBy : Boolean(done.childRunId);
}

/** It will do nothing more unless another task does. */
function isIdle<I extends Instance>({ own, undecided, past, itemRead }: RunTask<I>): boolean {
  if (undecided > 0 && (past === "awaited" || itemRead)) return false;
  return own.success + own.skipped + own.failures + undecided === own.total;
}
