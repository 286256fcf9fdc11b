import { decides, passedOver, withinReach } from "./branching.js";
import { type Graph, sharesItems, type TaskNode } from "./graph.js";
import type { Instance, RunTask } from "./run-task.js";
import { countDependency, type Dependencies, ruleVerdict, Tally, type Verdict } from "./trigger-rules.js";

const copyOf = (tally: Tally | undefined): Tally | undefined => tally && Object.assign(new Tally(), tally);
const hasItems = ({ standIn }: RunTask<Instance>): boolean => !standIn;

/**
 * Judges the instances of one task of a mapped group. Within the group, each depends only on its own item's instances.
 * It notes which need judging again, so that one item's step costs the same however many items there are.
 */
export class ItemRules<I extends Instance> {
  /** The tasks of the group whose verdicts depend on this one. */
  readonly dependants: TaskNode[];
  /** The tasks of the group that can skip this one. */
  readonly deciders: RunTask<I>[] = [];
  readonly #graph: Graph;
  readonly #task: RunTask<I>;
  readonly #parents: RunTask<I>[];
  readonly #distant: RunTask<I>[];
  /** By decider and choice, whether that skips this task. */
  readonly #skips = new Map<string, boolean>();
  #changed: Set<number> | "all" = "all";
  #outside = "";

  constructor(graph: Graph, task: RunTask<I>, at: (node: TaskNode) => RunTask<I>) {
    const { node } = task;
    const inGroup = (nodes: TaskNode[]): TaskNode[] => [...new Set(nodes)].filter((other) => sharesItems(node, other));
    this.#graph = graph;
    this.#task = task;
    this.#parents = inGroup(node.upstream).map(at);
    this.#distant = inGroup([...node.distant]).map(at);
    this.dependants = inGroup([
      ...node.downstream,
      ...node.distantDependants,
      ...(decides(node) ? withinReach(node) : []),
    ]);
  }

  /** A task before it in the group has its instances, so its own can be told apart too. */
  get followsItems(): boolean {
    return this.#parents.some(hasItems) || this.#distant.some(hasItems);
  }

  /** Something has changed for this item or, with -1, for all. */
  note(mapIndex: number): void {
    if (mapIndex < 0) this.#changed = "all";
    else if (this.#changed !== "all") this.#changed.add(mapIndex);
  }

  /** The instances whose verdicts may have changed since this was last asked. */
  takeChanged(): I[] {
    const task = this.#task;
    const outside = [task.upstream, task.directSetups, task.distant].map((tally) => tally?.outline).join();
    const changed = outside === this.#outside ? this.#changed : "all";
    this.#outside = outside;
    this.#changed = new Set();
    return changed === "all" ? [...task.instances] : [...changed].flatMap((index) => task.instance(index) ?? []);
  }

  verdict(mapIndex: number): Verdict {
    const { node, upstream, directSetups, distant } = this.#task;
    const dependencies: Dependencies = {
      upstream: copyOf(upstream) as Tally,
      directSetups: copyOf(directSetups),
      distant: copyOf(distant),
    };
    const count = (other: RunTask<I>, direct: boolean): void =>
      countDependency(dependencies, other.node, direct, instanceFor(other, mapIndex)?.state ?? "NONE", 1);
    for (const parent of this.#parents) count(parent, true);
    for (const other of this.#distant) count(other, false);
    return ruleVerdict(node, dependencies);
  }

  isPassedOver(mapIndex: number): boolean {
    return this.deciders.some((decider) => {
      const instance = instanceFor(decider, mapIndex);
      if (instance?.state !== "SUCCESS") return false;
      const key = `${decider.node.index} ${instance.follow}`;
      const skips =
        this.#skips.get(key) ?? passedOver(this.#graph, decider.node, [instance.follow]).includes(this.#task.node);
      this.#skips.set(key, skips);
      return skips;
    });
  }
}

/** While a task has a stand-in, its map indexes may still change. */
function instanceFor<I extends Instance>(task: RunTask<I>, mapIndex: number): I | undefined {
  return task.standIn ?? task.instance(mapIndex);
}
