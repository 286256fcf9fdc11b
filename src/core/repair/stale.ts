import { isFinalTaskState } from "../../../sdk/contract/index.js";
import { sharesItems, type TaskNode } from "../graph.js";
import type { RunMachine } from "../run-machine.js";
import { hasBegun } from "../run-task.js";
import type { Trial } from "./order.js";

/** What will be different about a task's results: all of them, one item's, or only which items there are. */
type Extent = "all" | "items" | number;

function hasResult(instance: Trial): boolean {
  const { state, cleared } = instance;
  return state === "SUCCESS" || (state !== "NONE" && !isFinalTaskState(state) && !cleared && hasBegun(instance));
}

/** The instances that keep a result, or go on making one, from what the `renewed` instances gave before. */
export function findStale(machine: RunMachine<Trial>, renewed: Iterable<Trial>): Set<Trial> {
  const stale = new Set<Trial>();
  const reached = new Map<TaskNode, Set<Extent>>();
  const queue: [TaskNode, Extent][] = [];
  const reach = (node: TaskNode, extent: Extent): void => {
    const extents = reached.get(node) ?? new Set();
    reached.set(node, extents);
    if (extents.has(extent) || node.spec.teardown) return;
    extents.add(extent);
    queue.push([node, extent]);
  };
  const left = new Set<TaskNode>();
  const passOn = (node: TaskNode, extent: Extent): void => {
    for (const child of node.downstream) {
      if (sharesItems(node, child)) reach(child, extent);
      // An instance whose item is still in the list owes nothing to the rest of the list.
      else if (!left.has(node))
        reach(child, child.sources.includes(node) && !child.inputs.includes(node) ? "items" : "all");
    }
    left.add(node);
  };
  const extentOf = ({ mapIndex }: Trial): Extent => (mapIndex < 0 ? "items" : mapIndex);

  for (const instance of renewed) passOn(machine.graph.node(instance.taskId) as TaskNode, extentOf(instance));
  for (const [node, extent] of queue) {
    const task = machine.at(node);
    if (extent === "items") passOn(node, extent);
    const instances =
      extent === "all" ? task.instances : extent === "items" ? [] : [task.instance(extent) ?? []].flat();
    for (const instance of instances.filter(hasResult)) {
      stale.add(instance);
      passOn(node, extentOf(instance));
    }
  }
  return stale;
}
