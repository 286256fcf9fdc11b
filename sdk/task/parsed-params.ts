// Params are parsed once for a run and stored as JSON, but a schema may give what JSON cannot hold, such as a `Date`.
// Each such part is stored as its nearest JSON, with a note from which every task makes the same thing again.
import { Temporal } from "temporal-polyfill";
import {
  canonicalJson,
  DagwireError,
  isJsonObject,
  type Json,
  type JsonObject,
  type JsonText,
  LIMITS,
} from "../contract/index.js";
import type { Parser } from "./dag.js";

type Path = (string | number)[];
/** The kind `instance` is an object of a class that only the schema can make. */
type Note = [path: Path, kind: string, json?: Json];

interface Revived {
  /** Inner parts come before those that hold them. */
  notes: Note[];
  /** What the caller passed. Kept only if some part is an `instance`. */
  input?: Json;
}

export interface ParsedParams {
  value: JsonText;
  revived?: JsonText;
}

const REVIVERS: Record<string, (json: never) => unknown> = {
  undefined: () => undefined,
  number: Number,
  bigint: BigInt,
  Date: (text: string | null) => new Date(text ?? Number.NaN),
  URL: (text: string) => new URL(text),
  Map: (entries: [unknown, unknown][]) => new Map(entries),
  Set: (items: unknown[]) => new Set(items),
};

function reviverOf(kind: string): ((json: never) => unknown) | undefined {
  if (!kind.startsWith("Temporal.")) return Object.hasOwn(REVIVERS, kind) ? REVIVERS[kind] : undefined;
  return (text: string) => Reflect.get(Temporal, kind.slice("Temporal.".length)).from(text);
}

function jsonOfInstance(instance: unknown): Json {
  try {
    return JSON.parse(JSON.stringify(instance) ?? "null");
  } catch {
    return null;
  }
}

/** The nearest JSON to a value. What that loses is added to `notes`. */
export function nearestJson(value: unknown, notes: Note[] = [], path: Path = []): Json {
  if (path.length > LIMITS.jsonDepth) {
    throw new DagwireError("INVALID_VALUE", `The schema gave a value nested deeper than ${LIMITS.jsonDepth} levels.`);
  }
  const noted = (kind: string, json: Json): Json => {
    notes.push(kind === "instance" ? [path, kind, json] : [path, kind]);
    return json;
  };
  const each = (items: Iterable<unknown>): Json[] =>
    Array.from(items, (item, index) => nearestJson(item, notes, [...path, index]));

  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (value === undefined) return noted("undefined", null);
  if (typeof value === "bigint") return noted("bigint", String(value));
  if (typeof value === "number") return Number.isFinite(value) ? value : noted("number", String(value));
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Array.prototype) return each(value as unknown[]);
  if (prototype === Map.prototype) return noted("Map", each(value as Map<unknown, unknown>));
  if (prototype === Set.prototype) return noted("Set", each(value as Set<unknown>));
  if (prototype === Object.prototype || prototype === null) {
    const present = Object.entries(value).filter(([, item]) => item !== undefined);
    return Object.fromEntries(present.map(([key, item]) => [key, nearestJson(item, notes, [...path, key])]));
  }
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  const known = prototype === Date.prototype || prototype === URL.prototype || tag.startsWith("Temporal.");
  return noted(known ? tag : "instance", jsonOfInstance(value));
}

/** `keys` names the params that the scheduler reads, which must outlast a schema that renames them. */
export function storeParams(parsed: unknown, input: JsonObject, keys: string[]): ParsedParams {
  const found: Note[] = [];
  const json = nearestJson(parsed, found);
  // The server needs an object, so the input stands in for anything else.
  const value = isJsonObject(json) ? { ...json } : input;
  const notes: Note[] = isJsonObject(json) ? found : [[[], "instance", jsonOfInstance(parsed)]];
  for (const key of keys.filter((name) => !Object.hasOwn(value, name) && Object.hasOwn(input, name))) {
    value[key] = input[key] as Json;
    notes.push([[key], "undefined"]);
  }
  const revived: Revived = { notes, input: notes.some(([, kind]) => kind === "instance") ? input : undefined };
  return { value: JSON.stringify(value), revived: notes.length > 0 ? JSON.stringify(revived) : undefined };
}

const at = (root: unknown, path: Path): unknown =>
  path.reduce(
    (item, step) => (item instanceof Map || item instanceof Set ? Array.from(item) : Object(item))[step],
    root,
  );

/** `given`, with whatever it lacks taken from `stored`, so that no default is computed anew. */
function fillGaps(given: Json | undefined, stored: Json | undefined): Json | undefined {
  if (given === undefined) return stored;
  if (Array.isArray(given) && Array.isArray(stored)) return given.map((item, i) => fillGaps(item, stored[i]) as Json);
  if (!isJsonObject(given) || !isJsonObject(stored)) return given;
  const filled = Object.entries(given).map(([key, item]) => [key, fillGaps(item, stored[key])]);
  return { ...stored, ...Object.fromEntries(filled) };
}

/** Without `parse`, as on a worker that does not host the DAG, instances of the author's classes stay JSON. */
export async function loadParams({ value, revived }: ParsedParams, parse: Parser | undefined): Promise<unknown> {
  const root = { params: JSON.parse(value) };
  if (revived === undefined) return root.params;
  const { notes, input }: Revived = JSON.parse(revived);
  const inputs = parse && input !== undefined ? [input, fillGaps(input, JSON.parse(value))] : [];
  const parses = await Promise.allSettled(inputs.map(async (candidate) => parse?.(candidate)));

  for (const [path, kind, json] of notes) {
    const steps = ["params", ...path];
    const key = steps.pop() as string | number;
    const holder = at(root, steps) as Record<string | number, unknown>;
    const revive = reviverOf(kind);
    if (revive) holder[key] = revive(holder[key] as never);
    else if (parse) {
      const made = parses.flatMap((result) => (result.status === "fulfilled" ? [at(result.value, path)] : []));
      const index = made.findIndex((instance) => canonicalJson(jsonOfInstance(instance)) === canonicalJson(json));
      if (index < 0) throw unrepeatable(path);
      holder[key] = made[index];
    }
  }
  return root.params;
}

function unrepeatable(path: Path): DagwireError {
  const subject = ["params", ...path].join(".");
  const advice = "Let the schema give a string or a Date there, and build the object in the task";
  return new DagwireError("INVALID_PARAMS", `The schema no longer makes the same object for ${subject}. ${advice}.`);
}
