import { type Json, type JsonObject, LIMITS, type TaskError } from "../contract/index.js";
import { maskSecrets } from "../contract/sensitive.js";

const DESCRIBED_ELSEWHERE = new Set(["name", "message", "stack", "cause", "code"]);
const MAX_DEPTH = 5;

/** Instances of classes are not plain: a client's request or socket would drag its credentials along. */
function isPlain(value: unknown, depth: number): value is Json {
  if (typeof value !== "object")
    return typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);
  if (value === null) return true;
  if (depth === MAX_DEPTH || ![Object.prototype, Array.prototype, null].includes(Object.getPrototypeOf(value)))
    return false;
  return Object.values(value).every((item) => item === undefined || isPlain(item, depth + 1));
}

/** What code can read of an error. A field that is not plain JSON, or does not fit the limit, is left out. */
export function plainFieldsOf(error: Error): Pick<TaskError, "code" | "fields"> {
  const { code } = error as { code?: unknown };
  const kept: [string, Json][] = [];
  let room = LIMITS.errorFieldsSize;
  // Descriptors, so that no getter of the task's runs here.
  for (const [key, { value, enumerable }] of Object.entries(Object.getOwnPropertyDescriptors(error))) {
    if (!enumerable || DESCRIBED_ELSEWHERE.has(key) || !isPlain(value, 0)) continue;
    const text = JSON.stringify({ [key]: value });
    if (text.length > room) continue;
    room -= text.length;
    kept.push([key, JSON.parse(text)[key]]);
  }
  return {
    ...((typeof code === "string" || typeof code === "number") && { code: String(code) }),
    ...(kept.length > 0 && { fields: maskSecrets<JsonObject>(Object.fromEntries(kept)) }),
  };
}
