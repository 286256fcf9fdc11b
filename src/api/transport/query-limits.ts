import {
  type DocumentNode,
  type FieldNode,
  type FragmentDefinitionNode,
  type GraphQLField,
  type GraphQLNamedType,
  type GraphQLSchema,
  getNamedType,
  getNullableType,
  isInterfaceType,
  isListType,
  isObjectType,
  Kind,
  type OperationDefinitionNode,
  SchemaMetaFieldDef,
  type SelectionSetNode,
  TypeMetaFieldDef,
} from "graphql";
import { DagwireError } from "../../../sdk/contract/index.js";
import { REQUEST_LIMITS } from "./limits.js";

/** The length assumed for a list of objects that is not paged. */
export const PLAIN_LIST_LENGTH = 10;

export type Variables = Readonly<Record<string, unknown>> | null | undefined;
type Cost = (variables: Variables) => number;

export function tooLarge(problem: string): DagwireError {
  return new DagwireError("LIMIT_EXCEEDED", `The query ${problem}. Split it into smaller ones.`);
}

function fragmentsOf(document: DocumentNode): Map<string, FragmentDefinitionNode> {
  const fragments = document.definitions.filter((node) => node.kind === Kind.FRAGMENT_DEFINITION);
  return new Map(fragments.map((node) => [node.name.value, node]));
}

/** Runs before validation, whose time grows faster than the document, so it assumes nothing. */
export function checkShape(document: DocumentNode): void {
  const { queryDepth, querySelections, queryAliases, queryRepeats } = REQUEST_LIMITS;
  const fragments = fragmentsOf(document);
  const seen = new Set<SelectionSetNode>();
  const open = new Set<SelectionSetNode>();
  const repeats = new Map<string, number>();
  let selections = 0;
  let aliases = 0;

  const walk = (set: SelectionSetNode | undefined, path: string[]): void => {
    if (!set || open.has(set)) return;
    if (path.length > queryDepth) throw tooLarge(`nests deeper than ${queryDepth} levels`);
    seen.add(set);
    open.add(set);
    for (const node of set.selections) {
      if (++selections > querySelections) throw tooLarge(`selects more than ${querySelections} fields`);
      if (node.kind === Kind.FIELD) {
        if (node.alias && ++aliases > queryAliases) throw tooLarge(`has more than ${queryAliases} aliases`);
        const place = [...path, (node.alias ?? node.name).value.slice(0, 100)];
        if (node.arguments?.length) {
          const key = place.join(".");
          const count = (repeats.get(key) ?? 0) + 1;
          if (count > queryRepeats) throw tooLarge(`repeats \`${place.at(-1)}\` more than ${queryRepeats} times`);
          repeats.set(key, count);
        }
        walk(node.selectionSet, place);
      } else {
        walk((node.kind === Kind.FRAGMENT_SPREAD ? fragments.get(node.name.value) : node)?.selectionSet, path);
      }
    }
    open.delete(set);
  };
  for (const kind of [Kind.OPERATION_DEFINITION, Kind.FRAGMENT_DEFINITION]) {
    for (const [index, node] of document.definitions.entries()) {
      if (node.kind === kind && "selectionSet" in node && !seen.has(node.selectionSet))
        walk(node.selectionSet, [String(index)]);
    }
  }
}

/** For a valid document. Each field costs 1, and a list multiplies the cost of what it holds. */
export function compileCost(schema: GraphQLSchema, document: DocumentNode, operation: OperationDefinitionNode): Cost {
  const fragments = fragmentsOf(document);

  const costOfSet = (set: SelectionSetNode, parent: GraphQLNamedType | null | undefined, paged: boolean): Cost => {
    const parts = set.selections.map((node): Cost => {
      if (node.kind === Kind.FIELD) return costOfField(node, parent, paged);
      const fragment = node.kind === Kind.FRAGMENT_SPREAD ? fragments.get(node.name.value) : node;
      if (!fragment) return () => 0;
      const type = fragment.typeCondition ? schema.getType(fragment.typeCondition.name.value) : parent;
      return costOfSet(fragment.selectionSet, type, paged);
    });
    return (variables) => parts.reduce((sum, part) => sum + part(variables), 0);
  };

  const costOfField = (node: FieldNode, parent: GraphQLNamedType | null | undefined, paged: boolean): Cost => {
    const field = fieldOf(parent, node.name.value);
    if (!field || !node.selectionSet) return () => 1;
    const isList = isListType(getNullableType(field.type));
    const pageSize = compilePageSize(field, node, operation);
    const inner = costOfSet(node.selectionSet, getNamedType(field.type), pageSize !== undefined && !isList);
    // A page's size has been counted at the field that gives the page.
    const length = pageSize ?? ((): number => (isList && !paged ? PLAIN_LIST_LENGTH : 1));
    return (variables) => 1 + length(variables) * inner(variables);
  };

  return costOfSet(operation.selectionSet, schema.getRootType(operation.operation), false);
}

function fieldOf(
  parent: GraphQLNamedType | null | undefined,
  name: string,
): GraphQLField<unknown, unknown> | undefined {
  const meta = [SchemaMetaFieldDef, TypeMetaFieldDef].find((field) => field.name === name);
  return meta ?? (isObjectType(parent) || isInterfaceType(parent) ? parent.getFields()[name] : undefined);
}

function compilePageSize(
  field: GraphQLField<unknown, unknown>,
  node: FieldNode,
  operation: OperationDefinitionNode,
): Cost | undefined {
  const argument = field.args.find(({ name }) => name === "first");
  if (!argument) return undefined;
  const given = node.arguments?.find(({ name }) => name.value === "first")?.value;
  const variable = given?.kind === Kind.VARIABLE ? given.name.value : undefined;
  const declared = operation.variableDefinitions?.find((definition) => definition.variable.name.value === variable);
  const literal = declared ? declared.defaultValue : given;
  const fallback = Number(literal?.kind === Kind.INT ? literal.value : (argument.defaultValue ?? 1));
  return (variables) => {
    const value = variable === undefined ? undefined : variables?.[variable];
    // GraphQL refuses a value that is not a number, with a better message.
    if (value !== undefined && typeof value !== "number") return 1;
    return Math.max(1, value ?? fallback);
  };
}
