import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { dag } from "dagwire";
import Provider from "oidc-provider";
import { onTestFinished, vi } from "vitest";
import { serve } from "../server/support.js";

export const CLIENT = { clientId: "dagwire", clientSecret: "the-client's secret" };
export const GROUPS = {
  platform: "ADMIN",
  everyone: "viewer",
  billing: { role: "OPERATOR", dagIds: ["invoice"] },
  "cn=leads,ou=hr": { role: "ADMIN", dagIds: ["payroll"] },
};
const DAGS = ["invoice", "payroll"].map((id) => dag(id, {}, (d) => void d.task("nothing")));
const FORM = `<!doctype html><link rel="icon" href="data:,"><form method="post"><label>Login <input name="login"></label></form>`;

/** A real provider on loopback, whose sign-in page asks only for a login, and a server that uses it. */
export async function serveWithProvider({ oidc = {}, ...options } = {}) {
  const people = {
    "id-admin": { email: "admin@example.com", groups: ["platform", "everyone"] },
    "id-clerk": { email: "clerk@example.com", groups: ["everyone", "billing"] },
    "id-lead": { email: "lead@example.com", groups: ["cn=leads,ou=hr", "billing"] },
    "id-guest": { email: "guest@example.com", groups: ["visitors", "constructor"] },
  };
  const http = createServer();
  await once(http.listen(0, "127.0.0.1"), "listening");
  const stopProvider = () => void http.close().closeAllConnections();
  onTestFinished(stopProvider);
  const issuer = `http://127.0.0.1:${http.address().port}`;
  const settings = { issuer, ...CLIENT, groups: GROUPS, ...oidc };
  const { server, client } = await serve({ dags: DAGS, oidc: settings, ...options });

  // It warns of its in-memory storage and its test keys.
  const warnings = vi.spyOn(console, "warn").mockReturnValue();
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: CLIENT.clientId,
        client_secret: CLIENT.clientSecret,
        redirect_uris: [`${server.url}/auth/callback`],
      },
    ],
    claims: { email: ["email"], groups: ["groups"], profile: ["name"] },
    cookies: { keys: ["for tests"] },
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
  });
  warnings.mockRestore();
  const serveProvider = provider.callback();
  http.on("request", async (request, response) => {
    if (!request.url.startsWith("/interaction/")) return serveProvider(request, response);
    if (request.method === "GET") return response.setHeader("content-type", "text/html").end(FORM);
    const accountId = new URLSearchParams(await text(request)).get("login");
    const grant = new provider.Grant({ accountId, clientId: CLIENT.clientId });
    grant.addOIDCScope((await provider.interactionDetails(request, response)).params.scope);
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  });
  return { server, client, issuer, people, stopProvider };
}

/** Follows redirects with cookies and fills in the provider's form, up to the first address that `until` matches. */
export async function browse(start, login, until) {
  const jar = new Map();
  const visit = async (url, init) => {
    const cookie = [...jar].map((pair) => pair.join("=")).join("; ");
    const response = await fetch(url, { redirect: "manual", headers: { cookie }, ...init });
    for (const line of response.headers.getSetCookie()) jar.set(...line.split(";")[0].split(/=(.*)/, 2));
    return response;
  };
  let url = start;
  while (!until.test(url)) {
    const response = await visit(
      url,
      url.includes("/interaction/") && { method: "POST", body: new URLSearchParams({ login }) },
    );
    if (!response.headers.has("location"))
      throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
    url = new URL(response.headers.get("location"), url).href;
  }
  return { url, visit, jar };
}
