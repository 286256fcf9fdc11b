import type { JsonObject } from "../../contract/index.js";
import { type Describe, isOrdinaryKey, isPlainJson, type Place } from "./library.js";
import type { Schema } from "./schema.js";

interface Action {
  type: string;
  requirement?: unknown;
}

interface ValibotSchema extends Schema {
  type: string;
  async: boolean;
  pipe?: [ValibotSchema, ...Action[]];
  default?: unknown;
  wrapped: ValibotSchema;
  item: ValibotSchema;
  options: ValibotSchema[];
  entries: Record<string, ValibotSchema>;
  literal: unknown;
}

const OPTIONAL = new Set(["optional", "exact_optional", "nullish"]);

/** The JSON Schema keyword that says just what the action says, if there is one. */
function keywordOf({ type, requirement }: Action, subject: string): string | undefined {
  if (type === "title" || type === "description") return type;
  if (subject === "number") {
    const bound = (type === "min_value" || type === "max_value") && Number.isFinite(requirement);
    return bound || type === "integer" ? type : undefined;
  }
  if (subject !== "string" && subject !== "array") return undefined;
  if (type === "non_empty" || (type === "min_length" && requirement === 1)) return "min_length";
  // Valibot counts a string's UTF-16 units, and JSON Schema its code points.
  return subject === "array" && (type === "min_length" || type === "max_length") ? type : undefined;
}

function isExact(schema: ValibotSchema, { property, inUnion }: Place, root = false): boolean {
  if (schema.async || "fallback" in schema) return false;
  if (schema.pipe) {
    const [first, ...actions] = schema.pipe;
    const keywords = actions.map((action) => keywordOf(action, first.type));
    // Of two actions with one keyword, the JSON Schema may keep only the last.
    if (first.pipe || keywords.includes(undefined) || new Set(keywords).size < keywords.length) return false;
  }
  switch (schema.type) {
    case "string":
    case "number":
    case "boolean":
    case "null":
      return true;
    case "literal":
      return isPlainJson(schema.literal);
    case "picklist":
    case "enum":
      return schema.options.every(isPlainJson);
    case "optional":
    case "exact_optional": {
      const filledIn = schema.default === undefined || (property && !inUnion && isPlainJson(schema.default));
      return filledIn === true && isExact(schema.wrapped, { inUnion });
    }
    case "nullable":
    case "nullish":
      return schema.default === undefined && isExact(schema.wrapped, { inUnion: true });
    case "union":
      return schema.options.every((option) => isExact(option, { inUnion: true }));
    case "array":
      return isExact(schema.item, { inUnion });
    case "object":
    case "loose_object":
    case "strict_object": {
      const entries = Object.entries(schema.entries);
      // Valibot takes an array for an object whose entries are all optional.
      if (!root && entries.every(([, { type }]) => OPTIONAL.has(type))) return false;
      return entries.every(([key, entry]) => isOrdinaryKey(key) && isExact(entry, { property: true, inUnion }));
    }
    default:
      return false;
  }
}

/** For a schema that `toStandardJsonSchema` has wrapped, which shows its parts only while it converts them. */
export const describeValibot: Describe = (schema, convert) => {
  let last: ValibotSchema | undefined;
  const overrideSchema = (part: { valibotSchema: ValibotSchema; jsonSchema: JsonObject }): undefined => {
    last = part.valibotSchema;
    if (typeof last.default === "function") delete part.jsonSchema.default;
  };
  const jsonSchema = convert({ errorMode: "ignore", overrideSchema });
  // The outermost part comes last, unless it is a pipe.
  const root = last?.["~standard"].validate === schema["~standard"].validate ? last : undefined;
  return { jsonSchema, exact: root !== undefined && !jsonSchema.$defs && isExact(root, {}, true) };
};
