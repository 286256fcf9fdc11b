import { DagwireError, isJsonObject, type Json } from "../../sdk/contract/index.js";
import { type Graph, relatives, type TaskNode } from "./graph.js";

/** Whether the task's return value can skip others. */
export function decides({ spec: { role, skipsDownstream = false } }: TaskNode): boolean {
  return skipsDownstream || role?.kind === "branch" || role?.kind === "shortCircuit" || role?.kind === "latestOnly";
}

/** What a task's return value tells its dependants: the ids to follow, or null to let them all go on. */
export function decideFollow(graph: Graph, node: TaskNode, value: Json): string[] | null {
  if (node.spec.role?.kind !== "branch") return isEmptyValue(value) ? [] : null;
  const ids = value === null ? [] : Array.isArray(value) ? value : [value];
  return ids.map((id) => {
    if (typeof id === "string" && graph.named(id)) return id;
    const returned = JSON.stringify(id).slice(0, 300);
    const children = node.downstream.slice(0, 20).map(({ spec }) => spec.id);
    throw new DagwireError(
      "INVALID_VALUE",
      `The branch returned ${returned}, which is no task or group of this DAG. Its children are: ${children.join(", ")}.`,
    );
  });
}

function isEmptyValue(value: Json): boolean {
  return Array.isArray(value) || isJsonObject(value) ? Object.keys(value).length === 0 : !value;
}

/** The tasks that a deciding task can skip. Teardowns never are. */
export function withinReach(node: TaskNode): TaskNode[] {
  const { role, skipsDownstream } = node.spec;
  const reachesFar = skipsDownstream || (role?.kind === "shortCircuit" && role.ignoreDownstreamTriggerRules);
  return [...(reachesFar ? relatives([node], "downstream") : node.downstream)].filter(({ spec }) => !spec.teardown);
}

/**
 * The tasks that are skipped because of what the instances of `node` chose. Each choice is an instance's `follow`:
 * the ids to follow or, with `skipsDownstream`, those to skip. Together they follow all that any of them chose.
 */
export function passedOver(graph: Graph, node: TaskNode, choices: (string | null)[]): TaskNode[] {
  const ids = [...new Set(choices)].flatMap((choice): string[] => JSON.parse(choice ?? "[]"));
  const chosen = new Set(ids.flatMap((id) => graph.named(id) ?? []));
  if (node.spec.skipsDownstream) return chosen.size === 0 ? [] : withinReach(node).filter((child) => chosen.has(child));
  if (choices.length === 0 || choices.includes(null)) return [];
  const others = withinReach(node).filter((child) => !chosen.has(child));
  // A child that also follows a chosen task is a join, and is left to its trigger rule.
  if (others.every((child) => child.upstream.length === 1)) return others;
  const joins = relatives(chosen, "downstream");
  return others.filter((child) => !joins.has(child));
}
