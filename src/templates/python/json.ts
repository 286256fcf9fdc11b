import { Temporal } from "temporal-polyfill";
import { messageOf } from "../../../sdk/contract/index.js";
import { DateTime } from "../dates/datetime.js";
import { fail } from "../errors.js";
import { Text } from "../text.js";
import { compare } from "./compare.js";
import { joinPrinted, repr } from "./print.js";
import { Callable, defined, expected, isString, type Key, PyObject, Undefined, type Value } from "./values.js";

/** Copies data, or wraps one of the author's functions, for a template. */
export function fromJs(value: unknown): Value {
  if (value === undefined || value === null) return null;
  if (typeof value === "number") return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (typeof value === "string" || typeof value === "boolean" || typeof value === "bigint") return value;
  if (Array.isArray(value)) return value.map(fromJs);
  if (typeof value === "function") {
    return new Callable(async (args, keywords) =>
      fromJs(await value(...[...args, ...(keywords.size > 0 ? [keywords] : [])].map((arg) => toJs(arg)))),
    );
  }
  if (value instanceof Date) return DateTime.utc(value.getTime());
  if (Object.prototype.toString.call(value) === "[object Temporal.ZonedDateTime]") {
    return new DateTime(Temporal.ZonedDateTime.from(String(value)), "pendulum");
  }
  const { toJSON } = value as { toJSON?: unknown };
  if (typeof toJSON === "function") return fromJs(toJSON.call(value));
  return new Map(Object.entries(value).map(([key, item]) => [key, fromJs(item)]));
}

/** Copies a template's value for the author's code or, with `dateAs`, for a place that takes only JSON. */
export function toJs(value: Value, dateAs = (date: DateTime): unknown => date.at): unknown {
  if (value instanceof Text) return value.toString();
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (Array.isArray(value)) return value.map((item) => toJs(item, dateAs));
  if (value instanceof Map)
    return Object.fromEntries([...value].map(([key, item]) => [String(key), toJs(item, dateAs)]));
  if (value instanceof DateTime) return dateAs(value);
  if (value instanceof PyObject) return value.str();
  return value instanceof Callable ? expected("data", value) : defined(value);
}

function untag(value: unknown): Value {
  if (typeof value === "string") {
    const text = value.slice(1);
    return value.startsWith("s") ? text : /^-?\d+$/.test(text) ? BigInt(text) : Number(text);
  }
  if (Array.isArray(value)) return value.map(untag);
  if (value === null || typeof value === "boolean") return value;
  return new Map(Object.entries(value as object).map(([key, item]) => [key.slice(1), untag(item)]));
}

/** Python's `json.loads`. Tagging the tokens keeps what `JSON.parse` loses: `1.0`, long integers and the keys' order. */
export function loads(text: string, what: string): Value {
  try {
    JSON.parse(text);
  } catch (error) {
    // The parser's message quotes the text, which may be a secret.
    fail(`${what} is not valid JSON${/ at position \d+/.exec(messageOf(error))?.[0] ?? ""}`);
  }
  const tagged = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, (token) =>
    token.startsWith('"') ? `"s${token.slice(1)}` : `"n${token}"`,
  );
  return untag(JSON.parse(tagged));
}

export interface DumpOptions {
  sortKeys: boolean;
  indent?: string;
  separators?: string[];
  ascii?: boolean;
}

export const unicodeEscape = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Python's `json.dumps`. */
export function dumps(value: Value, options: DumpOptions, margin = "\n"): string {
  const { indent, sortKeys, ascii = true } = options;
  if (isString(value)) {
    const text = JSON.stringify(value.toString());
    return ascii ? text.replace(/[^ -~]/g, unicodeEscape) : text;
  }
  if (typeof value === "number") return Number.isFinite(value) ? repr(value) : String(value);
  if (value instanceof PyObject || value instanceof Callable || value instanceof Undefined)
    expected("JSON data", value);
  if (!Array.isArray(value) && !(value instanceof Map)) return String(value);

  const [comma = indent === undefined ? ", " : ",", colon = ": "] = options.separators ?? [];
  const inner = indent === undefined ? "" : margin + indent;
  const dump = (item: Value): string => dumps(item, options, inner);
  const dumpPair = ([key, item]: [Key, Value]): string => dump(isString(key) ? key : dump(key)) + colon + dump(item);
  const body = Array.isArray(value)
    ? joinPrinted(value, dump, comma + inner)
    : joinPrinted(sortKeys ? [...value].sort(([a], [b]) => compare(a, b)) : [...value], dumpPair, comma + inner);
  const padded = body && inner ? inner + body + margin : body;
  return Array.isArray(value) ? `[${padded}]` : `{${padded}}`;
}
