// A browser goes from /auth/login to the provider and back to /auth/callback, which sends it on to the console or the
// command line with a code. That is exchanged once at /auth/token, so that no token ever stands in an address.
import { createHash, randomBytes } from "node:crypto";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { LRUCache } from "lru-cache";
import * as v from "valibot";
import { MINUTE } from "../../../sdk/contract/duration.js";
import { DagwireError, parseWith } from "../../../sdk/contract/index.js";
import type { Logger } from "../../scheduler/types.js";
import type { KeyRing } from "../../secrets/index.js";
import type { Person, Tokens } from "../access/tokens.js";
import type { Authenticator } from "../transport/authenticator.js";
import { type Flow, rememberFlow, takeFlow } from "./flow-cookie.js";
import type { OidcSettings } from "./provider.js";

export interface SignInOptions {
  oidc: OidcSettings | undefined;
  lifetimeMs: number;
  /** Where browsers reach this server. Default: where the request says that it went. */
  publicUrl: string | undefined;
  tokens: Tokens;
  keys: KeyRing;
  logger: Logger;
}

const LoginQuery = v.pipe(
  v.object({
    /** The console's page to come back to. */
    next: v.fallback(v.pipe(v.string(), v.startsWith("/"), v.maxLength(1_000)), "/"),
    /** Where `dagwire login` listens on the browser's machine, and the hash of its verifier. */
    port: v.optional(v.pipe(v.string(), v.digits(), v.transform(Number), v.minValue(1), v.maxValue(65_535))),
    challenge: v.optional(v.pipe(v.string(), v.regex(/^[\w-]{43}$/))),
  }),
  v.check(({ port, challenge }) => !port === !challenge, "must have both port and challenge, or neither"),
);
const TokenBody = v.object({ code: v.string(), verifier: v.optional(v.string()) });

const START_AGAIN = `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
<link rel="icon" href="/icon.svg"><title>Sign in</title>
<p>This sign-in has been used, has expired, or was begun in another browser or at another address.
<a href="/auth/login">Sign in again</a>.`;

function originOf({ headers }: FastifyRequest): string {
  const first = (header: unknown): string | undefined =>
    String(header ?? "")
      .split(",")[0]
      ?.trim() || undefined;
  const scheme = first(headers["x-forwarded-proto"]) === "https" ? "https" : "http";
  // A forged header gains nothing: the provider returns only to the addresses that are registered with it.
  return `${scheme}://${first(headers["x-forwarded-host"]) ?? headers.host}`;
}

function reasonOf(error: unknown): string {
  const { message, cause, error: code, error_description } = error as Error & Record<string, unknown>;
  return [message, code, error_description, cause instanceof Error && cause.message].filter(Boolean).join(": ");
}

export function serveSignIn(app: FastifyInstance, authenticator: Authenticator, options: SignInOptions): void {
  const { oidc, lifetimeMs, publicUrl, tokens, keys, logger } = options;
  const provider = oidc && import("./provider.js").then(({ Provider }) => new Provider(oidc));
  const codes = new LRUCache<string, { outcome: Person | DagwireError; challenge?: string }>({
    max: 10_000,
    ttl: MINUTE,
  });

  const onRequest = async (_: FastifyRequest, reply: FastifyReply): Promise<void> => {
    reply.headers({ "cache-control": "no-store", "referrer-policy": "no-referrer" });
    if (!authenticator.open)
      throw new DagwireError("UNAVAILABLE", "This server does not lead, so nobody can sign in here.");
  };
  const requireProvider = (): NonNullable<typeof provider> => {
    if (provider) return provider;
    throw new DagwireError("NOT_FOUND", "This server has no single sign-on. Use a token, or set DAGWIRE_OIDC_ISSUER.");
  };
  /** What went wrong with the provider can name its inner addresses, so that goes to the log alone. */
  const refusal = (error: unknown): DagwireError => {
    logger.warn({ reason: reasonOf(error) }, "A sign-in failed");
    if (error instanceof DagwireError) return error;
    const advice = "Try again. If it fails again, an admin can find the cause in the server's log.";
    return new DagwireError("UNAUTHENTICATED", `The identity provider did not confirm the sign-in. ${advice}`);
  };
  const handOver = (reply: FastifyReply, flow: Omit<Flow, "checks">, outcome: Person | DagwireError): FastifyReply => {
    const { origin, next, port, challenge } = flow;
    const code = randomBytes(32).toString("base64url");
    codes.set(code, { outcome, challenge });
    const page = Object.assign(new URL(origin + next), { hash: `code=${code}` });
    return reply.redirect(port ? `http://127.0.0.1:${port}/?code=${code}&state=${challenge}` : page.href);
  };

  app.get("/auth/methods", { onRequest }, async () => ({ singleSignOn: provider !== undefined }));

  app.get("/auth/login", { onRequest }, async (request, reply) => {
    const origin = parseWith(v.pipe(v.string(), v.url()), publicUrl ?? originOf(request), "The request's host");
    const flow = { ...parseWith(LoginQuery, request.query, "The query"), origin };
    const begun = await (await requireProvider()).begin(`${origin}/auth/callback`).catch(refusal);
    if (begun instanceof DagwireError) return handOver(reply, flow, begun);
    rememberFlow(reply, keys, { ...flow, checks: begun.checks });
    return reply.redirect(begun.url.href);
  });

  app.get("/auth/callback", { onRequest }, async (request, reply) => {
    const { search, searchParams } = new URL(request.url, "http://any");
    const flow = takeFlow(request, reply, keys, searchParams.get("state") ?? "");
    if (!flow) return reply.code(400).type("text/html; charset=utf-8").send(START_AGAIN);
    return handOver(reply, flow, await (await requireProvider()).finish(search, flow.checks).catch(refusal));
  });

  app.post("/auth/token", { onRequest, bodyLimit: 1_024 }, async (request) => {
    const { code, verifier } = parseWith(TokenBody, request.body, "The request");
    const waiting = codes.get(code);
    codes.delete(code);
    const challenge = verifier && createHash("sha256").update(verifier).digest("base64url");
    if (!waiting || waiting.challenge !== challenge) {
      throw new DagwireError("UNAUTHENTICATED", "This sign-in has been used or has expired. Sign in again.");
    }
    if (waiting.outcome instanceof DagwireError) throw waiting.outcome;
    return { token: (await tokens.signIn(waiting.outcome, lifetimeMs)).secret };
  });

  app.post("/auth/logout", { onRequest, bodyLimit: 1_024 }, async (request, reply) => {
    await tokens.signOut(await authenticator.admit(request.headers.authorization, request.ip));
    return reply.code(204).send();
  });
}
