import type { StandardJSONSchemaV1 } from "@standard-schema/spec";
import { DagwireError, isJsonObject, type Json, type JsonObject } from "../../contract/index.js";
import type { Convert, Describe, Description } from "./library.js";
import type { Schema } from "./schema.js";
import { describeValibot } from "./valibot.js";
import { describeZod, typesBeyondJson } from "./zod.js";

const HOLD_DATA = new Set(["const", "enum", "examples", "default"]);
const HOLD_NAMED_SCHEMAS = new Set(["properties", "patternProperties", "$defs", "dependentSchemas"]);

/** Removes each default, except from the properties with these names. */
function dropDefaults(schema: Json, kept: Set<string>, property?: string): void {
  if (Array.isArray(schema)) for (const item of schema) dropDefaults(item, kept);
  if (!isJsonObject(schema)) return;
  if (property === undefined || !kept.has(property)) delete schema.default;
  for (const [keyword, value] of Object.entries(schema)) {
    if (HOLD_NAMED_SCHEMAS.has(keyword) && isJsonObject(value)) {
      for (const [name, item] of Object.entries(value))
        dropDefaults(item, kept, keyword === "properties" ? name : undefined);
    } else if (!HOLD_DATA.has(keyword)) dropDefaults(value, kept);
  }
}

/** Of an unknown library, any default may have come from a function. */
function describeOther(convert: Convert, constantDefaults = new Set<string>()): Description {
  const jsonSchema = convert();
  dropDefaults(jsonSchema, constantDefaults);
  return { jsonSchema, exact: false };
}

const describeArkType: Describe = (schema, convert) => {
  const type = schema as { select?(kind: "optional"): { key: unknown; inner: { default?: unknown } }[] };
  const properties = type.select?.("optional") ?? [];
  const constant = new Set(properties.map(({ key }) => String(key)));
  for (const { key, inner } of properties) if (typeof inner.default === "function") constant.delete(String(key));
  return describeOther(convert, constant);
};

const LIBRARIES = new Map([
  ["zod", describeZod],
  ["valibot", describeValibot],
  ["arktype", describeArkType],
]);

/** Refuses what is no schema, or one that no JSON could satisfy. With `dates`, a string may stand for a `Date`. */
export function checkSchema(schema: Schema, what: string, { dates }: { dates: boolean }): void {
  const refuse = (problem: string): DagwireError => new DagwireError("INVALID_DAG", `${what}${problem}.`);
  if (typeof schema?.["~standard"]?.validate !== "function") {
    throw refuse(" must be a Standard Schema, such as z.object({ … }) from Zod, or one from Valibot or ArkType");
  }
  const [type] = typesBeyondJson(schema).filter((found) => found !== "date" || !dates);
  if (type === "date") throw refuse(": a date arrives as a string, so use z.coerce.date() or z.iso.datetime()");
  if (type) throw refuse(`: JSON cannot hold a ${type}`);
}

/** What a server can know of a schema without running it. */
export function describeSchema(schema: Schema): Description {
  const { vendor, jsonSchema } = (schema as Schema & StandardJSONSchemaV1)["~standard"];
  const convert: Convert = (libraryOptions): JsonObject =>
    JSON.parse(JSON.stringify(jsonSchema.input({ target: "draft-2020-12", libraryOptions })));
  try {
    return LIBRARIES.get(vendor)?.(schema, convert) ?? describeOther(convert);
  } catch {
    // It has no JSON Schema form. It can still judge values; forms and generated types go without.
    return { jsonSchema: undefined, exact: false };
  }
}
