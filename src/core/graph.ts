import {
  type Axis,
  expandTasks,
  type GroupSpec,
  inputTasks,
  type Manifest,
  mappedGroups,
  type TaskSpec,
  type TriggerRule,
  tasksIn,
  triggerRuleOf,
} from "../../sdk/contract/index.js";
import { undoOf } from "../../sdk/contract/undo.js";

export interface TaskNode {
  readonly index: number;
  readonly spec: TaskSpec;
  readonly rule: TriggerRule;
  /** What it is mapped over, by itself or with its group. */
  readonly axes: Axis[] | undefined;
  /** The id of the mapped group that it lies in. */
  readonly mappedGroup: string | undefined;
  readonly upstream: TaskNode[];
  readonly downstream: TaskNode[];
  /** The tasks whose return values it receives whole. */
  readonly inputs: TaskNode[];
  /** The tasks whose return values it is mapped over. */
  readonly sources: TaskNode[];
  /** The tasks that are mapped over its return value. */
  readonly mappedTasks: TaskNode[];
  /** The setups in whose scope it lies. */
  readonly setups: TaskNode[];
  /**
   * What it waits for beyond the tasks directly before it. Work needs the setups in whose scope it lies to succeed,
   * and a teardown needs the work in its setups' scope to end.
   */
  readonly distant: Set<TaskNode>;
  /** The tasks that have it among their `distant` ones. */
  readonly distantDependants: TaskNode[];
  /** Another task or the run's result reads its return value. */
  consumed: boolean;
  /** Another task is mapped over its return value. */
  mappedOver: boolean;
  /** The task that undoes it. */
  undo?: TaskNode;
  /** For an undo, the task that it undoes. */
  undoes?: TaskNode;
  /** Its state counts towards the run's. */
  decidesRun: boolean;
}

/** Every task reached from `starts` in one or more steps. */
export function relatives(starts: Iterable<TaskNode>, direction: "upstream" | "downstream"): Set<TaskNode> {
  const found = new Set<TaskNode>();
  for (const start of starts) for (const node of start[direction]) found.add(node);
  for (const visited of found) for (const node of visited[direction]) found.add(node);
  return found;
}

/** The two lie in one mapped group, so an instance of one concerns only the same item's instance of the other. */
export function sharesItems(one: TaskNode, other: TaskNode): boolean {
  return one.mappedGroup !== undefined && one.mappedGroup === other.mappedGroup;
}

export function teardownsOf(setup: TaskNode): TaskNode[] {
  return setup.downstream.filter((node) => node.spec.teardown);
}

/** A validated manifest's tasks, linked for the state machine. All runs of a version share one. */
export class Graph {
  readonly nodes: TaskNode[];
  /** The tasks that the run's result is made of. */
  readonly resultNodes: TaskNode[];
  /** Some task waits for a time or a message. */
  readonly hasWaits: boolean;
  /** They are linked to no others, and their indexes follow those of `nodes`. */
  readonly undoNodes: TaskNode[] = [];
  #lastFirst: TaskNode[] | undefined;
  readonly #byId = new Map<string, TaskNode>();
  readonly #members = new Map<string, TaskNode[]>();

  constructor(manifest: Manifest) {
    const mapped = mappedGroups(manifest);
    this.nodes = manifest.tasks.map((spec, index) => createNode(spec, index, mapped.get(spec.group)));
    for (const node of this.nodes) this.#byId.set(node.spec.id, node);
    for (const node of this.nodes) this.#link(node);
    for (const node of this.nodes) this.#addUndo(node);
    this.resultNodes = this.#resolve([...new Set(manifest.result ? tasksIn(manifest.result) : [])]);
    for (const node of this.resultNodes) node.consumed = true;
    for (const node of this.nodes) if (node.spec.setup) markScope(node);
    markDeciders(this.nodes);
    this.hasWaits = manifest.tasks.some(({ role }) => role?.kind === "wait" || role?.kind === "receive");

    const parents = new Map(manifest.groups?.map(({ id, parent }) => [id, parent]));
    for (const id of parents.keys()) this.#members.set(id, []);
    for (const node of this.nodes) {
      for (let group = node.spec.group; group; group = parents.get(group)) this.#members.get(group)?.push(node);
    }
  }

  /** Each task comes after all those that follow it. */
  get lastFirst(): TaskNode[] {
    if (this.#lastFirst) return this.#lastFirst;
    const waiting = this.nodes.map(({ downstream }) => downstream.length);
    const order = this.nodes.filter(({ downstream }) => downstream.length === 0);
    for (const { upstream } of order)
      for (const parent of upstream) if (--(waiting[parent.index] as number) === 0) order.push(parent);
    this.#lastFirst = order;
    return order;
  }

  node(taskId: string): TaskNode | undefined {
    return this.#byId.get(taskId);
  }

  /** The task with this id, or the tasks in the group with this id. */
  named(id: string): TaskNode[] | undefined {
    const node = this.#byId.get(id);
    return node ? [node] : this.#members.get(id);
  }

  #resolve(ids: string[]): TaskNode[] {
    return ids.flatMap((id) => this.#byId.get(id) ?? []);
  }

  #addUndo(node: TaskNode): void {
    const spec = undoOf(node.spec);
    if (!spec || this.#byId.has(spec.id)) return;
    node.undo = { ...createNode(spec, this.nodes.length + this.undoNodes.length, undefined), undoes: node };
    this.undoNodes.push(node.undo);
    this.#byId.set(spec.id, node.undo);
  }

  #link(node: TaskNode): void {
    for (const parent of this.#resolve(node.spec.upstream)) {
      node.upstream.push(parent);
      parent.downstream.push(node);
    }
    for (const input of this.#resolve(inputTasks(node.spec))) {
      node.inputs.push(input);
      input.consumed = true;
    }
    for (const source of this.#resolve(expandTasks({ expand: node.axes }))) {
      node.sources.push(source);
      source.mappedTasks.push(node);
      source.consumed = source.mappedOver = true;
    }
  }
}

function createNode(spec: TaskSpec, index: number, mappedGroup: GroupSpec | undefined): TaskNode {
  return {
    index,
    spec,
    rule: triggerRuleOf(spec),
    axes: mappedGroup?.expand ?? spec.expand,
    mappedGroup: mappedGroup?.id,
    upstream: [],
    downstream: [],
    inputs: [],
    sources: [],
    mappedTasks: [],
    setups: [],
    distant: new Set(),
    distantDependants: [],
    consumed: false,
    mappedOver: false,
    decidesRun: false,
  };
}

/** A setup's scope is what lies between it and its teardowns or, without any, all that follows it. */
function markScope(setup: TaskNode): void {
  const teardowns = teardownsOf(setup);
  const beforeTeardown = relatives(teardowns, "upstream");
  const children = new Set(setup.downstream);
  const after = relatives([setup], "downstream");
  for (const node of after) {
    if (node.spec.teardown || (teardowns.length > 0 && !beforeTeardown.has(node))) continue;
    node.setups.push(setup);
    if (!children.has(node)) linkDistant(setup, node);
  }
  // The task before a teardown can end while earlier work goes on: after a clear, or once one of its branches has failed.
  for (const teardown of teardowns.filter(({ rule }) => rule === "all_done_setup_success")) {
    const parents = new Set(teardown.upstream);
    for (const node of relatives([teardown], "upstream"))
      if (after.has(node) && !parents.has(node)) linkDistant(node, teardown);
  }
}

function linkDistant(earlier: TaskNode, later: TaskNode): void {
  if (later.distant.has(earlier)) return;
  later.distant.add(earlier);
  earlier.distantDependants.push(later);
}

/** The leaves decide a run, leaving out the teardowns that may fail without failing it. */
function markDeciders(nodes: TaskNode[]): void {
  const ignored = ({ spec }: TaskNode): boolean => spec.teardown === true && !spec.onFailureFailRun;
  const leaves = nodes.filter((node) => !ignored(node) && node.downstream.every(ignored));
  for (const node of leaves.length > 0 ? leaves : nodes.filter(({ downstream }) => downstream.length === 0)) {
    node.decidesRun = true;
  }
}
