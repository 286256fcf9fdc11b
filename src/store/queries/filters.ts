// What the named queries' filters are made of. A condition that is absent or null is not applied.
import { DagwireError } from "../../../sdk/contract/index.js";

export const MAX_LIST_LENGTH = 1_000;

export type Maybe<Value> = Value | null | undefined;
export type Filter<Conditions> = { [Name in keyof Conditions]?: Maybe<Conditions[Name]> };

/** Instants, both included. */
export interface Range {
  from?: number;
  to?: number;
}

/** Ids sort by time of creation, so a range of them stands for a range of times. */
export interface IdRange {
  from?: string;
  before?: string;
}

export function checkRange(name: string, value: number, min: number, max: number): number {
  if (value >= min && value <= max) return value;
  const code = value > max ? "LIMIT_EXCEEDED" : "INVALID_INPUT";
  throw new DagwireError(code, `${name} must be between ${min} and ${max}, but is ${value}.`);
}
