import { GraphQLError, type GraphQLScalarLiteralParser, valueFromASTUntyped, visit } from "graphql";
import { checkExactNumbers } from "../../../sdk/contract/exact-json.js";
import { messageOf } from "../../../sdk/contract/index.js";

const parseLiteral: GraphQLScalarLiteralParser<unknown> = (node, variables) => {
  try {
    visit(node, { IntValue: ({ value }) => checkExactNumbers(value, "The JSON value") });
  } catch (error) {
    throw new GraphQLError(messageOf(error), { nodes: node });
  }
  return valueFromASTUntyped(node, variables);
};

export const json = { parseLiteral };
