import { DagwireError } from "./errors.js";
import { findIgnoredField } from "./ignored-options.js";
import { canonicalJson, encodeJson, isJsonObject, type JsonObject } from "./json.js";
import { LIMITS } from "./limits.js";
import {
  type Axis,
  type Count,
  type GroupSpec,
  type Manifest,
  ManifestSchema,
  type TaskRole,
  type TaskSpec,
} from "./manifest.js";
import { parseWith } from "./parse.js";
import { tasksIn } from "./shape.js";
import type { TriggerRule } from "./states.js";
import { undoIdOf } from "./undo.js";

const ROLES_WITH_BODY = new Set(["branch", "shortCircuit", "sensor"]);

/** The task's own trigger rule, or the default for its kind. */
export function triggerRuleOf(task: Pick<TaskSpec, "triggerRule" | "teardown">): TriggerRule {
  return task.triggerRule ?? (task.teardown ? "all_done_setup_success" : "all_success");
}

/** By name, the JSON Schema of each message that a task receives. An empty one allows any payload. */
export function messageSchemasOf(role: TaskRole | undefined): Record<string, JsonObject> | null {
  if (role?.kind !== "receive") return null;
  return Object.fromEntries(Object.entries(role.messages).map(([name, { schema = {} }]) => [name, schema]));
}

/** In a task's inputs, an item of its mapped group stands where a task's id would: this, then the axis's name. */
export const ITEM_PREFIX = "#";

/** The tasks whose return values this task receives whole. */
export function inputTasks(task: TaskSpec): string[] {
  return task.inputs ? [...new Set(tasksIn({ fields: task.inputs }))].filter((id) => !id.startsWith(ITEM_PREFIX)) : [];
}

function countedTasks(count: Count): string[] {
  if (typeof count === "number") return [];
  return "task" in count ? [count.task] : Object.values<Count[]>(count).flat().flatMap(countedTasks);
}

/** The tasks whose return values this task or group is mapped over. */
export function expandTasks({ expand = [] }: { expand?: Axis[] }): string[] {
  return expand.flatMap((axis) => ("items" in axis ? [] : countedTasks("count" in axis ? axis.count : axis)));
}

/** By the id of each group that is mapped, or lies in one that is: that mapped group. */
export function mappedGroups({ groups = [] }: Pick<Manifest, "groups">): Map<string | undefined, GroupSpec> {
  const found = new Map<string | undefined, GroupSpec>();
  for (const group of groups) {
    const mapped = found.get(group.parent) ?? (group.expand && group);
    if (mapped) found.set(group.id, mapped);
  }
  return found;
}

/** Checks everything about a manifest but its schedule and JSON Schemas, which the server compiles. */
export function validateManifest(input: unknown): Manifest {
  const name =
    isJsonObject(input) && typeof input.id === "string" ? `DAG ${JSON.stringify(input.id.slice(0, 250))}` : "The DAG";
  encodeJson(input, name, LIMITS.manifestSize, "INVALID_DAG");
  const manifest = parseWith(ManifestSchema, input, name, "INVALID_DAG");
  const problem = findProblem(manifest);
  if (problem) throw new DagwireError("INVALID_DAG", `${name}: ${problem}.`);
  return manifest;
}

function findProblem(manifest: Manifest): string | undefined {
  const { tasks, startDate, endDate } = manifest;
  if (startDate && endDate && Date.parse(endDate) < Date.parse(startDate)) return "endDate is before startDate";
  if (tasks.reduce((edges, task) => edges + task.upstream.length, 0) > LIMITS.edgesPerDag) {
    return `it has more than ${LIMITS.edgesPerDag} dependencies; join wide layers through an empty task`;
  }

  const groups = new Set<string>();
  for (const { id, parent } of manifest.groups ?? []) {
    if (groups.has(id)) return `the group id "${id}" is used twice`;
    if (parent !== undefined && !groups.has(parent)) return `group "${id}" is in the unknown group "${parent}"`;
    groups.add(id);
  }
  const byId = new Map<string, TaskSpec>();
  for (const task of tasks) {
    if (byId.has(task.id)) return `the task id "${task.id}" is used twice`;
    if (groups.has(task.id)) return `"${task.id}" names both a task and a group`;
    byId.set(task.id, task);
  }
  for (const task of tasks) {
    const problem = findTaskProblem(task, byId, groups);
    if (problem) return `task "${task.id}" ${problem}`;
  }
  const { debounce } = manifest;
  if (debounce?.maxWaitMs !== undefined && debounce.maxWaitMs < debounce.periodMs) {
    return "debounce.maxWait is shorter than debounce.period";
  }
  const awaitsDeadline = ({ alerts }: Pick<Manifest, "alerts">) => alerts?.some(({ on }) => on === "deadline");
  if (manifest.deadlineMs === undefined && [manifest, ...tasks].some(awaitsDeadline)) {
    return "onDeadline would never run, because the DAG has no deadline";
  }
  const mappingProblem = findMappedGroupProblem(manifest, byId) ?? findMessageProblem(tasks);
  if (mappingProblem) return mappingProblem;
  const stranger = manifest.result && tasksIn(manifest.result).find((id) => !byId.has(id));
  if (stranger) return `its result names the unknown task "${stranger}"`;
  const cycle = findCycle(byId);
  return cycle && `its tasks form a cycle: ${cycle.join(" → ")}`;
}

function findTaskProblem(task: TaskSpec, byId: Map<string, TaskSpec>, groups: Set<string>): string | undefined {
  const upstream = new Set(task.upstream);
  if (upstream.size < task.upstream.length) return "lists an upstream task twice";
  const unknown = task.upstream.find((id) => !byId.has(id));
  if (unknown !== undefined) return `follows the unknown task "${unknown}"`;
  const unordered = [...inputTasks(task), ...expandTasks(task)].find((id) => !upstream.has(id));
  if (unordered !== undefined) return `reads "${unordered}" without following it`;
  if (task.group !== undefined && !groups.has(task.group)) return `is in the unknown group "${task.group}"`;
  if (task.hasUndo) {
    const undoId = undoIdOf(task.id);
    if (task.teardown) return "is a teardown, which comes after the undos, so it cannot have one";
    if (byId.has(undoId) || groups.has(undoId)) return `has an undo, whose id "${undoId}" is taken`;
    if (undoId.length > LIMITS.idLength)
      return `has an undo, whose id would be longer than ${LIMITS.idLength} characters`;
  }
  if (task.setup && task.teardown) return "cannot be both a setup and a teardown";
  if (task.onFailureFailRun && !task.teardown) return "sets onFailureFailRun but is not a teardown";
  if (task.role && task.role.kind !== "approval" && ROLES_WITH_BODY.has(task.role.kind) !== (task.body !== undefined)) {
    return `is a ${task.role.kind} task and ${task.body ? "takes no" : "needs a"} run option`;
  }
  const roleProblem = findRoleProblem(task);
  if (roleProblem) return roleProblem;
  if (task.expand?.length === 0) return "has an empty expand option";
  const clash = task.expand?.find(({ name }) => task.inputs && Object.hasOwn(task.inputs, name));
  if (clash) return `has "${clash.name}" in both inputs and expand`;
  return findIgnoredField(task);
}

function findRoleProblem({ role, inputs = {}, expand = [] }: TaskSpec): string | undefined {
  const given = (...names: string[]): number =>
    [...Object.keys(inputs), ...expand.map(({ name }) => name)].filter((name) => names.includes(name)).length;
  if (role?.kind === "wait" && role.from === "input" && given("until", "for") !== 1) {
    return "needs exactly one of the inputs until and for";
  }
  if (role?.kind !== "receive") return undefined;
  if (Object.keys(role.messages).length === 0) return "must name at least one message";
  return given("key") === (role.keyParam === undefined ? 1 : 0)
    ? undefined
    : "needs one key: a param's name or a handle";
}

/** A message is checked when it is sent, before it is known which task will receive it. */
function findMessageProblem(tasks: TaskSpec[]): string | undefined {
  const schemas = new Map<string, string>();
  for (const { role } of tasks) {
    for (const [name, message] of role?.kind === "receive" ? Object.entries(role.messages) : []) {
      const schema = canonicalJson(message);
      if ((schemas.get(name) ?? schema) !== schema) return `two tasks give the message "${name}" different schemas`;
      schemas.set(name, schema);
    }
  }
  return undefined;
}

function findMappedGroupProblem(manifest: Manifest, byId: Map<string, TaskSpec>): string | undefined {
  const mapped = mappedGroups(manifest);
  for (const { id, expand } of manifest.groups ?? []) {
    if (expand?.length === 0) return `group "${id}" has an empty expand option`;
    if (expand && mapped.get(id)?.id !== id) return `group "${id}" is mapped inside a mapped group; use a sub-DAG`;
  }
  for (const task of manifest.tasks) {
    const group = mapped.get(task.group);
    if (!group) continue;
    if (task.expand) return `task "${task.id}" is mapped inside the mapped group "${group.id}"; use a sub-DAG`;
    const isFirst = task.upstream.every((id) => mapped.get(byId.get(id)?.group) !== group);
    const unordered = isFirst ? expandTasks(group).find((id) => !task.upstream.includes(id)) : undefined;
    if (unordered !== undefined) return `task "${task.id}" is mapped over "${unordered}" without following it`;
  }
  return undefined;
}

/** Walks upstream without recursion, since a chain can be deeper than the stack. */
function findCycle(byId: Map<string, TaskSpec>): string[] | undefined {
  const onPath = new Map<string, boolean>();
  for (const root of byId.values()) {
    if (onPath.has(root.id)) continue;
    const path = [{ task: root, next: 0 }];
    for (let step = path.at(-1); step; step = path.at(-1)) {
      onPath.set(step.task.id, true);
      const parent = byId.get(step.task.upstream[step.next++] ?? "");
      if (!parent) {
        onPath.set(step.task.id, false);
        path.pop();
      } else if (onPath.get(parent.id)) {
        const ids = path.map(({ task }) => task.id);
        return [parent.id, ...ids.slice(ids.indexOf(parent.id)).reverse()];
      } else if (!onPath.has(parent.id)) {
        path.push({ task: parent, next: 0 });
      }
    }
  }
  return undefined;
}
