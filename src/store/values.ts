import { isValidInstant } from "../../sdk/contract/index.js";
import type { Column, TableShape } from "./generated/rows.js";
import { StoreError } from "./store.js";

export type Value = string | number | null;

/**
 * A column's value as both databases take it, with booleans as 0 and 1. Anything else is rejected here, because
 * libSQL would cut text at a NUL, store a value of the wrong type, or abort the process.
 */
export function columnValue(table: TableShape, column: Column, value: unknown): Value {
  if (value === null || value === undefined) {
    if (column.optional) return null;
  } else if (column.type === "String") {
    if (typeof value === "string" && !value.includes("\0")) return value;
  } else if (typeof value === "number") {
    if (column.type === "Int" && (value | 0) === value) return value;
    if (column.type === "DateTime" && isValidInstant(value)) return Math.floor(value);
    if (column.type === "BigInt" && Number.isSafeInteger(value)) return value;
  } else if (typeof value === "boolean" && column.type === "Boolean") {
    return value ? 1 : 0;
  }
  const shown =
    typeof value === "string" ? "this text" : typeof value === "object" && value ? "an object" : String(value);
  throw new StoreError("rejected", `${table.name}.${column.name} cannot hold ${shown}.`);
}
