// A sign-in that is under way rests in its browser, sealed. So only that browser can finish it, and at any server.
import type { FastifyReply, FastifyRequest } from "fastify";
import type { KeyRing } from "../../secrets/index.js";
import type { Checks } from "./provider.js";

const LIFETIME_SECONDS = 600;

export interface Flow {
  checks: Checks;
  origin: string;
  next: string;
  port?: number;
  challenge?: string;
}

/** Each flow has a cookie of its own, so that several tabs can sign in at once. */
const nameOf = (state: string): string => `dagwire_sign_in_${state}`;

function setCookie(reply: FastifyReply, { checks, origin }: Flow, value: string, maxAge: number): void {
  const attributes = `Max-Age=${maxAge}; Path=/auth; HttpOnly; SameSite=Lax${origin.startsWith("https:") ? "; Secure" : ""}`;
  reply.header("set-cookie", `${nameOf(checks.state)}=${value}; ${attributes}`);
}

export function rememberFlow(reply: FastifyReply, keys: KeyRing, flow: Flow): void {
  const sealed = keys.seal({ ...flow, expiresAt: Date.now() + LIFETIME_SECONDS * 1_000 }, nameOf(flow.checks.state));
  setCookie(reply, flow, sealed, LIFETIME_SECONDS);
}

/** Undefined unless this browser began a sign-in with that state, not long ago. */
export function takeFlow(request: FastifyRequest, reply: FastifyReply, keys: KeyRing, state: string): Flow | undefined {
  const name = nameOf(state);
  const cookie = request.headers.cookie?.split(/; */).find((candidate) => candidate.startsWith(`${name}=`));
  const flow = keys.tryOpen<Flow & { expiresAt: number }>(cookie?.slice(name.length + 1) ?? "", name);
  if (!flow || flow.expiresAt < Date.now()) return undefined;
  setCookie(reply, flow, "", 0);
  return flow;
}
