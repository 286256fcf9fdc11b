import { createRequire } from "node:module";
import type { Ajv2020 } from "ajv/dist/2020.js";
import { DagwireError, type JsonObject, messageOf } from "../../../sdk/contract/index.js";
import { getOrAdd } from "../pass/maps.js";

export interface SchemaFault {
  path: string[];
  message: string;
}

/** Fills in the schema's defaults, in place, and gives the first fault. */
export type Validator = (value: unknown) => SchemaFault | undefined;

const require = createRequire(import.meta.url);
// DAGs made in a loop share one schema, and compiling takes milliseconds.
const compiled = new Map<string, Validator>();
const bySchema = new WeakMap<JsonObject, Validator>();
const MOST_CACHED = 1_000;

function createAjv(): Ajv2020 {
  // Loaded on first use, since many installations have no schema and start-up time counts.
  const { Ajv2020 } = require("ajv/dist/2020.js") as typeof import("ajv/dist/2020.js");
  const ajv = new Ajv2020({
    strict: false,
    useDefaults: true,
    logger: false,
    validateSchema: false,
    meta: false,
    verbose: true,
  });
  (require("ajv-formats") as (ajv: Ajv2020) => void)(ajv);
  return ajv;
}

export function compileSchema(schema: JsonObject, what: string): Validator {
  return getOrAdd(bySchema, schema, () => compiled.get(JSON.stringify(schema)) ?? compile(schema, what));
}

function compile(schema: JsonObject, what: string): Validator {
  let validate: ReturnType<Ajv2020["compile"]>;
  try {
    validate = createAjv().compile({ ...schema, $async: undefined });
  } catch (cause) {
    throw new DagwireError("INVALID_DAG", `${what} is not a usable JSON Schema: ${messageOf(cause)}.`, { cause });
  }
  const validator: Validator = (value) => {
    const error = validate(value) ? undefined : validate.errors?.at(-1);
    if (!error) return undefined;
    const { missingProperty, additionalProperty, allowedValues } = error.params;
    const path = error.instancePath.split("/").slice(1);
    const named: string | undefined = missingProperty ?? additionalProperty;
    if (named !== undefined) path.push(named);
    const problem = missingProperty
      ? "is required"
      : additionalProperty
        ? "is not a known field"
        : error.keyword === "pattern" && error.parentSchema?.format
          ? `must be a valid ${error.parentSchema.format}`
          : allowedValues
            ? `must be one of ${JSON.stringify(allowedValues).slice(1, -1)}`
            : error.message;
    return { path, message: `${path.length > 0 ? path.join(".") : "the value"} ${problem}`.slice(0, 1_000) };
  };
  if (compiled.size >= MOST_CACHED) compiled.clear();
  compiled.set(JSON.stringify(schema), validator);
  return validator;
}
