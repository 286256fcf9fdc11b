// The viewer, tokens and the audit log.
import * as v from "valibot";
import { DAY, SECOND } from "../../../sdk/contract/duration.js";
import { DagwireError, Id, Name, parseWith } from "../../../sdk/contract/index.js";
import { MAX_LIST_LENGTH } from "../../store/queries/filters.js";
import { seesAll } from "../access/principal.js";
import { operationsOpenTo } from "../access/rules.js";
import { dagIdsOf, grantsOf } from "../access/tokens.js";
import type { Resolvers } from "../generated/resolvers.js";
import { idsOf, optionalInstant, rangeOf } from "./dates.js";
import { mutations } from "./mutations.js";
import { pageOfItems, pageOfRows } from "./reads/page.js";
import { dagOfRun } from "./required.js";
import { checkRange, decode } from "./values.js";

const MAX_TOKENS_LISTED = 100_000;

const TokenSchema = v.object({
  input: v.object({
    name: Name,
    dagIds: v.nullish(
      v.pipe(
        v.array(Id),
        v.nonEmpty("must name at least one DAG, or be left out for all"),
        v.maxLength(MAX_LIST_LENGTH, `must name at most ${MAX_LIST_LENGTH} DAGs`),
      ),
    ),
  }),
});

export const access: Resolvers = {
  Query: {
    viewer: (_, __, { principal }) => {
      const { actor, role, grants } = principal;
      const dagIds = principal.dagIds && [...principal.dagIds];
      return {
        ...principal,
        // A run token is for a stranger, who should not learn who works here.
        ...(principal.runId !== null && principal.subject ? { name: "run", subject: null } : { name: actor }),
        dagIds,
        grants: grants ?? [{ role, dagIds }],
        operations: operationsOpenTo(principal),
      };
    },
    tokens: async (_, { includeRevoked, ...page }, { services, principal }) => {
      const tokens = await services.store.queries.tokens.list(includeRevoked, MAX_TOKENS_LISTED);
      const visible = tokens.filter((token) => seesAll(principal, dagIdsOf(token)));
      return pageOfItems(visible, ({ id }) => id, page);
    },
    auditEntries: async (_, { filter, ...page }, context) => {
      const ids = idsOf(await rangeOf(context, filter?.dagId, filter?.createdAt));
      return pageOfRows(context.reads.queries.records.auditEntries({ ...filter, ids }), page);
    },
  },
  Mutation: mutations({
    tokenCreate: async (args, { services, principal }) => {
      const { name, dagIds } = parseWith(TokenSchema, args, "The token").input;
      const expiresAt = optionalInstant(args.input.expiresAt) ?? null;
      if (expiresAt !== null && expiresAt <= Date.now()) {
        const path = ["input", "expiresAt"];
        throw new DagwireError("INVALID_INPUT", "The token's expiresAt must lie in the future.", { path });
      }
      const { role, outlivesSignIn } = args.input;
      const request = { name, role, dagIds: dagIds ? [...new Set(dagIds)] : null, expiresAt, outlivesSignIn };
      return services.tokens.create(request, principal);
    },
    tokenRevoke: async ({ id }, { services, principal }) => ({
      token: await services.tokens.revoke(id, principal),
    }),
    runTokenCreate: async ({ runId, lifetimeSeconds }, context) => {
      const lifetimeMs = checkRange("lifetimeSeconds", lifetimeSeconds, 1, DAY / SECOND) * SECOND;
      return context.services.tokens.createForRun(await dagOfRun(context, runId), runId, lifetimeMs, context.principal);
    },
  }),
  Token: {
    name: ({ name }) => decode(name),
    dagIds: dagIdsOf,
    grants: grantsOf,
    subject: ({ subject }) => decode(subject),
    signIn: ({ grants }) => grants !== null,
  },
  Grant: {
    operations: ({ role, dagIds }, _, { principal }) =>
      operationsOpenTo({ ...principal, role, dagIds: dagIds ? new Set(dagIds) : null, grants: null }),
  },
  AuditEntry: {
    subject: ({ subject }) => decode(subject),
    actor: ({ actor }) => decode(actor),
    detail: ({ detail }) => decode(detail),
  },
};
