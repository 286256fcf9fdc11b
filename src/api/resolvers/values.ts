import { DagwireError } from "../../../sdk/contract/index.js";
import type { LabelInput } from "../generated/resolvers.js";

export { checkRange } from "../../store/queries/filters.js";

/** The value of a column that holds JSON text. */
export function decode<Value = string>(text: string): Value;
export function decode<Value = string>(text: string | null): Value | null;
export function decode(text: string | null): unknown {
  return text === null ? null : JSON.parse(text);
}

/** The message of a stored error, which is either that text or an object that has it. */
export function errorMessage(text: string | null): string | null {
  const error = decode<string | { message: string }>(text);
  return typeof error === "string" ? error : (error?.message ?? null);
}

export function labelsOf(labels: LabelInput[] | null | undefined): Record<string, string> | undefined {
  if (!labels) return undefined;
  const record = Object.fromEntries(labels.map(({ key, value }) => [key, value]));
  if (Object.keys(record).length === labels.length) return record;
  throw new DagwireError("INVALID_INPUT", "Two labels have the same key. Give each key once.");
}

export function includesText(text: string, part: string | null | undefined): boolean {
  return !part || text.toLowerCase().includes(part.toLowerCase());
}

export function unknown(
  code: "DAG_NOT_FOUND" | "TASK_NOT_FOUND" | "NOT_FOUND",
  what: string,
  id: string,
): DagwireError {
  return new DagwireError(code, `There is no ${what} ${JSON.stringify(id.slice(0, 80))}.`);
}
