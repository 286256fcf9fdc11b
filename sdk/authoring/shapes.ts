import {
  encodeJson,
  ITEM_PREFIX,
  isJsonObject,
  type Json,
  LIMITS,
  type Shape,
  type TaskSpec,
} from "../contract/index.js";
import { invalid } from "./draft.js";
import { type Handle, isHandle } from "./handles.js";

type Axes = NonNullable<TaskSpec["expand"]>;

function holdsHandle(value: unknown, ancestors: unknown[] = []): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (isHandle(value)) return true;
  // Encoding the literal reports these.
  if (ancestors.length > LIMITS.jsonDepth || ancestors.includes(value)) return false;
  const path = [...ancestors, value];
  return Object.values(value).some((item) => holdsHandle(item, path));
}

function literal(value: unknown, what: string): Json {
  return JSON.parse(encodeJson(value, what, LIMITS.manifestSize, "INVALID_DAG"));
}

/** A group stands for what its function returned. */
export function unwrapGroup(value: unknown): unknown {
  return isHandle(value) && value.isGroup ? unwrapGroup(value.output) : value;
}

/** Adds the handles that it meets to `used`. */
export function toShape(source: unknown, what: string, used: Handle[], depth = 0): Shape {
  const value = unwrapGroup(source);
  if (isHandle(value)) {
    used.push(value);
    return { task: value.id };
  }
  if (depth > LIMITS.jsonDepth || !holdsHandle(value)) return { value: literal(value, what) };
  if (Array.isArray(value)) return { list: Array.from(value, (item) => toShape(item, what, used, depth + 1)) };
  return { fields: toFields(value as object, what, used, depth + 1) };
}

export function toFields(values: object, what: string, used: Handle[], depth = 0): Record<string, Shape> {
  checkNamed(values, what);
  const entries = Object.entries(values);
  // Passing over it would also drop the edge that the author meant.
  const [missing] = entries.find(([, value]) => value === undefined) ?? [];
  if (missing !== undefined) {
    throw invalid(`${what}.${missing} is undefined. A handle has no fields: pass it whole, and pick the field in run.`);
  }
  return Object.fromEntries(entries.map(([name, value]) => [name, toShape(value, `${what}.${name}`, used, depth)]));
}

export function toAxes(expand: object, what: string, used: Handle[]): Axes {
  checkNamed(expand, what);
  return Object.entries(expand).map(([name, source]) => {
    const shape = toShape(source, `${what}.${name}`, used);
    if ("task" in shape && shape.task.startsWith(ITEM_PREFIX)) {
      throw invalid(
        `${what}.${name} is an item of a mapped group, and nothing can be mapped inside one. Use a sub-DAG.`,
      );
    }
    if ("task" in shape) return { name, task: shape.task };
    if (!("value" in shape)) {
      throw invalid(`${what}.${name} holds handles inside a literal. Gather them in a task, and map over that task.`);
    }
    if (Array.isArray(shape.value)) return { name, items: shape.value };
    if (isJsonObject(shape.value)) return { name, items: Object.entries(shape.value) };
    throw invalid(`${what}.${name} must be a handle, an array or an object, but is ${JSON.stringify(shape.value)}.`);
  });
}

function checkNamed(values: unknown, what: string): void {
  if (Object.prototype.toString.call(values) !== "[object Object]" || isHandle(values)) {
    throw invalid(`${what} must be an object that names each value, as in { rows: extract }.`);
  }
}
