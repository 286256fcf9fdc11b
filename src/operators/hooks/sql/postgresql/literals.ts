import { DagwireError } from "../../../../../sdk/contract/index.js";
import type { SqlValue } from "../session.js";

/** What the statement wants in a value's place, where that changes how the value is written. */
export type Wanted = "json" | "json[]" | "other than text";

/** Reads the same whatever `standard_conforming_strings` is. */
function quote(text: string): string {
  if (text.includes("\0")) {
    throw new DagwireError("INVALID_INPUT", "Text for PostgreSQL cannot hold a NUL character. Bind it as bytes.");
  }
  const doubled = text.replaceAll("'", "''");
  return text.includes("\\") ? `E'${doubled.replaceAll("\\", "\\\\")}'` : `'${doubled}'`;
}

/** The text that the value's own type reads. */
function textOf(value: SqlValue): string {
  if (value instanceof Date) return value.toISOString();
  if (value instanceof Uint8Array) return `\\x${Buffer.from(value).toString("hex")}`;
  if (!Array.isArray(value)) return typeof value === "object" ? JSON.stringify(value) : String(value);
  const items = value.map((item) => {
    if (item === null || item === undefined) return "NULL";
    return Array.isArray(item) ? textOf(item) : `"${textOf(item).replace(/["\\]/g, "\\$&")}"`;
  });
  return `{${items.join(",")}}`;
}

function arrayLiteral(list: SqlValue[], wanted: Wanted | undefined): string {
  const items = (list as unknown[]).flat(Number.POSITIVE_INFINITY as 1).filter((item) => item != null);
  const isText = items.some((item) => !["number", "bigint", "boolean"].includes(typeof item));
  // ARRAY[] has no type without items, and makes text[] of what may be dates or UUIDs.
  if (items.length === 0 || wanted === "json[]" || (wanted && isText)) return quote(textOf(list as SqlValue));
  const write = (item: SqlValue): string =>
    Array.isArray(item) ? `ARRAY[${item.map(write).join(", ")}]` : postgresLiteral(item ?? null);
  return write(list as SqlValue);
}

/** Writes a value as psycopg2 does: numbers and booleans have their type, and text takes the type of its place. */
export function postgresLiteral(value: SqlValue, wanted?: Wanted): string {
  if (value === null) return "NULL";
  if (value instanceof Date) return `${quote(textOf(value))}::timestamptz`;
  if (value instanceof Uint8Array) return `${quote(textOf(value))}::bytea`;
  if (Array.isArray(value)) return wanted === "json" ? quote(JSON.stringify(value)) : arrayLiteral(value, wanted);
  if (typeof value === "string" || typeof value === "object" || wanted === "json") return quote(textOf(value));
  return typeof value === "number" && !Number.isFinite(value) ? `'${value}'::float8` : String(value);
}
