import { DagwireError, isJsonObject, type JsonObject } from "../../contract/index.js";
import { checkSchema, describeSchema } from "./describe.js";
import type { Description } from "./library.js";
import { describeIssues, pathOf, type Schema } from "./schema.js";

export interface ParamsUse {
  /** Names the DAG in errors. */
  name: string;
  scheduled: boolean;
  /** The params that the DAG's options name, by option. */
  keys: Record<string, string | undefined>;
}

/** Describes a DAG's params, and refuses a schema that does not suit the DAG's other options. */
export function describeParams(schema: Schema, { name, scheduled, keys }: ParamsUse): Description {
  const refuse = (problem: string): DagwireError => new DagwireError("INVALID_DAG", `${name}${problem}.`);
  checkSchema(schema, `${name}: params`, { dates: false });
  const description = describeSchema(schema);
  const { jsonSchema = {}, exact } = description;
  if (typeof jsonSchema.type === "string" && jsonSchema.type !== "object") {
    throw refuse(": params must describe an object that names each param, as z.object({ … }) does");
  }
  // The server does this for an exact schema.
  const unmet = scheduled && !exact && findUnmet(schema, jsonSchema);
  if (unmet) throw refuse(` has a schedule, so its params need defaults: ${unmet}`);

  if (!isJsonObject(jsonSchema.properties) || jsonSchema.additionalProperties) return description;
  const known = Object.keys(jsonSchema.properties);
  for (const [option, key] of Object.entries(keys)) {
    if (key === undefined || known.includes(key)) continue;
    throw refuse(`: ${option} "${key}" is none of its params, which are: ${known.join(", ")}`);
  }
  return description;
}

/** Says what a run with no params would lack. Other objections may pass with time, so they are left to each run. */
function findUnmet(schema: Schema, { properties, required }: JsonObject): string | undefined {
  const names = Array.isArray(required) ? required : [];
  if (properties && names.length === 0) return undefined;
  const result = schema["~standard"].validate({});
  if (result instanceof Promise) {
    result.catch(() => {});
    return names.length > 0 ? `${names[0]} is required` : undefined;
  }
  const issues = Array.from(result.issues ?? []).filter(
    (issue) => !properties || names.includes(pathOf(issue)[0] ?? ""),
  );
  return describeIssues(issues) || undefined;
}
