import { DagwireError, type ErrorCode } from "./errors.js";
import { LIMITS } from "./limits.js";
import { type StoredValue, valueSize } from "./stored-value.js";

export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };
/** A value already encoded by `JSON.stringify`. Values travel and rest in this form. */
export type JsonText = string;

interface Fault {
  problem: string;
  path: string[];
}

/** Finds what `JSON.stringify` would throw on, or silently turn into something else. */
function findFault(value: unknown, ancestors: unknown[]): Fault | undefined {
  const fault = (problem: string): Fault => ({ problem, path: [] });
  if (typeof value === "number") return Number.isFinite(value) ? undefined : fault(String(value));
  if (typeof value === "bigint" || typeof value === "function" || typeof value === "symbol") {
    return fault(`a ${typeof value}`);
  }
  if (typeof value !== "object" || value === null) return undefined;
  if (value instanceof Date && Number.isNaN(value.getTime())) return fault("an invalid Date");
  if (ancestors.includes(value)) return fault("a circular reference");
  if (ancestors.length >= LIMITS.jsonDepth) return fault(`nesting deeper than ${LIMITS.jsonDepth} levels`);

  ancestors.push(value);
  const found =
    "toJSON" in value && typeof value.toJSON === "function"
      ? findFault(value.toJSON(), ancestors)
      : findFaultInside(value, ancestors);
  ancestors.pop();
  return found;
}

function findFaultInside(value: object, ancestors: unknown[]): Fault | undefined {
  const isArray = Array.isArray(value);
  const kind = isArray ? "Object" : Object.prototype.toString.call(value).slice(8, -1);
  if (kind !== "Object") return { problem: `a value of type ${kind}`, path: [] };
  for (const key of isArray ? value.keys() : Object.keys(value)) {
    const found = findFault((value as Record<string, unknown>)[key], ancestors);
    if (found) return { problem: found.problem, path: [String(key), ...found.path] };
  }
  return undefined;
}

/** Encodes a user's value, or says why it cannot be stored. `what` starts the message: "The params". */
export function encodeJson(value: unknown, what: string, maxSize: number, code: ErrorCode = "INVALID_VALUE"): JsonText {
  const fault = findFault(value, []);
  if (fault) {
    const place = fault.path.length > 0 ? ` at ${fault.path.slice(0, 8).join(".")}` : "";
    throw new DagwireError(code, `${what} cannot be stored as JSON: found ${fault.problem}${place}.`);
  }
  return checkSize(JSON.stringify(value) ?? "null", what, maxSize);
}

export function checkSize(value: StoredValue, what: string, maxSize: number): StoredValue {
  const size = valueSize(value);
  if (size <= maxSize) return value;
  throw new DagwireError("LIMIT_EXCEEDED", `${what} is too large: ${size} characters, and the limit is ${maxSize}.`);
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The same text for equal values, whatever the order of their keys. */
export function canonicalJson(value: unknown): JsonText {
  return JSON.stringify(value, (_, item: unknown) =>
    isJsonObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );
}
