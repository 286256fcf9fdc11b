import { defaultFieldResolver, type GraphQLFieldResolver, type GraphQLSchema, isObjectType } from "graphql";
import { DagwireError } from "../../../sdk/contract/index.js";
import type { Context } from "../context.js";
import { actingAs } from "./grants.js";
import { anyone, RULES, type Rule, refusal, ruleFor } from "./rules.js";

type Resolver = GraphQLFieldResolver<unknown, Context>;

/** A DAG on which a person has only a lower role looks unknown to the resolver, though they can see it. */
function explainScope(payload: unknown, dagIds: ReadonlySet<string>): unknown {
  for (const error of (payload as { userErrors?: { code: string; message: string }[] }).userErrors ?? []) {
    if (!error.code.endsWith("NOT_FOUND")) continue;
    const cause = error.message.replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase());
    error.message = `Your groups allow this only on: ${[...dagIds].join(", ")}. Within those DAGs, ${cause}`;
  }
  return payload;
}

/**
 * A field of the root acts with the grants that meet its rule. A field with a rule of its own further down cannot,
 * since its object may come from a DAG that those grants do not reach.
 */
function guarded(
  name: string,
  rule: Rule | undefined,
  isRoot: boolean,
  resolve: Resolver = defaultFieldResolver,
): Resolver {
  const commonOnly = !isRoot && RULES.has(name);
  return (source, args, context, info) => {
    const { principal } = context;
    const reason = refusal(rule, commonOnly && principal.grants ? { ...principal, grants: null } : principal);
    if (reason) throw new DagwireError("FORBIDDEN", `${name} ${reason}.`);
    const acting = isRoot && rule ? actingAs(principal, rule.roles) : principal;
    if (acting === principal) return resolve(source, args, context, info);
    const result = resolve(source, args, context.as(acting), info);
    const { dagIds } = acting;
    return dagIds && name.startsWith("Mutation.")
      ? Promise.resolve(result).then((payload) => explainScope(payload, dagIds))
      : result;
  };
}

/** Puts each field of the schema behind its rule. */
export function guard(schema: GraphQLSchema): void {
  for (const type of Object.values(schema.getTypeMap())) {
    if (!isObjectType(type) || type.name.startsWith("__")) continue;
    const entry = type === schema.getSubscriptionType() ? "subscribe" : "resolve";
    const isRoot = ["Query", "Mutation", "Subscription"].includes(type.name);
    for (const field of Object.values(type.getFields())) {
      const rule = ruleFor(type.name, field.name);
      if (rule !== anyone) field[entry] = guarded(`${type.name}.${field.name}`, rule, isRoot, field[entry]);
    }
  }
}
