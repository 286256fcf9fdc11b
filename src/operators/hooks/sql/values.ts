import { isSafeNumber, parse } from "lossless-json";
import type { Json } from "../../../../sdk/contract/index.js";
import type { SqlDialect } from "../../../../sdk/contract/quoting.js";
import type { SqlParameter, SqlValue } from "./session.js";

/** A number when that is exact, and otherwise its digits. */
export function integerCell(value: string | bigint): Json {
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

/** JSON has no NaN or Infinity, so those become text. */
export function floatCell(value: number): Json {
  return Number.isFinite(value) ? value : String(value);
}

export function binaryCell(value: Uint8Array): string {
  return Buffer.from(value).toString("base64");
}

/** Turns SQL's `2021-01-01 10:00:00+02` into ISO 8601. Other text, such as `infinity`, stays as it is. */
export function timestampCell(text: string): string {
  const [, date, time, hours = "", minutes] = /^(\d{4}-\d\d-\d\d) ([\d:.]+)(?: ?([+-]\d\d)(:\d\d)?)?$/.exec(text) ?? [];
  return date ? `${date}T${time}${hours}${hours && (minutes ?? ":00")}` : text;
}

function parseNumbersBy(parseNumber: (digits: string) => Json, text: string): Json {
  return parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue }) as Json;
}

/** Parses JSON, keeping as text the numbers that a double would round. */
export function parseExactly(text: string): Json {
  if (!/\d[\d.]{15}|\de[+-]?\d{3}/i.test(text)) return JSON.parse(text);
  return parseNumbersBy((digits) => (isExact(digits) ? Number(digits) : digits), text);
}

/** The same for integers alone. Many services print a double with 17 digits, and it must stay a number. */
export function parseIntegersExactly(text: string): Json {
  if (!/(?<![\d.])\d{16}/.test(text)) return JSON.parse(text);
  return parseNumbersBy((digits) => (/^-?\d+$/.test(digits) ? integerCell(digits) : Number(digits)), text);
}

function significantOf(digits: string): string {
  return digits.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");
}

function isExact(digits: string): boolean {
  // The library takes 1e21 for an integer that is too large, although a double keeps its one digit.
  if (/e/i.test(digits)) return significantOf(digits) === significantOf(Number(digits).toExponential());
  return /^-?\d+$/.test(digits) ? Number.isSafeInteger(Number(digits)) : isSafeNumber(digits);
}

/** One of Temporal's values, such as a task's `logicalDate`, would otherwise be bound as JSON, quotes included. */
export function boundValueOf(value: SqlParameter, dialect: SqlDialect): SqlValue {
  if (Array.isArray(value)) return value.map((item) => boundValueOf(item, dialect)) as SqlValue;
  const isTemporal = Object.prototype.toString.call(value).startsWith("[object Temporal.");
  if (!isTemporal && !(value instanceof Date)) return value as SqlValue;
  const epochMs = value instanceof Date ? value.getTime() : (value as { epochMilliseconds?: number }).epochMilliseconds;
  const time = epochMs === undefined ? String(value) : new Date(epochMs);
  return dialect === "sqlite" ? sqliteTimeOf(time) : time;
}

/** SQLite compares times as text, so they must be written as its own `datetime()` writes them. */
function sqliteTimeOf(time: Date | string): string {
  return (time instanceof Date ? time.toISOString() : time).replace(/(?<=-\d\d)T/, " ").replace(/(\.000)?Z$/, "");
}

export type ScalarValue = Exclude<SqlValue, object> | Date | Uint8Array;

/** Arrays and objects are bound as JSON text. */
export function scalarOf(value: SqlValue): ScalarValue {
  const isScalar = typeof value !== "object" || value === null || value instanceof Date || value instanceof Uint8Array;
  return isScalar ? value : JSON.stringify(value);
}

export function isInteger(value: SqlValue): value is number | bigint {
  return typeof value === "bigint" || Number.isSafeInteger(value);
}

/** Writes a value into the text, for servers whose protocol has no parameters. */
export function literalOf(value: SqlValue, quote: (text: string) => string): string {
  const scalar = scalarOf(value);
  if (typeof scalar === "string") return quote(scalar);
  if (scalar instanceof Date) return `TIMESTAMP '${scalar.toISOString().replace("T", " ").slice(0, -1)}'`;
  if (scalar instanceof Uint8Array) return `X'${Buffer.from(scalar).toString("hex")}'`;
  if (typeof scalar === "number" && !Number.isFinite(scalar)) return `CAST('${scalar}' AS DOUBLE)`;
  // After a minus, a bare negative number would start a comment.
  return String(scalar).startsWith("-") ? `(${scalar})` : String(scalar);
}
