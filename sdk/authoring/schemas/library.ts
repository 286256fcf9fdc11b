import type { JsonObject } from "../../contract/index.js";
import type { Schema } from "./schema.js";

/** Gives the JSON Schema of a schema's input side, under the library's own options. It throws if there is none. */
export type Convert = (libraryOptions?: Record<string, unknown>) => JsonObject;

export interface Description {
  /** It holds no default that a function computes, since that would differ from one start to the next. */
  jsonSchema: JsonObject | undefined;
  /** The JSON Schema accepts just what the schema accepts, and fills in the same defaults. When in doubt: false. */
  exact: boolean;
}

/** Describes a schema of one library. */
export type Describe = (schema: Schema, convert: Convert) => Description;

/** Where a part of a schema stands. JSON Schema fills in defaults only for properties outside any union. */
export interface Place {
  property?: boolean;
  inUnion?: boolean;
}

/** Whether JSON holds the value as it is. */
export function isPlainJson(value: unknown): boolean {
  if (typeof value === "number") return Number.isFinite(value);
  if (typeof value !== "object") return typeof value === "string" || typeof value === "boolean";
  if (value === null) return true;
  const plain = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
  return plain && Object.values(value).every(isPlainJson);
}

/** Every object seems to have a property such as `toString`, and validators differ on whether that counts. */
export function isOrdinaryKey(key: string): boolean {
  return !(key in Object.prototype);
}
