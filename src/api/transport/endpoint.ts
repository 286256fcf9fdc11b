import type { GraphQLSchema } from "graphql";
import type { Logger } from "../../scheduler/types.js";
import type { Principal } from "../access/principal.js";
import type { Budget } from "../values/budget.js";
import type { StoredValues } from "../values/stored-values.js";
import type { Authenticator } from "./authenticator.js";
import type { Documents } from "./documents.js";

export const GRAPHQL_PATH = "/graphql";

/** What the two GraphQL transports share. */
export interface Endpoint {
  schema: GraphQLSchema;
  documents: Documents;
  authenticator: Authenticator;
  logger: Logger;
  values: StoredValues;
  /** What the budgets of all replies share. */
  underWay: { bytes: number };
  createContext(principal: Principal, budget: Budget, traceParent: string | undefined): object;
}

/** The first of the candidates that is a W3C trace context. As the standard asks, a malformed one is ignored. */
export function traceParentOf(...candidates: unknown[]): string | undefined {
  return candidates.find(
    (value): value is string =>
      typeof value === "string" && /^00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}$/.test(value),
  );
}
