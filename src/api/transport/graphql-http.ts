import { finished, Readable } from "node:stream";
import { ApolloServer, type ApolloServerPlugin, HeaderMap } from "@apollo/server";
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginInlineTraceDisabled,
  ApolloServerPluginLandingPageDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from "@apollo/server/plugin/disabled";
import { fastifyApolloHandler } from "@as-integrations/fastify";
import type { RouteHandlerMethod } from "fastify";
import { GraphQLError, parse } from "graphql";
import type { Principal } from "../access/principal.js";
import { Budget } from "../values/budget.js";
import { hasPlaceholders, withValues } from "../values/placeholders.js";
import { type Endpoint, traceParentOf } from "./endpoint.js";
import { formatError } from "./errors.js";

/** Stands in for a refused document, which Apollo must not spend time on. */
const REFUSED = parse("{ __typename }");
/** A reader that takes nothing for this long is cut off, since its reply holds memory. */
const STALL_MS = 60_000;

/** Has Apollo execute the documents that both transports share, and answer for those that they refuse. */
function sharedDocuments({ documents, logger }: Endpoint): ApolloServerPlugin {
  return {
    async requestDidStart() {
      let refusals: readonly unknown[] | undefined;
      return {
        async didResolveSource(context) {
          const { operationName, variables } = context.request;
          const operation = documents.prepare(context.source, operationName, variables);
          let document = REFUSED;
          if (!("document" in operation)) refusals = operation;
          else if (operation.node.operation !== "subscription") document = operation.document;
          else refusals = [new GraphQLError("Subscriptions need a graphql-ws WebSocket to this URL.")];
          Object.assign(context, { document });
        },
        async responseForOperation() {
          if (!refusals) return null;
          const errors = refusals.map((error) => formatError(error, logger));
          return {
            http: { status: 400, headers: new HeaderMap() },
            body: { kind: "single", singleResult: { errors } },
          };
        },
      };
    },
  };
}

/** The handler expects its request to have been admitted. */
export async function createGraphqlHandler(endpoint: Endpoint): Promise<RouteHandlerMethod> {
  const { schema, logger } = endpoint;
  const apollo = new ApolloServer<object>({
    schema,
    introspection: true,
    documentStore: null,
    persistedQueries: false,
    includeStacktraceInErrorResponses: false,
    stopOnTerminationSignals: false,
    // A browser never adds a bearer token by itself, so a forged request cannot carry one.
    csrfPrevention: false,
    formatError: (_, error) => formatError(error, logger),
    plugins: [
      sharedDocuments(endpoint),
      ApolloServerPluginCacheControlDisabled(),
      ApolloServerPluginInlineTraceDisabled(),
      ApolloServerPluginLandingPageDisabled(),
      ApolloServerPluginSchemaReportingDisabled(),
      ApolloServerPluginUsageReportingDisabled(),
    ],
  });
  await apollo.start();
  const answer = fastifyApolloHandler(apollo, {
    async context(request, reply) {
      const body = request.body as { extensions?: { traceparent?: unknown } | null } | null | undefined;
      const traceParent = traceParentOf(request.headers.traceparent, body?.extensions?.traceparent);
      const budget = new Budget(endpoint.underWay);
      finished(reply.raw, () => budget.close());
      return endpoint.createContext(request.getDecorator<Principal>("principal"), budget, traceParent);
    },
  });
  return async function (request, reply) {
    const text = await answer.call(this, request, reply);
    reply.raw.setTimeout(STALL_MS);
    if (typeof text !== "string" || !hasPlaceholders(text)) return text;
    return Readable.from(withValues(text, endpoint.values), { objectMode: false });
  };
}
