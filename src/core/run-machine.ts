import { isFinalTaskState, type TaskState } from "../../sdk/contract/index.js";
import { decides, passedOver, withinReach } from "./branching.js";
import { Expansion, type ExpansionHooks, remappedSince } from "./expansion.js";
import { type Graph, sharesItems, type TaskNode } from "./graph.js";
import { ItemRules } from "./item-rules.js";
import { hasBegun, type Instance, RunTask } from "./run-task.js";
import { countDependency, ruleVerdict, type Verdict } from "./trigger-rules.js";
import { type UndoHooks, Undoing } from "./undo.js";

export interface RunHooks<I extends Instance> extends ExpansionHooks<I>, UndoHooks<I> {
  changed(instance: I, from: TaskState): void;
  /** Nothing in the run holds the instance back any longer. It is still in state NONE. */
  ready(instance: I): void;
  /** The task waits for the previous run. `pastMet` lets it go on. */
  awaitPast(task: RunTask<I>): void;
}

/**
 * The rules of one run. All that it knows follows from the graph and the stored instances, so it can be
 * built again at any step. A transition costs one step for each edge that leaves the task.
 */
export class RunMachine<I extends Instance> {
  readonly graph: Graph;
  readonly tasks: RunTask<I>[];
  /** Instances of tasks that the run's version no longer has. */
  readonly strays: I[] = [];
  readonly #hooks: RunHooks<I>;
  readonly #expansion: Expansion<I>;
  /** By task index, for the tasks of mapped groups. */
  readonly #itemRules: (ItemRules<I> | undefined)[];
  readonly #deciders = new Set<RunTask<I>>();
  #undoing: Undoing<I> | undefined;
  #unfinished = 0;
  #dirty: RunTask<I>[] = [];

  constructor(graph: Graph, hooks: RunHooks<I>) {
    this.graph = graph;
    this.#hooks = hooks;
    this.tasks = graph.nodes.concat(graph.undoNodes).map((node) => new RunTask(node));
    const at = (node: TaskNode): RunTask<I> => this.at(node);
    this.#expansion = new Expansion(
      {
        at,
        set: (instance, state, derived) => this.set(instance, state, derived),
        count: (task, instance, amount) => this.#count(task, instance, amount),
        markDirty: (task) => this.#markDirty(task),
      },
      hooks,
    );
    this.#itemRules = this.tasks.map((task) => (task.node.mappedGroup ? new ItemRules(graph, task, at) : undefined));
    for (const task of this.tasks) {
      if (!task.node.mappedGroup || !decides(task.node)) continue;
      for (const other of withinReach(task.node)) {
        if (sharesItems(task.node, other)) this.#itemRules[other.index]?.deciders.push(task);
      }
    }
  }

  /** Takes in the stored instances, and creates or removes others to fit the graph. `previous` is the one that they fitted. */
  load(stored: I[], previous = this.graph): void {
    const rank = ({ mapIndex }: I): number => (mapIndex < 0 ? Number.MAX_SAFE_INTEGER : mapIndex);
    for (const instance of stored.toSorted((a, b) => rank(a) - rank(b))) {
      const task = this.task(instance.taskId);
      if (!task) this.strays.push(instance);
      else if (instance.state === "REMOVED") task.removed.push(instance);
      else {
        task.instances.push(instance);
        this.#count(task, instance, 1);
      }
    }
    for (const stray of this.strays) this.set(stray, "REMOVED");
    for (const task of this.tasks) {
      if (!task.node.undoes) this.#expansion.fit(task);
      this.#markDirty(task);
    }
    for (const node of remappedSince(previous, this.graph)) this.reopen(this.at(node));
    if (this.graph.undoNodes.length === 0) return;
    const count = (task: RunTask<I>, instance: I, amount: 1 | -1): void => this.#count(task, instance, amount);
    this.#undoing = Undoing.of(
      { graph: this.graph, at: this.at.bind(this), set: this.set.bind(this), count },
      this.#hooks,
    );
  }

  task(taskId: string): RunTask<I> | undefined {
    const node = this.graph.node(taskId);
    return node && this.at(node);
  }

  at(node: TaskNode): RunTask<I> {
    return this.tasks[node.index] as RunTask<I>;
  }

  instance(taskId: string, mapIndex: number): I | undefined {
    return this.task(taskId)?.instance(mapIndex);
  }

  /** Every instance, the removed ones too. */
  allInstances(): I[] {
    return this.tasks.flatMap((task) => task.instances.concat(task.removed)).concat(this.strays);
  }

  /** Null while any task is unfinished, or any undo is due. */
  get outcome(): "SUCCESS" | "FAILED" | null {
    if (this.#unfinished > 0 || this.#undoing?.isDue) return null;
    return this.tasks.some((task) => task.node.decidesRun && task.own.failures > 0) ? "FAILED" : "SUCCESS";
  }

  get canUndo(): boolean {
    return this.#undoing !== undefined;
  }

  /** The run goes forwards again. The undos' instances keep their attempts. */
  removeUndos(): void {
    for (const task of this.graph.undoNodes.map((node) => this.at(node))) {
      for (const instance of task.instances) this.set(instance, "REMOVED");
      task.removed = task.removed.concat(task.instances.splice(0));
    }
  }

  /** Makes one transition. `settle` draws its consequences. */
  set(instance: I, state: TaskState, derived = false): void {
    const from = instance.state;
    if (from === state) return;
    const task = this.task(instance.taskId);
    const concernsOthers = isFinalTaskState(from) || isFinalTaskState(state);
    if (task) this.#count(task, instance, -1, concernsOthers);
    instance.state = state;
    instance.derived = derived;
    if (task) this.#count(task, instance, 1, concernsOthers);
    this.#hooks.changed(instance, from);
  }

  /** Lets an instance that waited to retry or to check again go on, if its upstream tasks still allow it. */
  resume(instance: I): void {
    const task = this.task(instance.taskId);
    if (task && !task.standIn && this.#verdict(task, instance.mapIndex) === "RUN") this.#hooks.ready(instance);
    else this.set(instance, "NONE");
  }

  /** A mapped task's lists may change. It gets a stand-in, until its instances have been matched with the new ones. */
  reopen(task: RunTask<I>): void {
    this.#expansion.reopen(task);
  }

  /** No worker holds the instance any longer. True if its task may have been waiting for that, and needs a `settle`. */
  released({ taskId }: I): boolean {
    const task = this.task(taskId);
    if (!task?.itemRead) return false;
    this.#markDirty(task);
    return true;
  }

  pastMet(task: RunTask<I>): void {
    task.past = "met";
    this.#markDirty(task, -1);
  }

  /** Has each task that depends on the past ask again when it next needs to. */
  forgetPast(): void {
    for (const task of this.tasks) {
      if (task.past === "awaited") this.#markDirty(task, -1);
      task.past = "unknown";
    }
  }

  settle(): void {
    do {
      this.#drawConsequences();
      for (const teardown of this.#undoing?.review() ?? []) this.#evaluate(teardown);
    } while (this.#dirty.length > 0);
  }

  #drawConsequences(): void {
    while (this.#dirty.length > 0) {
      const tasks = this.#dirty;
      this.#dirty = [];
      for (const task of tasks) {
        if (this.#deciders.size > 0) this.#reviewDecisions();
        task.dirty = false;
        if (task.node.undoes) continue;
        if (this.#undoing && task.node.spec.teardown && task.undecided > 0) this.#undoing.heldTeardowns.add(task);
        else this.#evaluate(task);
      }
    }
  }

  /** In a mapped group, `mapIndex` says which of the task's instances is concerned. */
  #markDirty(task: RunTask<I>, mapIndex?: number): void {
    if (mapIndex !== undefined) this.#itemRules[task.node.index]?.note(mapIndex);
    if (task.dirty) return;
    task.dirty = true;
    this.#dirty.push(task);
  }

  #count(task: RunTask<I>, instance: I, amount: 1 | -1, concernsOthers = true): void {
    const { state, mapIndex } = instance;
    if (state === "NONE") {
      task.undecided += amount;
      if (amount > 0) this.#markDirty(task, mapIndex);
    }
    if (!concernsOthers) return;
    if (!isFinalTaskState(state)) this.#unfinished += amount;
    task.own.count(state, amount);
    task.valued = undefined;
    const { node } = task;
    for (const child of node.downstream) this.#countFor(child, node, true, state, amount);
    for (const distant of node.distantDependants) this.#countFor(distant, node, false, state, amount);
    for (const member of this.#itemRules[node.index]?.dependants ?? []) this.#markDirty(this.at(member), mapIndex);
    for (const mapped of node.mappedTasks) {
      this.at(mapped).itemRead = undefined;
      this.#markDirty(this.at(mapped), -1);
    }
    if (decides(node)) this.#deciders.add(task);
  }

  #countFor(dependant: TaskNode, parent: TaskNode, direct: boolean, state: TaskState, amount: 1 | -1): void {
    if (sharesItems(parent, dependant)) return;
    countDependency(this.at(dependant), parent, direct, state, amount);
    this.#markDirty(this.at(dependant));
  }

  /** A mapped branch or short-circuit decides for the tasks outside its mapped group once all its instances have ended. */
  #reviewDecisions(): void {
    for (const task of this.#deciders) {
      const choices = task.own.allDone ? task.inState("SUCCESS").map(({ follow }) => follow) : [];
      this.#veto(task.passesOver, -1);
      task.passesOver = passedOver(this.graph, task.node, choices).filter((node) => !sharesItems(task.node, node));
      this.#veto(task.passesOver, 1);
    }
    this.#deciders.clear();
  }

  #veto(nodes: readonly TaskNode[], amount: 1 | -1): void {
    for (const node of nodes) {
      const task = this.at(node);
      task.vetoes += amount;
      this.#markDirty(task);
    }
  }

  /** An instance that has started keeps its real outcome. */
  #passOver(instance: I): void {
    const unstarted = instance.state === "SCHEDULED" && !hasBegun(instance);
    if (unstarted || instance.state === "NONE") this.set(instance, "SKIPPED", true);
  }

  #evaluate(task: RunTask<I>): void {
    if (task.vetoes > 0 && !task.own.allDone) for (const instance of task.instances) this.#passOver(instance);
    const itemRules = this.#itemRules[task.node.index];
    if (task.undecided > 0 && (task.standIn || !itemRules)) this.#evaluateWhole(task, itemRules);
    if (itemRules && !task.standIn) this.#evaluateItems(task, itemRules);
  }

  #evaluateWhole(task: RunTask<I>, itemRules: ItemRules<I> | undefined): void {
    const verdict = itemRules?.followsItems ? this.#expansion.sourcesVerdict(task) : this.#verdict(task, -1);
    if (verdict === "WAIT") return;
    if (verdict !== "RUN") {
      for (const instance of task.inState("NONE")) this.set(instance, verdict, true);
    } else if (this.#isPastMet(task) && (!task.node.axes || this.#expansion.expand(task))) {
      if (itemRules) itemRules.note(-1);
      else for (const instance of task.inState("NONE")) this.#hooks.ready(instance);
    }
  }

  #evaluateItems(task: RunTask<I>, itemRules: ItemRules<I>): void {
    for (const instance of itemRules.takeChanged()) {
      if (itemRules.isPassedOver(instance.mapIndex)) this.#passOver(instance);
      const verdict = instance.state === "NONE" ? this.#verdict(task, instance.mapIndex) : "WAIT";
      if (verdict === "WAIT") continue;
      if (verdict !== "RUN") this.set(instance, verdict, true);
      else if (this.#isPastMet(task)) this.#hooks.ready(instance);
    }
  }

  #verdict(task: RunTask<I>, mapIndex: number): Verdict {
    const verdict = this.#itemRules[task.node.index]?.verdict(mapIndex) ?? ruleVerdict(task.node, task);
    return verdict === "RUN" ? this.#expansion.sourcesVerdict(task) : verdict;
  }

  /** Asks about the previous run, if that matters and has not been asked. */
  #isPastMet(task: RunTask<I>): boolean {
    const { dependsOnPast, waitForDownstream } = task.node.spec;
    if (!(dependsOnPast || waitForDownstream) || task.past === "met") return true;
    if (task.past === "unknown") {
      task.past = "awaited";
      this.#hooks.awaitPast(task);
    }
    return false;
  }
}
