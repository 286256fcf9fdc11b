import { isFinalTaskState } from "../../../sdk/contract/index.js";
import { withMappedTasks } from "../expansion.js";
import { type Graph, relatives, type TaskNode } from "../graph.js";
import { RunMachine } from "../run-machine.js";
import type { Instance } from "../run-task.js";
import type { ChangeKind, PlannedChange, Trial } from "./order.js";
import { companionsOf, type WhichSetups } from "./selection.js";
import { findStale } from "./stale.js";

export function copyRun(instances: Instance[], previous: Graph, graph: Graph): RunMachine<Trial> {
  const machine: RunMachine<Trial> = new RunMachine<Trial>(graph, {
    isTrial: true,
    create: (taskId, mapIndex) => {
      const blank = { derived: false, attempt: 0, attemptBase: 0, valueLength: null, follow: null };
      return { taskId, mapIndex, state: "NONE", from: "NONE", added: true, ...blank };
    },
    ready(instance) {
      if (instance.from === "SCHEDULED" && !instance.cleared) machine.set(instance, "SCHEDULED");
    },
    awaitPast: (task) => machine.pastMet(task),
    awaitItems() {},
    renumbered() {},
    drop() {},
    changed() {},
    refuse() {},
  });
  const copies = instances.map(({ taskId, mapIndex, state, derived, attempt, attemptBase, valueLength, follow }) => ({
    ...{ taskId, mapIndex, state, derived, attempt, attemptBase, valueLength, follow },
    from: state,
    added: state === "REMOVED",
  }));
  machine.load(copies, previous);
  return machine;
}

export function describe({ taskId, mapIndex, from, state, derived, attempt }: Trial, kind: ChangeKind): PlannedChange {
  return { taskId, mapIndex, kind, from, to: state, derived, attempt };
}

/** A repair in the making, on a copy of a run. */
export class RepairTrial {
  /** The mapped tasks whose lists may change. */
  readonly remapped: Set<TaskNode>;
  readonly #machine: RunMachine<Trial>;
  readonly #marked = new Set<Trial>();
  readonly #undone = new Set<Trial>();
  readonly #renewed = new Set<Trial>();
  /** Setups and teardowns that run again only for the sake of other tasks. */
  readonly #companions = new Set<Trial>();

  constructor(machine: RunMachine<Trial>, remapped: TaskNode[]) {
    this.#machine = machine;
    this.remapped = new Set(remapped);
  }

  clear(targets: Set<Trial>, onlyFailed: boolean | undefined): void {
    for (const instance of targets) this.#clear(instance);
    this.#renew(targets, onlyFailed ? "withTeardown" : "all");
  }

  mark(targets: Set<Trial>, state: "SUCCESS" | "FAILED"): void {
    for (const instance of targets) {
      this.#machine.set(instance, state);
      this.#marked.add(instance);
    }
    this.#reevaluate(relatives(this.#tasksOf(targets), "downstream"));
  }

  /** The run goes forwards again, so what was undone must be done again. */
  redo(undone: Set<Trial>): void {
    this.#machine.removeUndos();
    const unmarked = new Set([...undone].filter((instance) => !this.#marked.has(instance)));
    for (const instance of unmarked) this.#undone.add(instance);
    this.clear(unmarked, true);
  }

  /** The undos that a failed one held back get another chance. */
  releaseUndos(): void {
    for (const node of this.#machine.graph.undoNodes) {
      for (const instance of this.#machine.at(node).inState("UPSTREAM_FAILED")) this.#machine.set(instance, "NONE");
    }
  }

  /** What waits to run or to retry is judged by the new version, at once. */
  wake(): void {
    for (const task of this.#machine.tasks) {
      const waiting = [...(task.node.undoes ? [] : task.inState("SCHEDULED")), ...task.inState("UP_FOR_RETRY")];
      for (const instance of waiting) this.#machine.set(instance, "NONE");
    }
  }

  /** A run that is on its way to its end takes on no new work. */
  skipAdded(): void {
    for (const instance of this.#machine.allInstances()) {
      if (instance.added && instance.state === "NONE") this.#machine.set(instance, "SKIPPED", true);
    }
  }

  /** A run that was ended early skipped tasks that no rule would have. It must not turn green without them. */
  reviveSkipped(): void {
    const machine = this.#machine;
    const skipped = machine.tasks.flatMap((task) => task.inState("SKIPPED")).filter(({ derived }) => derived);
    for (const instance of skipped) machine.set(instance, "NONE");
  }

  /** Draws the consequences, and gives the instances that are left with a result made from old values. */
  settle(): Set<Trial> {
    const machine = this.#machine;
    machine.settle();
    // What comes back to life may add to a list, or need a setup, as much as what was selected.
    for (let revived = this.#revived(); revived.size > 0; revived = this.#revived()) {
      this.#renew(revived, "tornDown");
      machine.settle();
    }
    return findStale(
      machine,
      this.#willRun().filter((instance) => !this.#companions.has(instance)),
    );
  }

  changes(): PlannedChange[] {
    return this.#machine.allInstances().flatMap((instance) => {
      const kind = this.#kindOf(instance);
      return kind ? [describe(instance, kind)] : [];
    });
  }

  #kindOf(instance: Trial): ChangeKind | undefined {
    const { state, from, added, cleared } = instance;
    const task = this.#machine.task(instance.taskId);
    if (state === "REMOVED") return from === state ? undefined : "REMOVED";
    if (this.#marked.has(instance) && state !== from) return "MARKED";
    if (instance === task?.standIn && task.expanded && (added || state !== from)) {
      // When all the task's instances are cleared, it goes without saying that it runs for all its items.
      const allCleared = state === "NONE" && added && task.instances.every((one) => one.cleared || one === instance);
      return allCleared ? undefined : "REMAPPED";
    }
    if (added) return "ADDED";
    return state === from ? undefined : this.#undone.has(instance) ? "UNDONE" : cleared ? "CLEARED" : "REEVALUATED";
  }

  #tasksOf(instances: Iterable<Trial>): Set<TaskNode> {
    return new Set([...instances].map(({ taskId }) => this.#machine.graph.node(taskId) as TaskNode));
  }

  #willRun(): Trial[] {
    const waiting = this.#machine.tasks.flatMap((task) => task.inState("NONE"));
    return waiting.filter(
      ({ from, added, cleared }) => added || isFinalTaskState(from) || (cleared && from !== "NONE"),
    );
  }

  #revived(): Set<Trial> {
    return new Set(this.#willRun().filter((instance) => !this.#renewed.has(instance)));
  }

  #clear(instance: Trial): void {
    this.#machine.set(instance, "NONE");
    Object.assign(instance, { cleared: true, valueLength: null, follow: null });
  }

  /** Does all that follows from these instances' running again. */
  #renew(targets: Set<Trial>, setups: WhichSetups): void {
    const machine = this.#machine;
    const companions = [...companionsOf(machine, targets, setups)].filter(
      (instance) => !this.#renewed.has(instance) && !targets.has(instance) && !this.#marked.has(instance),
    );
    for (const instance of companions) this.#companions.add(instance);
    const all = [...targets, ...companions];
    for (const instance of all) this.#renewed.add(instance);
    for (const instance of companions) this.#clear(instance);

    const tasks = this.#tasksOf(all);
    const mapped = withMappedTasks([...tasks].flatMap(({ mappedTasks }) => mappedTasks));
    // A stand-in that has ended says that the task was never matched with its present lists.
    for (const node of tasks) if (machine.at(node).standIn && machine.at(node).expanded) mapped.add(node);
    for (const node of mapped) {
      this.remapped.add(node);
      machine.reopen(machine.at(node));
    }
    this.#reevaluate([...mapped, ...relatives([...tasks, ...mapped], "downstream")]);
  }

  /** What followed from other tasks' old states is worked out again. */
  #reevaluate(nodes: Iterable<TaskNode>): void {
    for (const node of nodes) {
      for (const instance of this.#machine.at(node).instances) {
        const followed = instance.state === "SCHEDULED" || (instance.derived && isFinalTaskState(instance.state));
        if (followed) this.#machine.set(instance, "NONE");
      }
    }
  }
}
