import { createRequire } from "node:module";
import type { GraphQLField, GraphQLObjectType } from "graphql";
import { createSchema } from "#src/api/schema.js";

// The server's copy. An import would get the package's ES build from the test runner, whose classes differ.
export const graphqlJs: typeof import("graphql") = createRequire(import.meta.url)("graphql");
const { getNamedType, isObjectType } = graphqlJs;

export const schema = createSchema();

export const objectTypes = Object.values(schema.getTypeMap())
  .filter(isObjectType)
  .filter(({ name }) => !name.startsWith("__"));

export const fieldsOf = (type: GraphQLObjectType | null | undefined) => Object.values(type?.getFields() ?? {});

const DEPTH = 7;
const TEXTS = ["ID", "String", "JSON"];

/**
 * A selection of all that can be reached from a field. Each type is followed once, where it is nearest; elsewhere
 * only the scalars that can hold a name or a value are read.
 */
export function selectEverything(root: GraphQLField<unknown, unknown>, skip: string[] = []): string {
  const top = getNamedType(root.type);
  if (!isObjectType(top)) return "";
  const routes = new Map<GraphQLObjectType, object>([[top, root]]);
  for (const type of routes.keys()) {
    for (const field of fieldsOf(type)) {
      const target = getNamedType(field.type);
      if (isObjectType(target) && !routes.has(target)) routes.set(target, field);
    }
  }
  const select = (field: GraphQLField<unknown, unknown>, type: GraphQLObjectType, depth: number): string => {
    const onRoute = routes.get(type) === field;
    const follow = onRoute && depth < DEPTH;
    const parts = fieldsOf(type).flatMap((inner) => {
      const target = getNamedType(inner.type);
      if (skip.includes(`${type.name}.${inner.name}`)) return [];
      if (inner.args.some(graphqlJs.isRequiredArgument)) return [];
      if (!isObjectType(target)) return onRoute || TEXTS.includes(target.name) ? inner.name : [];
      const size = inner.args.some(({ name }) => name === "first") ? "(first: 4)" : "";
      return follow || inner.name === "nodes" ? `${inner.name}${size} ${select(inner, target, depth + 1)}` : [];
    });
    return `{ ${parts.join(" ") || "__typename"} }`;
  };
  return select(root, top, 1);
}
