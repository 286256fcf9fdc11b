import { canonicalJson, isFinalTaskState, type TaskState } from "../../sdk/contract/index.js";
import type { Graph, TaskNode } from "./graph.js";
import { mapLength, placeInstances } from "./mapping.js";
import type { Instance, RunTask } from "./run-task.js";
import type { Verdict } from "./trigger-rules.js";

export interface ExpansionHooks<I extends Instance> {
  /** Makes an instance in state NONE. */
  create(taskId: string, mapIndex: number): I;
  /** The stand-in of a mapped task has given way to its instances. */
  drop(instance: I): void;
  /** The instance cannot run, for this reason. The hook fails it. */
  refuse(instance: I, reason: string): void;
  /** The task's instances must be matched with its new lists. `proceed` takes the `itemKeys` of those. */
  awaitItems(task: RunTask<I>, proceed: (keys: string[]) => void): void;
  /** Each of these instances has just been given its map index in place of the one here, which may be the same. */
  renumbered(task: RunTask<I>, formerIndexes: Map<I, number>): void;
  /** The run is only a copy on which a repair is tried, so no task is given its instances. */
  readonly isTrial?: boolean;
}

/** What the expansion needs of the state machine. */
interface Ledger<I extends Instance> {
  at(node: TaskNode): RunTask<I>;
  set(instance: I, state: TaskState, derived?: boolean): void;
  count(task: RunTask<I>, instance: I, amount: 1 | -1): void;
  markDirty(task: RunTask<I>): void;
}

/** Keeps each task's instances in step with its lists. */
export class Expansion<I extends Instance> {
  readonly #ledger: Ledger<I>;
  readonly #hooks: ExpansionHooks<I>;

  constructor(ledger: Ledger<I>, hooks: ExpansionHooks<I>) {
    this.#ledger = ledger;
    this.#hooks = hooks;
  }

  /** Gives a task that has just been loaded the instances that need no other task's value. */
  fit(task: RunTask<I>): void {
    const { axes, sources } = task.node;
    if (!axes && task.instances.length + task.removed.length === 0) this.#add(task, -1, undefined);
    else if (!axes) this.#resize(task, 0);
    else if (task.instances.length === 0) {
      this.#resize(task, sources.length === 0 && task.removed.length === 0 ? this.#length(task) : 0);
    }
  }

  /** The task's lists may change, so it waits for them again and then runs for any items that are new. */
  reopen(task: RunTask<I>): void {
    const { standIn, expanded, removed } = task;
    if (standIn) {
      if (isFinalTaskState(standIn.state) && (expanded || standIn.derived)) this.#ledger.set(standIn, "NONE");
      return;
    }
    const known = removed.find(({ mapIndex }) => mapIndex < 0);
    task.removed = removed.filter((instance) => instance !== known);
    this.#add(task, -1, known);
  }

  /** Whatever its trigger rule, a mapped task needs its lists. */
  sourcesVerdict({ node }: RunTask<I>): Verdict {
    if (node.sources.length === 0) return "RUN";
    const sources = node.sources.map((source) => this.#ledger.at(source));
    if (!sources.every((source) => source.own.allDone)) return "WAIT";
    const whole = sources.filter((source) => !source.expanded);
    if (whole.some((source) => source.own.failures > 0)) return "UPSTREAM_FAILED";
    return whole.some((source) => source.own.skipped > 0) ? "SKIPPED" : "RUN";
  }

  /** Gives the task one instance for each item. False if there is nothing to run yet. */
  expand(task: RunTask<I>): boolean {
    const expected = this.#length(task);
    const readable = (task.itemRead?.keys?.length ?? expected) === expected;
    const length = readable ? expected : "A list that the task is mapped over cannot be read.";
    if (!task.standIn && task.instances.length === length) return true;
    if (this.#hooks.isTrial && (length !== 0 || task.expanded)) return false;
    const hasItems = typeof length === "number" && length > 0;
    const known = task.instances.concat(task.removed).filter(({ mapIndex }) => mapIndex >= 0);
    const keys = hasItems && known.some(({ item }) => item != null) ? this.#renumber(task, known) : [];
    if (!keys) return false;
    task.itemRead = undefined;
    this.#resize(task, length);
    for (const [index, key] of keys.entries()) (task.instances[index] as I).item = key;
    for (const standIn of hasItems ? [] : task.inState("NONE")) {
      if (typeof length === "string") this.#hooks.refuse(standIn, length);
      else this.#ledger.set(standIn, "SKIPPED", true);
    }
    return hasItems;
  }

  #length({ node }: RunTask<I>): number | string {
    return mapLength(node, (source) => this.#ledger.at(source).itemCount);
  }

  /** Moves the instances to where their items now lie. Gives the items' keys, or nothing if it must wait. */
  #renumber(task: RunTask<I>, known: I[]): string[] | undefined {
    if (!task.itemRead) {
      const read: { keys?: string[] } = {};
      task.itemRead = read;
      this.#hooks.awaitItems(task, (keys) => {
        read.keys = keys;
        this.#ledger.markDirty(task);
      });
    }
    const { keys } = task.itemRead;
    if (!keys) return undefined;
    const places = placeInstances(known, keys);
    // A worker writes logs and values under the index that it was given.
    if (known.some((instance) => (instance.held || instance.orphaned) && places.get(instance) !== instance.mapIndex))
      return undefined;
    const formerIndexes = new Map(known.map((instance) => [instance, instance.mapIndex]));
    for (const [instance, mapIndex] of places) instance.mapIndex = mapIndex;
    this.#hooks.renumbered(task, formerIndexes);
    return keys;
  }

  /** Without a length above zero, the task has the single instance -1. */
  #resize(task: RunTask<I>, length: number | string): void {
    const mapped = typeof length === "number" && length > 0;
    if (!mapped && task.instances.length === 1 && !task.expanded) return;

    const spare = new Map(task.instances.concat(task.removed).map((instance) => [instance.mapIndex, instance]));
    task.instances = [];
    task.valued = undefined;
    task.removed = [];
    for (const mapIndex of mapped ? Array(length).keys() : [-1]) {
      this.#add(task, mapIndex, spare.get(mapIndex));
      spare.delete(mapIndex);
    }
    for (const instance of [...spare.values()].sort((a, b) => a.mapIndex - b.mapIndex)) {
      if (instance.mapIndex < 0 && instance.attempt === 0) {
        this.#ledger.count(task, instance, -1);
        this.#hooks.drop(instance);
      } else {
        task.removed.push(instance);
        if (instance.item != null && instance.state === "SUCCESS") instance.removedFrom = instance.state;
        this.#ledger.set(instance, "REMOVED");
      }
    }
  }

  #add(task: RunTask<I>, mapIndex: number, known: I | undefined): void {
    const instance = known ?? this.#hooks.create(task.node.spec.id, mapIndex);
    // An empty array would make room for 17 at its first push.
    if (task.instances.length === 0) task.instances = [instance];
    else task.instances.push(instance);
    if (!known) this.#ledger.count(task, instance, 1);
    else if (known.state === "REMOVED") {
      const state = known.removedFrom ?? "NONE";
      known.removedFrom = null;
      this.#ledger.set(known, state);
    }
  }
}

/** These tasks, and those that are mapped over any of them in one or more steps. */
export function withMappedTasks(nodes: Iterable<TaskNode>): Set<TaskNode> {
  const found = new Set(nodes);
  for (const node of found) for (const mapped of node.mappedTasks) found.add(mapped);
  return found;
}

/** The mapped tasks whose items may differ from those that they had in another version. */
export function remappedSince(previous: Graph, graph: Graph): TaskNode[] {
  if (previous === graph) return [];
  const changed = graph.nodes.filter(({ spec, axes }) => {
    const earlier = previous.node(spec.id);
    return (axes || earlier?.axes) && canonicalJson(axes) !== canonicalJson(earlier?.axes);
  });
  return [...withMappedTasks(changed)].filter(({ axes, spec }) => axes && previous.node(spec.id));
}
