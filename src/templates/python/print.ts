import { checkLength, fail, unsupported } from "../errors.js";
import { Text } from "../text.js";
import { defined, ITEM_NAMES, isString, isView, OMITTED, PyObject, type Value } from "./values.js";

const ESCAPES: Record<string, string> = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", "'": "\\'" };

export function padExponent(number: string): string {
  return number.replace(/e([+-])(\d)$/, "e$10$2");
}

function reprFloat(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  if (Math.abs(value) >= 1e16 || Math.abs(value) < 1e-4) return padExponent(value.toExponential());
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

function reprString(text: string): string {
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
  const body = text.replace(/[\\'\p{C}\p{Z}]/gu, (char) => {
    if (char === " " || (char === "'" && quote === '"')) return char;
    const code = char.codePointAt(0) ?? 0;
    const [letter, width] = code < 0x100 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
    return ESCAPES[char] ?? `\\${letter}${code.toString(16).padStart(width, "0")}`;
  });
  return quote + body + quote;
}

/** Joins what `print` makes of each item, and stops as soon as it is too long. */
export function joinPrinted<Item>(items: Item[], print: (item: Item) => string, separator: string): string {
  let length = 0;
  return items
    .map((item) => {
      const text = print(item);
      length = checkLength(length + text.length + separator.length);
      return text;
    })
    .join(separator);
}

export function repr(value: Value): string {
  if (defined(value) === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number") return reprFloat(value);
  if (value instanceof Text && value.markup) return `Markup(${reprString(value.toString())})`;
  if (isString(value)) return reprString(value.toString());
  if (value instanceof PyObject) return value.repr();
  if (value instanceof Map && isView(value)) unsupported("printing this mapping as a whole");
  if (value instanceof Map) return `{${joinPrinted([...value], (pair) => pair.map(repr).join(": "), ", ")}}`;
  if (!Array.isArray(value)) return fail("a function cannot be printed: call it with ()");
  if (isView(value) || ITEM_NAMES.has(value)) unsupported("printing this sequence without | list or | join");
  const items = joinPrinted(value, repr, ", ");
  return Object.isFrozen(value) ? `(${items}${value.length === 1 ? "," : ""})` : `[${items}]`;
}

export function str(value: Value): string {
  if (value === OMITTED) return "";
  if (isString(value)) return value.toString();
  return value instanceof PyObject ? value.str() : repr(value);
}

/** As `str`, but keeps track of which parts the author wrote. */
export function printed(value: Value): Text {
  if (value instanceof Text) return value;
  return value === OMITTED ? new Text() : Text.of(str(value), "value");
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&#34;", "'": "&#39;" };

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (char) => ENTITIES[char] ?? char);
}

export function escaped(value: Value): Text {
  return value instanceof Text && value.markup ? value : Text.markup(escapeHtml(str(value)), "html");
}

export function percentEncode(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
}
