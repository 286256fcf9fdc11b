import { DagwireError, isJsonObject, type JsonObject, type Manifest } from "../../contract/index.js";
import { keyParamsOf } from "../../task/key-params.js";
import { checkSchema, describeSchema } from "./describe.js";
import type { Description } from "./library.js";
import { describeIssues, pathOf, type Schema } from "./schema.js";

/** Describes a DAG's params, and refuses a schema that does not suit the DAG's other options. */
export function describeParams(schema: Schema, name: string, scheduled: boolean): Description {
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
  return description;
}

/** Refuses an option that names a param which the schema does not have. */
export function checkKeyParams(manifest: Manifest, name: string): void {
  const { properties, additionalProperties } = manifest.paramsSchema ?? {};
  if (!isJsonObject(properties) || additionalProperties) return;
  const known = Object.keys(properties);
  for (const [key, option] of keyParamsOf(manifest)) {
    if (known.includes(key)) continue;
    const message = `${name}: ${option} "${key}" is none of its params, which are: ${known.join(", ")}.`;
    throw new DagwireError("INVALID_DAG", message);
  }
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
