import type { TaskState } from "../../sdk/contract/index.js";
import type { TaskNode } from "./graph.js";
import { type Dependencies, Tally } from "./trigger-rules.js";

/** The stored facts about a task instance that the rules read. */
export interface Instance {
  readonly taskId: string;
  mapIndex: number;
  state: TaskState;
  derived: boolean;
  attempt: number;
  attemptBase: number;
  valueLength: number | null;
  follow: string | null;
  markedBy?: string | null;
  childRunId?: string | null;
  /** A worker has it, under its present map index. */
  held?: boolean;
  /** Work that it began elsewhere, under that index, has yet to be removed. */
  orphaned?: boolean | null;
  /** The key of its item. It is noted only once a repair may change the task's lists. */
  item?: string | null;
  /** The state that it gets back if its item returns to the list. */
  removedFrom?: TaskState | null;
}

/** It has had an attempt since it was last cleared. */
export function hasBegun({ attempt, attemptBase }: Pick<Instance, "attempt" | "attemptBase">): boolean {
  return attempt > attemptBase;
}

const NO_NODES: readonly TaskNode[] = [];

/** One task of one run. In a mapped group, its tallies of dependencies leave out the group's own tasks. */
export class RunTask<I extends Instance> implements Dependencies {
  readonly node: TaskNode;
  /** In order of map index, without the removed ones. A stand-in comes last. */
  instances: I[] = [];
  /** Instances that a changed list or a new version left behind. They keep their attempts. */
  removed: I[] = [];
  readonly own = new Tally();
  readonly upstream = new Tally();
  directSetups: Tally | undefined;
  distant: Tally | undefined;
  /** Instances in state NONE. */
  undecided = 0;
  /** How many branches and short-circuits have passed it over. */
  vetoes = 0;
  /** The tasks that it has passed over. */
  passesOver: readonly TaskNode[] = NO_NODES;
  past: "unknown" | "awaited" | "met" = "unknown";
  /** The reading of its items' keys, for as long as its lists stay as they are. */
  itemRead: { keys?: string[] } | undefined;
  /** Its instances that have a return value. Noted when first needed, until one of them ends or starts again. */
  valued: I[] | undefined;
  dirty = false;

  constructor(node: TaskNode) {
    this.node = node;
  }

  /** False for a mapped task that has only its stand-in, and for a task that is not mapped. */
  get expanded(): boolean {
    return (this.instances[0]?.mapIndex ?? -1) >= 0;
  }

  /**
   * Instance -1 of a mapped task, which stands for the items that have no instance yet. That is all of them at first,
   * and any new ones while a repair makes the lists again.
   */
  get standIn(): I | undefined {
    const last = this.instances.at(-1);
    return this.node.axes && last?.mapIndex === -1 ? last : undefined;
  }

  /** How many items its return value gives a task that is mapped over it. */
  get itemCount(): number | null {
    if (!this.node.axes) return this.instances[0]?.valueLength ?? null;
    this.valued ??= this.instances.filter(({ valueLength }) => valueLength !== null);
    return this.valued.length;
  }

  instance(mapIndex: number): I | undefined {
    const instance = this.instances.at(mapIndex);
    return instance?.mapIndex === mapIndex ? instance : undefined;
  }

  inState(state: TaskState): I[] {
    return this.instances.filter((instance) => instance.state === state);
  }
}
