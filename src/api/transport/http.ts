import Fastify, { type FastifyError, type FastifyInstance, type RouteHandlerMethod } from "fastify";
import { checkExactNumbers } from "../../../sdk/contract/exact-json.js";
import { DagwireError, type ErrorCode } from "../../../sdk/contract/index.js";
import type { Authenticator } from "./authenticator.js";
import { type Endpoint, GRAPHQL_PATH } from "./endpoint.js";
import { maskError } from "./errors.js";
import { REQUEST_LIMITS } from "./limits.js";
import { servePages } from "./pages.js";

export interface HttpOptions {
  /** The origins whose pages may call the API. */
  cors: string[];
  isReady(): boolean;
  routes?(app: FastifyInstance, authenticator: Authenticator): void;
  metrics(): Promise<{ contentType: string; text: string }>;
}

const STATUSES: Partial<Record<ErrorCode, number>> = {
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  RATE_LIMITED: 429,
  UNAVAILABLE: 503,
};

/** Puts Fastify's objections to a request into our words. */
function explain(error: FastifyError): unknown {
  const status = error.statusCode ?? 500;
  if (status === 413) {
    return new DagwireError("LIMIT_EXCEEDED", `The request is larger than ${REQUEST_LIMITS.bodyBytes} bytes.`);
  }
  return status < 500 ? new DagwireError("INVALID_INPUT", error.message) : error;
}

/** Fastify's own status, such as 415, says more than ours for bad input. */
function statusOf(code: ErrorCode, { statusCode }: FastifyError): number {
  return STATUSES[code] ?? statusCode ?? (code === "INVALID_INPUT" ? 400 : 500);
}

function noRouteSchemas(): never {
  throw new Error("No route has a JSON schema: GraphQL checks the requests.");
}

export async function createHttpApp(endpoint: Endpoint, options: HttpOptions): Promise<FastifyInstance> {
  const { authenticator, logger } = endpoint;
  const app = Fastify({
    bodyLimit: REQUEST_LIMITS.bodyBytes,
    requestTimeout: 300_000,
    return503OnClosing: false,
    // Fastify's own schema compilers take long to load.
    schemaController: { compilersFactory: { buildValidator: noRouteSchemas, buildSerializer: noRouteSchemas } },
  });
  // Params may have any keys, as over a socket. Nothing here merges them into another object.
  const parseJson = app.getDefaultJsonParser("ignore", "ignore");
  app.addContentTypeParser<string>("application/json", { parseAs: "string" }, (request, body, done) => {
    try {
      checkExactNumbers(body, "The request");
    } catch (error) {
      return done(error as Error);
    }
    parseJson(request, body, done);
  });
  app.decorateRequest("principal", null);
  app.setErrorHandler((error: FastifyError, _, reply) => {
    const { code, message } = maskError(explain(error), logger);
    if (code === "UNAUTHENTICATED") reply.header("www-authenticate", "Bearer");
    if (code === "RATE_LIMITED") reply.header("retry-after", 60);
    reply.code(statusOf(code, error)).send({ errors: [{ message, extensions: { code } }] });
  });
  if (options.cors.length > 0) {
    const origin = options.cors.includes("*") ? "*" : options.cors;
    await app.register(import("@fastify/cors"), { origin, methods: ["GET", "POST"], maxAge: 600 });
  }

  app.get("/healthz", async () => "ok\n");
  app.get("/readyz", async (_, reply) =>
    authenticator.open && options.isReady() ? "ready\n" : reply.code(503).send("not ready\n"),
  );
  app.get("/metrics", async (request, reply) => {
    const { dagIds, runId } = await authenticator.identify(request.headers.authorization, request.ip);
    if (dagIds !== null || runId !== null) {
      throw new DagwireError("FORBIDDEN", "Metrics cover all DAGs, so they need a token that is not limited to some.");
    }
    const { contentType, text } = await options.metrics();
    return reply.type(contentType).send(text);
  });

  // Workers and the SDK use sockets, so Apollo Server is loaded when it is first needed.
  let graphql: Promise<RouteHandlerMethod> | undefined;
  app.route({
    method: ["GET", "POST"],
    url: GRAPHQL_PATH,
    // Before the body is read, so that a stranger cannot make the server hold one.
    async onRequest(request, reply) {
      reply.header("cache-control", "no-store");
      request.setDecorator("principal", await authenticator.admit(request.headers.authorization, request.ip));
    },
    async handler(request, reply) {
      checkExactNumbers(String((request.query as { variables?: unknown }).variables ?? ""), "The request");
      graphql ??= import("./graphql-http.js").then((module) => module.createGraphqlHandler(endpoint));
      return (await graphql).call(app, request, reply);
    },
  });
  options.routes?.(app, authenticator);
  await servePages(app);
  return app;
}
