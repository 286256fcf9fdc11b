import type { JsonObject } from "../../sdk/contract/index.js";
import type { ParamDescription } from "./description.js";

/** Those that the server and Airflow judge alike. Airflow checks the others when a task starts. */
const SHARED_FORMATS = ["date", "date-time"];

function isOurPattern(pattern: unknown): boolean {
  try {
    return Boolean(new RegExp(String(pattern), "u"));
  } catch {
    return false;
  }
}

function propertyOf({ schema: { format, pattern, ...schema }, description, ...rest }: ParamDescription): JsonObject {
  return {
    ...schema,
    ...(SHARED_FORMATS.includes(String(format)) && { format }),
    ...(pattern !== undefined && isOurPattern(pattern) && { pattern }),
    ...(description && { description }),
    ...rest,
  } as JsonObject;
}

/** The JSON Schema of Airflow's `Param`s. As there, keys that none of them names are allowed. */
export function schemaOfParams(params: Record<string, ParamDescription>): JsonObject {
  const entries = Object.entries(params);
  return {
    type: "object",
    properties: Object.fromEntries(entries.map(([name, param]) => [name, propertyOf(param)])),
    required: entries.filter(([, param]) => !("default" in param)).map(([name]) => name),
  };
}
