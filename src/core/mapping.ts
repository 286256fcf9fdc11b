// What a mapped task's axes come to: how many items, and which instance each belongs to.
import { type Axis, type Count, canonicalJson, DagwireError, LIMITS } from "../../sdk/contract/index.js";
import type { TaskNode } from "./graph.js";
import type { Instance } from "./run-task.js";

function lengthOf(count: Count, lengths: ReadonlyMap<string, number>): number {
  if (typeof count === "number") return count;
  if ("task" in count) return lengths.get(count.task) ?? 0;
  const parts = (list: Count[]): number[] => list.map((part) => lengthOf(part, lengths));
  if ("sum" in count) return parts(count.sum).reduce((sum, length) => sum + length, 0);
  return "min" in count ? Math.min(...parts(count.min)) : Math.max(...parts(count.max));
}

type ItemCount = (source: TaskNode) => number | null;

/** The length of each axis, or why one has none. */
function axisLengths({ axes = [], sources }: TaskNode, itemCount: ItemCount): number[] | string {
  const lengths = new Map(sources.map((source) => [source.spec.id, itemCount(source) ?? -1]));
  for (const [id, length] of lengths) if (length < 0) return `Task "${id}" has no array or object to map over.`;
  return axes.map((axis) =>
    "items" in axis ? axis.items.length : lengthOf("count" in axis ? axis.count : axis, lengths),
  );
}

const product = (lengths: number[]): number => lengths.reduce((all, length) => all * length, 1);

/** The number of instances that a task's lists ask for, or why there can be none. */
export function mapLength(node: TaskNode, itemCount: ItemCount): number | string {
  const lengths = axisLengths(node, itemCount);
  if (typeof lengths === "string") return lengths;
  const length = product(lengths);
  if (length <= LIMITS.mapLength) return length;
  return `The task would be mapped over ${length} items, and the limit is ${LIMITS.mapLength}. Pass larger chunks to fewer instances.`;
}

/** Where an instance's item lies on each axis that gives it one. */
export function axisPositions(
  node: TaskNode,
  mapIndex: number,
  itemCount: ItemCount,
): [Exclude<Axis, { count: Count }>, number][] {
  const lengths = axisLengths(node, itemCount);
  if (typeof lengths === "string" || mapIndex >= product(lengths)) {
    throw new DagwireError(
      "INVALID_VALUE",
      `The list that this task is mapped over no longer has an item ${mapIndex}.`,
    );
  }
  return (node.axes ?? []).flatMap((axis, at) => {
    const position = Math.floor(mapIndex / product(lengths.slice(at + 1))) % (lengths[at] as number);
    return "count" in axis ? [] : [[axis, position]];
  });
}

/** By task id, a digest of each item in that task's list. */
type ListDigests = ReadonlyMap<string, string[]>;

function keysOf(count: Count, lists: ListDigests): string[] {
  if (typeof count === "number") return Array.from({ length: count }, (_, index) => String(index));
  if ("task" in count) return lists.get(count.task) ?? [];
  if ("sum" in count) return count.sum.flatMap((part) => keysOf(part, lists));
  const parts = ("min" in count ? count.min : count.max).map((part) => keysOf(part, lists));
  const length = Math["min" in count ? "min" : "max"](...parts.map((part) => part.length));
  return Array.from({ length }, (_, index) => parts.map((part) => part[index]).join("+"));
}

/** A key for each map index, which is the same for equal items wherever they lie. `digest` takes canonical JSON. */
export function itemKeys(axes: Axis[], lists: ListDigests, digest: (text: string) => string): string[] {
  let combinations: [name: string, key: string][][] = [[]];
  for (const axis of axes) {
    const keys =
      "items" in axis
        ? axis.items.map((item) => digest(canonicalJson(item)))
        : keysOf("count" in axis ? axis.count : axis, lists);
    combinations = combinations.flatMap((earlier) => keys.map((key) => earlier.concat([[axis.name, key]])));
  }
  return combinations.map((parts) =>
    parts
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, key]) => key)
      .join(),
  );
}

/**
 * The map index that each instance should have. Equal items pair with their instances in order, and the instances
 * whose items are gone come after all the others. One whose item was never noted can only stay where it is.
 */
export function placeInstances<I extends Instance>(instances: I[], keys: string[]): Map<I, number> {
  const byItem = new Map<string, I[]>();
  for (const instance of instances.toReversed()) {
    if (instance.item != null && !byItem.get(instance.item)?.push(instance)) byItem.set(instance.item, [instance]);
  }
  const owners = keys.map((key) => byItem.get(key)?.pop());
  const places = new Map(owners.flatMap((owner, index): [I, number][] => (owner ? [[owner, index]] : [])));
  let next = keys.length;
  for (const instance of instances) {
    if (places.has(instance)) continue;
    const stays = instance.item == null && instance.mapIndex < keys.length && !owners[instance.mapIndex];
    places.set(instance, stays ? instance.mapIndex : next++);
  }
  return places;
}
