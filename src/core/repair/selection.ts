import { isFailure } from "../../../sdk/contract/index.js";
import { type Graph, relatives, sharesItems, type TaskNode, teardownsOf } from "../graph.js";
import type { RunMachine } from "../run-machine.js";
import { hasBegun } from "../run-task.js";
import { isLeftOut, type TaskSelection, type Trial } from "./order.js";

export function namedTasks(graph: Graph, taskIds: string[] | undefined): Set<TaskNode> {
  return new Set(taskIds?.flatMap((id) => graph.named(id) ?? []) ?? graph.nodes);
}

/** The instances that a selection names, and the tasks that it takes whole. */
export function select(
  machine: RunMachine<Trial>,
  selection: TaskSelection,
): { targets: Set<Trial>; whole: TaskNode[] } {
  const { onlyFailed, onlyMissing } = selection;
  const named = namedTasks(machine.graph, selection.taskIds);
  const nodes = new Set([
    ...named,
    ...(selection.upstream ? relatives(named, "upstream") : []),
    ...(selection.downstream ? relatives(named, "downstream") : []),
  ]);
  const mapIndexes = selection.mapIndexes && new Set(selection.mapIndexes);
  const groups = new Set([...named].flatMap(({ mappedGroup }) => mappedGroup ?? []));
  const targets = new Set<Trial>();
  const whole: TaskNode[] = [];
  for (const node of nodes) {
    const indexes = named.has(node) || groups.has(node.mappedGroup ?? "") ? mapIndexes : undefined;
    if (!indexes && !onlyFailed && !onlyMissing) whole.push(node);
    for (const instance of machine.at(node).instances) {
      if (onlyFailed && !isFailure(instance.state)) continue;
      if (onlyMissing && !instance.added && !isLeftOut(instance)) continue;
      if (!indexes || indexes.has(instance.mapIndex)) targets.add(instance);
    }
  }
  return { targets, whole };
}

/** Which of the setups that some work lies under are run again for it. */
export type WhichSetups = "all" | "withTeardown" | "tornDown";

/**
 * What must run along with cleared work: the tasks before it that a backfill left out, the setups whose results were
 * torn down after it, and their teardowns.
 */
export function companionsOf(machine: RunMachine<Trial>, cleared: Iterable<Trial>, setups: WhichSetups): Set<Trial> {
  const indexesByTask = new Map<TaskNode, number[]>();
  const add = ({ taskId, mapIndex }: Trial): void => {
    const node = machine.graph.node(taskId) as TaskNode;
    if (!indexesByTask.get(node)?.push(mapIndex)) indexesByTask.set(node, [mapIndex]);
  };
  for (const instance of cleared) add(instance);
  const work = [...indexesByTask.keys()].filter(({ spec }) => !spec.teardown);
  const companions = new Set(
    [...relatives(work, "upstream")].flatMap((node) => machine.at(node).instances.filter(isLeftOut)),
  );
  for (const instance of companions) add(instance);

  for (const [node, indexes] of indexesByTask) {
    for (const setup of node.spec.setup ? [node, ...node.setups] : node.setups) {
      const teardowns = teardownsOf(setup);
      const again = setup !== node && (teardowns.length > 0 || setups === "all") ? [setup, ...teardowns] : teardowns;
      const byItem = [setup, ...teardowns].every((other) => sharesItems(node, other)) && !indexes.includes(-1);
      for (const index of byItem ? indexes : [undefined]) {
        const instancesOf = (other: TaskNode): Trial[] =>
          index === undefined ? machine.at(other).instances : [machine.at(other).instance(index) ?? []].flat();
        if (setups === "tornDown" && !teardowns.flatMap(instancesOf).some(hasBegun)) continue;
        for (const instance of again.flatMap(instancesOf)) companions.add(instance);
      }
    }
  }
  return companions;
}

/** The tasks that a new run can do without, if only these are wanted. */
export function unneededTasks(graph: Graph, taskIds: string[]): TaskNode[] {
  const named = namedTasks(graph, taskIds);
  const needed = new Set([...named, ...relatives(named, "upstream")]);
  for (const node of [...needed]) if (node.spec.setup) for (const teardown of teardownsOf(node)) needed.add(teardown);
  return graph.nodes.filter((node) => !needed.has(node));
}
