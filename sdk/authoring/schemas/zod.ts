// Reads Zod 4's `_zod.def`, which it documents for library authors.
import { canonicalJson, type JsonObject } from "../../contract/index.js";
import { type Describe, isOrdinaryKey, isPlainJson, type Place } from "./library.js";
import type { Schema } from "./schema.js";

interface Check {
  check?: string;
  value?: unknown;
  minimum?: number;
  format?: string;
  pattern?: RegExp;
}

interface Definition extends Check {
  type: string;
  coerce?: boolean;
  checks?: { _zod: { def: Check } }[];
  shape?: Record<string, ZodSchema>;
  catchall?: ZodSchema;
  innerType: ZodSchema;
  element: ZodSchema;
  keyType: ZodSchema;
  valueType: ZodSchema;
  options: ZodSchema[];
  values: unknown[];
  defaultValue: unknown;
}

interface ZodSchema extends Schema {
  _zod: { def: Definition; version: { minor: number } };
  meta?(): object | undefined;
}

const NOT_IN_JSON = new Set(["bigint", "symbol", "map", "set", "nan", "function", "date"]);
/** Other metadata is copied into the JSON Schema, where it could act as a keyword. */
const ANNOTATIONS = new Set(["title", "description", "examples", "deprecated"]);
const LENGTH_CHECKS = new Set(["min_length", "max_length", "length_equals"]);
/** For these Zod also writes its own pattern, which is at least as strict as the format. */
const EXACT_FORMATS = new Set(["uuid", "guid", "date"]);

/**
 * Zod hides a default behind a getter, which either calls the author's function or copies the author's constant. The
 * copying asks `Array.isArray` about the constant first, and that is the only sign by which the two can be told apart.
 */
function hasConstantDefault(definition: Definition): boolean {
  const { isArray } = Array;
  const asked: unknown[] = [];
  const watcher = (value: unknown): boolean => asked.push(value) > 0 && isArray(value);
  let value: unknown;
  try {
    Reflect.set(Array, "isArray", watcher);
    value = definition.defaultValue;
  } finally {
    Reflect.set(Array, "isArray", isArray);
  }
  const same = (other: unknown): boolean => isPlainJson(other) && canonicalJson(other) === canonicalJson(value);
  return isPlainJson(value) && same(asked[0]) && same(definition.defaultValue);
}

/** JSON Schema's patterns are compiled with the flag `u` alone, which changes what some of them match. */
function meansTheSameInUnicode({ source, flags }: RegExp): boolean {
  if (flags !== "") return flags === "u";
  try {
    new RegExp(source, "u");
  } catch {
    return false;
  }
  const outsideClasses = source.replace(/\\.|\[(\\.|[^\]\\])*\]/g, "");
  return !/[^ -~]|\[\^|\\[SWDBpPuk]|\(\?<?!/.test(source) && !outsideClasses.includes(".");
}

function isExactCheck({ check = "", value, minimum, format = "", pattern }: Check, { _zod }: ZodSchema): boolean {
  const { type } = _zod.def;
  if (type === "array") return LENGTH_CHECKS.has(check);
  if (type === "number") {
    if (check === "number_format") return ["safeint", "int32", "uint32"].includes(format);
    return (check === "greater_than" || check === "less_than") && Number.isFinite(value);
  }
  if (type !== "string") return false;
  // Zod 4.6 counts a string's code points, as JSON Schema does. Earlier versions may count UTF-16 units.
  if (LENGTH_CHECKS.has(check)) return _zod.version.minor >= 6 || (check === "min_length" && minimum === 1);
  if (check !== "string_format" || !pattern) return false;
  return format === "regex" ? meansTheSameInUnicode(pattern) : EXACT_FORMATS.has(format);
}

/** Zod takes a default as it is, while JSON Schema checks it and fills in the defaults inside it. */
function isExactDefault(definition: Definition): boolean {
  if (!hasConstantDefault(definition)) return false;
  const { defaultValue, innerType } = definition;
  const parsed = innerType["~standard"].validate(defaultValue);
  return "value" in parsed && !parsed.issues && canonicalJson(parsed.value) === canonicalJson(defaultValue);
}

function isExact(schema: ZodSchema, place: Place & { required?: boolean }, ancestors: ZodSchema[]): boolean {
  const { def } = schema._zod;
  if (def.coerce || ancestors.includes(schema)) return false;
  if (!Object.keys(schema.meta?.() ?? {}).every((key) => ANNOTATIONS.has(key))) return false;
  const checks = [...(def.check ? [def] : []), ...(def.checks ?? []).map(({ _zod }) => _zod.def)];
  if (!checks.every((check) => isExactCheck(check, schema))) return false;

  const { inUnion, required } = place;
  const exact = (inner: ZodSchema, at: typeof place = {}): boolean =>
    isExact(inner, { inUnion, ...at }, [...ancestors, schema]);
  switch (def.type) {
    case "string":
    case "number":
    case "boolean":
    case "null":
    case "enum":
      return true;
    case "literal":
      return def.values.every(isPlainJson);
    case "any":
    case "unknown":
      // Zod's versions differ on whether such a property may be missing.
      return !required;
    case "optional":
      return exact(def.innerType);
    case "readonly":
      return exact(def.innerType, { required });
    case "nullable":
      return exact(def.innerType, { required, inUnion: true });
    case "union":
      return def.options.every((option) => exact(option, { required, inUnion: true }));
    case "default":
      return place.property === true && !inUnion && exact(def.innerType) && isExactDefault(def);
    case "array":
      return exact(def.element);
    case "record": {
      const { type, check, checks, coerce } = def.keyType._zod.def;
      return type === "string" && !check && !checks?.length && !coerce && exact(def.valueType);
    }
    case "object":
      return (
        (!def.catchall || def.catchall._zod.def.type === "never" || exact(def.catchall)) &&
        Object.entries(def.shape ?? {}).every(
          ([key, field]) => isOrdinaryKey(key) && exact(field, { property: true, required: true }),
        )
      );
    default:
      return false;
  }
}

/** The types in a Zod schema that no JSON value can satisfy. Those behind a union, a default or a pipe may be fine. */
export function typesBeyondJson(schema: Schema): string[] {
  if (!("_zod" in schema)) return [];
  const parts = new Set([schema as ZodSchema]);
  for (const { _zod } of parts) {
    const { type, shape = {}, element, innerType, valueType } = _zod.def;
    for (const field of Object.values(shape)) parts.add(field);
    if (type === "array") parts.add(element);
    if (type === "record") parts.add(valueType);
    if (type === "optional" || type === "nullable") parts.add(innerType);
  }
  return [...parts].flatMap(({ _zod: { def } }) => (NOT_IN_JSON.has(def.type) && !def.coerce ? def.type : []));
}

export const describeZod: Describe = (schema, convert) => {
  const override = ({ zodSchema, jsonSchema }: { zodSchema: ZodSchema; jsonSchema: JsonObject }): void => {
    const { def } = zodSchema._zod;
    if (def.type === "date") jsonSchema.type = "string";
    const defaulted = def.type === "default" || def.type === "prefault";
    if (def.type === "catch" || (defaulted && !hasConstantDefault(def))) delete jsonSchema.default;
  };
  return { jsonSchema: convert({ unrepresentable: "any", override }), exact: isExact(schema as ZodSchema, {}, []) };
};
