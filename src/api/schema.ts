import { readFileSync } from "node:fs";
import { assertObjectType, assertScalarType, buildSchema, type GraphQLSchema } from "graphql";
import { guard } from "./access/guard.js";
import { dateTime } from "./resolvers/dates.js";
import { resolvers } from "./resolvers/index.js";
import { json } from "./resolvers/json.js";

// From dist/src/api, where this module runs.
const SCHEMA_FILE = new URL("../../../schema.graphql", import.meta.url);

/** `schema.graphql` with its resolvers, each behind its access rule. */
export function createSchema(): GraphQLSchema {
  const schema = buildSchema(readFileSync(SCHEMA_FILE, "utf8"), { noLocation: true, assumeValidSDL: true });
  Object.assign(assertScalarType(schema.getType("DateTime")), dateTime);
  Object.assign(assertScalarType(schema.getType("JSON")), json);
  for (const [typeName, typeResolvers] of resolvers.flatMap((part) => Object.entries(part))) {
    const fields = assertObjectType(schema.getType(typeName)).getFields();
    for (const [name, resolver] of Object.entries(typeResolvers)) {
      const field = fields[name];
      if (!field) throw new Error(`The schema has no field ${typeName}.${name}.`);
      Object.assign(field, typeof resolver === "function" ? { resolve: resolver } : resolver);
    }
  }
  guard(schema);
  return schema;
}
