import { isFinalTaskState } from "../../../sdk/contract/index.js";
import type { Graph, TaskNode } from "../graph.js";
import type { Instance } from "../run-task.js";

/** By task, the instances that have succeeded and whose values another task, an undo or the run's result may yet read. */
export function valuesToBeRead<I extends Instance>(graph: Graph, instances: I[]): Map<TaskNode, I[]> {
  const present = new Set(instances.filter(({ state }) => state !== "REMOVED").map(({ taskId }) => taskId));
  const unfinished = new Set(instances.filter(({ state }) => !isFinalTaskState(state)).map(({ taskId }) => taskId));
  const readers = graph.nodes.filter(({ spec }) => unfinished.has(spec.id) || !present.has(spec.id));
  const read = new Set([...readers.flatMap(({ inputs, sources }) => [...inputs, ...sources]), ...graph.resultNodes]);
  const found = new Map<TaskNode, I[]>();
  for (const instance of instances) {
    const node = instance.state === "SUCCESS" ? graph.node(instance.taskId) : undefined;
    if (node && (read.has(node) || node.spec.hasUndo) && !found.get(node)?.push(instance)) found.set(node, [instance]);
  }
  return found;
}
