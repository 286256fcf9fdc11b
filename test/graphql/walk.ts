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
/** Well within the limit on a query's fields. */
const MOST_WORDS = 1_500;

/** Packs parts into as many selections as their size needs. */
function pack(parts: string[]): string[] {
  const groups = [""];
  for (const part of parts) {
    if (`${groups.at(-1)} ${part}`.split(" ").length > MOST_WORDS && groups.at(-1)) groups.push("");
    groups[groups.length - 1] += `${part} `;
  }
  return groups.map((group) => `{ ${group}}`);
}

/**
 * Selections that together hold all that can be reached from a field. Each type is followed once, where it is nearest; elsewhere
 * only its scalars are read, and they come in the first selection.
 */
export function selectEverything(root: GraphQLField<unknown, unknown>, skip: string[] = []): string[] {
  const top = getNamedType(root.type);
  if (!isObjectType(top)) return [""];
  const routes = new Map<GraphQLObjectType, object>([[top, root]]);
  for (const type of routes.keys()) {
    for (const field of fieldsOf(type)) {
      const target = getNamedType(field.type);
      if (isObjectType(target) && !routes.has(target)) routes.set(target, field);
    }
  }
  const select = (field: GraphQLField<unknown, unknown>, type: GraphQLObjectType, depth: number): string[] => {
    const follow = routes.get(type) === field && depth < DEPTH;
    const parts = fieldsOf(type).flatMap((inner) => {
      const target = getNamedType(inner.type);
      if (skip.includes(`${type.name}.${inner.name}`)) return [];
      if (inner.args.some(graphqlJs.isRequiredArgument)) return [];
      if (!isObjectType(target)) return inner.name;
      const size = inner.args.some(({ name }) => name === "first") ? "(first: 4)" : "";
      if (!follow && inner.name !== "nodes") return [];
      return select(inner, target, depth + 1).map((selection) => `${inner.name}${size} ${selection}`);
    });
    return pack(parts.toSorted((a, b) => Number(a.includes("{")) - Number(b.includes("{"))));
  };
  return select(root, top, 1);
}
