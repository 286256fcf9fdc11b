// What one task receives, worked out without a scheduler.
import {
  type Axis,
  assemble,
  DagwireError,
  ITEM_PREFIX,
  isJsonObject,
  type Json,
  type JsonText,
  type Manifest,
  mappedGroups,
  type TaskSpec,
  tasksIn,
} from "../../sdk/contract/index.js";

/** Reads a task's XCom. Without `mapIndex`, a mapped task gives the array of its values. */
export type ReadXCom = (taskId: string, key: string, mapIndex?: number) => Promise<JsonText | undefined>;

export interface InputSources {
  mapIndex: number;
  /** By the input's name. These come before all else. */
  given: Record<string, Json>;
  /** Absent when there is no run to read. */
  read: ReadXCom | undefined;
}

/** What the task is mapped over, by itself or with its group. */
export function axesOf(manifest: Manifest, task: TaskSpec): Axis[] {
  return task.expand ?? mappedGroups(manifest).get(task.group)?.expand ?? [];
}

export function inputNames({ inputs = {}, expand = [] }: TaskSpec): string[] {
  return [...Object.keys(inputs), ...expand.map(({ name }) => name)];
}

export async function inputsFor(
  manifest: Manifest,
  task: TaskSpec,
  sources: InputSources,
): Promise<Record<string, unknown>> {
  const { mapIndex, given, read } = sources;
  const names = inputNames(task);
  const stranger = Object.keys(given).find((name) => !names.includes(name));
  if (stranger !== undefined) {
    const known = names.length > 0 ? `Its inputs are: ${names.join(", ")}` : "It has none";
    throw new DagwireError("INVALID_INPUT", `Task "${task.id}" has no input "${stranger}". ${known}.`);
  }
  const groups = mappedGroups(manifest);
  const group = groups.get(task.group);

  const valueOfTask = async (taskId: string, input: string): Promise<Json | undefined> => {
    const advice = `Give it with --input ${input}=JSON, or name a run with --run`;
    if (!read)
      throw new DagwireError("INVALID_INPUT", `The input "${input}" needs the value of "${taskId}". ${advice}.`);
    const sibling = group && groups.get(manifest.tasks.find(({ id }) => id === taskId)?.group) === group;
    const text = await read(taskId, "return_value", sibling ? mapIndex : undefined);
    return text && JSON.parse(text);
  };
  /** The last axis varies fastest. */
  const itemOn = async (axisName: string, input: string): Promise<Json> => {
    let item: Json = null;
    let rest = mapIndex;
    for (const axis of axesOf(manifest, task).toReversed()) {
      const list = "items" in axis ? axis.items : "task" in axis ? await valueOfTask(axis.task, input) : [];
      const items: Json[] = Array.isArray(list) ? list : isJsonObject(list) ? Object.entries(list) : [];
      if (axis.name === axisName) item = items[rest % items.length] ?? null;
      rest = Math.floor(rest / items.length);
    }
    if (rest === 0) return item;
    throw new DagwireError("INVALID_INPUT", `Task "${task.id}" has no instance ${mapIndex}.`);
  };

  const inputs: Record<string, unknown> = { ...given };
  for (const name of names.filter((each) => !Object.hasOwn(given, each))) {
    const shape = task.inputs?.[name] ?? { task: ITEM_PREFIX + name };
    const values = new Map<string, unknown>();
    for (const id of tasksIn(shape)) {
      const value = id.startsWith(ITEM_PREFIX) ? itemOn(id.slice(ITEM_PREFIX.length), name) : valueOfTask(id, name);
      values.set(id, await value);
    }
    inputs[name] = assemble(shape, (id) => values.get(id));
  }
  return inputs;
}
