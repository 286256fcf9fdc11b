import { startWorker } from "dagwire";
import { startServer } from "dagwire/server";
import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { actingAs, commonGrant, PERSON_ROLES, simplify } from "#src/api/access/grants.js";
import { folderWith } from "../cli/support.js";
import { connect, PATIENT, quick, serve } from "../server/support.js";
import { dialects } from "../support/databases.js";
import { browse, GROUPS, serveWithProvider } from "./provider.js";

afterEach(() => void vi.unstubAllEnvs());

async function redeem(server, address, verifier) {
  const response = await fetch(`${server.url}/auth/token`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ code: /code=([\w-]+)/.exec(address)[1], verifier }),
  });
  const { token, errors } = await response.json();
  if (!token) throw new Error(`${response.status} ${errors[0].message}`);
  return token;
}

const signIn = async (server, login) => redeem(server, (await browse(`${server.url}/auth/login`, login, /#code=/)).url);
const clientOf = async (server, login) => connect(server.url, await signIn(server, login));
const works = async (server, token) => (await server.gql("{ viewer { name } }", {}, token)).status === 200;

describe.each(dialects)("on %s", (dialect) => {
  test("each group's role holds only on that group's DAGs", async () => {
    const { server, client } = await serveWithProvider({ dialect });
    const clerk = await clientOf(server, "id-clerk");
    expect((await clerk.dags.list().toArray()).map(({ id }) => id)).toEqual(["invoice", "payroll"]);
    await clerk.runs.trigger("invoice");
    await expect(clerk.runs.trigger("payroll")).rejects.toThrow(
      'Your groups allow this only on: invoice. Within those DAGs, there is no DAG "payroll".',
    );
    await expect(clerk.runs.cancel(await client.runs.trigger("payroll"))).rejects.toMatchObject({
      code: "RUN_NOT_FOUND",
    });
    await expect(clerk.connections.list().toArray()).rejects.toMatchObject({ code: "FORBIDDEN" });
    await expect(clerk.dags.delete("invoice")).rejects.toMatchObject({ code: "FORBIDDEN" });

    const token = await signIn(server, "id-lead");
    const lead = connect(server.url, token);
    for (const id of ["invoice", "payroll"]) await lead.runs.trigger(id);
    await expect(lead.dags.delete("invoice")).rejects.toMatchObject({ code: "DAG_NOT_FOUND" });
    expect(new Set((await lead.audit.list().toArray()).map(({ dagId }) => dagId))).toEqual(new Set(["payroll"]));
    await expect(lead.tokens.create({ name: "x", role: "VIEWER", dagIds: ["invoice"] })).rejects.toMatchObject({
      code: "FORBIDDEN",
    });
    expect((await lead.tokens.create({ name: "x", role: "ADMIN" })).dagIds).toEqual(["payroll"]);
    await expect(startWorker({ url: server.url, token, dags: [quick] })).rejects.toThrow("quick");
  });

  test("the audit log follows a person through a change of name", async () => {
    const { server, client, people } = await serveWithProvider({ dialect });
    await (await clientOf(server, "id-admin")).dags.pause("invoice");
    people["id-admin"].email = "renamed@example.com";
    await (await clientOf(server, "id-admin")).variables.set("region", "eu");
    const entries = await client.audit.list({ subject: "id-admin" }).toArray();
    expect(entries.map(({ actor, action }) => `${actor} ${action}`).reverse()).toEqual([
      "admin@example.com signIn",
      "admin@example.com dagPause",
      "renamed@example.com signIn",
      "renamed@example.com variableSet",
    ]);
    expect(entries[1].detail.grants).toEqual([{ role: "ADMIN", dagIds: null }]);
  });

  test("a sign-in ends when the server no longer grants its groups what it holds", async () => {
    const { server, client, people } = await serveWithProvider({ dialect });
    people["id-guest"].groups = ["everyone"];
    const tokens = [];
    for (const login of ["id-admin", "id-clerk", "id-lead", "id-guest"]) tokens.push(await signIn(server, login));
    tokens.push((await connect(server.url, tokens[2]).tokens.create({ name: "child", role: "VIEWER" })).secret);
    const working = () => Promise.all(tokens.map((token) => works(server, token)));
    const restartWith = (groups) =>
      server.restart(async () => {
        server.settings.oidc = groups && { ...server.settings.oidc, groups };
      });

    await restartWith(GROUPS);
    // Stopping waits for the review that the start began.
    await restartWith(GROUPS);
    expect(await working()).not.toContain(false);

    // What the leads lose goes to a group that they are not in, and the viewers gain.
    await restartWith({ ...GROUPS, "cn=leads,ou=hr": "VIEWER", hr: GROUPS["cn=leads,ou=hr"], everyone: "OPERATOR" });
    await expect.poll(working, PATIENT).toEqual([true, true, false, true, false]);
    expect(await client.audit.list({ action: "signInOutdated" }).toArray()).toMatchObject([
      { detail: { name: "lead@example.com" } },
    ]);
    await restartWith({ platform: "ADMIN", everyone: "VIEWER" });
    await expect.poll(working, PATIENT).toEqual([true, false, false, true, false]);
    await restartWith(undefined);
    await expect.poll(working, PATIENT).not.toContain(true);
  });

  test("a run token learns nobody's name", async () => {
    const { server } = await serveWithProvider({ dialect });
    const admin = await clientOf(server, "id-admin");
    const run = await admin.runs.wait(await admin.runs.trigger("invoice"));
    await admin.runs.mark(run, "FAILED", { taskIds: ["nothing"] });
    const query = `{ viewer { name subject } run(id: "${run.id}") { triggeredBy taskInstances { nodes { markedBy } } } }`;
    expect(JSON.stringify((await server.gql(query)).data).match(/admin@example/g)).toHaveLength(2);
    const { data } = await server.gql(query, {}, (await admin.tokens.createForRun(run)).secret);
    expect(data).toEqual({
      viewer: { name: "run", subject: null },
      run: { triggeredBy: null, taskInstances: { nodes: [{ markedBy: null }] } },
    });
  });

  test("tokens end with the sign-in that they were made from, unless its admin says otherwise", async () => {
    const { server, client } = await serveWithProvider({ dialect });
    const token = await signIn(server, "id-admin");
    const { tokens } = connect(server.url, token);
    const child = await tokens.create({ name: "child", role: "ADMIN" });
    expect(child).toMatchObject({ subject: "id-admin", expiresAt: (await tokens.viewer()).expiresAt });
    const second = connect(server.url, child.secret).tokens;
    const grandchild = await second.create({ name: "grandchild", role: "VIEWER" });
    const watcher = await second.createForRun(await client.runs.trigger("invoice"));
    const lasting = { name: "service", role: "VIEWER", expiresAt: "2099-01-01" };
    await expect(tokens.create(lasting)).rejects.toThrow("unless you say that it outlives it");
    await expect(second.create({ ...lasting, outlivesSignIn: true })).rejects.toMatchObject({ code: "FORBIDDEN" });
    const service = await tokens.create({ ...lasting, outlivesSignIn: true });

    const all = () =>
      Promise.all(
        [token, child.secret, grandchild.secret, watcher.secret, service.secret].map((each) => works(server, each)),
      );
    const logOut = (as) =>
      fetch(`${server.url}/auth/logout`, { method: "POST", headers: { authorization: `Bearer ${as}` } });
    await logOut(service.secret);
    expect(await all()).toEqual([true, true, true, true, true]);
    await logOut(token);
    expect(await all()).toEqual([false, false, false, false, true]);
    expect(await client.tokens.list().toArray()).toMatchObject([{ name: "service", subject: null }]);
  });
});

test("grants never add up to more, or less, than each gives", () => {
  const dagIds = fc.option(fc.subarray(["a", "b", "c"], { minLength: 1 }));
  const grant = fc.record({ role: fc.constantFrom(...PERSON_ROLES), dagIds });
  const property = fc.property(fc.array(grant, { minLength: 1 }), fc.integer({ min: 1, max: 4 }), (given, rank) => {
    const [roles, grants] = [PERSON_ROLES.slice(0, rank), simplify(given)];
    const common = commonGrant(grants);
    const acting = actingAs({ role: common.role, dagIds: common.dagIds && new Set(common.dagIds), grants }, roles);
    for (const id of ["a", "b", "c", "other"]) {
      const granted = given.some(({ role, dagIds }) => roles.includes(role) && (dagIds?.includes(id) ?? true));
      expect(roles.includes(acting.role) && (acting.dagIds?.has(id) ?? true)).toBe(granted);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a code works once, and only for the browser and the program that asked for it", async () => {
  const { server } = await serveWithProvider();
  const { url: callback, visit, jar } = await browse(`${server.url}/auth/login`, "id-admin", /\/auth\/callback\?/);
  const cookie = [...jar].map((pair) => pair.join("=")).join("; ");
  expect((await fetch(callback, { redirect: "manual" })).status).toBe(400);
  const landing = (await visit(callback)).headers.get("location");
  expect(await works(server, await redeem(server, landing))).toBe(true);
  await expect(redeem(server, landing)).rejects.toThrow("401 This sign-in has been used");
  const replayed = await fetch(callback, { redirect: "manual", headers: { cookie } });
  await expect(redeem(server, replayed.headers.get("location"))).rejects.toThrow("did not confirm the sign-in");

  for (const [query, verifier] of [
    [`?port=1&challenge=${"c".repeat(43)}`],
    [`?port=1&challenge=${"c".repeat(43)}`, "wrong"],
    ["", "any"],
  ]) {
    const { url } = await browse(`${server.url}/auth/login${query}`, "id-admin", /(#|:1\/\?)code=/);
    await expect(redeem(server, url, verifier)).rejects.toThrow("401");
  }
  expect((await fetch(`${server.url}/auth/login?port=1`, { redirect: "manual" })).status).toBe(400);
});

test.each(["//example.invalid/", "/\\example.invalid", "https://example.invalid/", "@example.invalid"])(
  "a sign-in does not lead away to %s",
  async (next) => {
    const { server } = await serveWithProvider();
    const { url, visit } = await browse(
      `${server.url}/auth/login?${new URLSearchParams({ next })}`,
      "id-admin",
      /\/auth\/callback\?/,
    );
    expect(new URL((await visit(url)).headers.get("location")).origin).toBe(server.url);
  },
);

test("a missing claim, a wrong client secret and a provider that is down let nobody in", async () => {
  await expect(
    signIn((await serveWithProvider({ oidc: { groupsClaim: "realm.roles" } })).server, "id-admin"),
  ).rejects.toThrow(/403 admin@example.com is in no group .* no "realm.roles" claim/);
  await expect(
    signIn((await serveWithProvider({ oidc: { clientSecret: "wrong" } })).server, "id-admin"),
  ).rejects.toThrow("did not confirm");
  const { server, stopProvider } = await serveWithProvider();
  stopProvider();
  await expect(signIn(server, "id-admin")).rejects.toThrow("did not confirm");
});

test("behind a proxy, the provider is told the public address", async () => {
  const begin = async (options, headers) => {
    const response = await fetch(`${(await serveWithProvider(options)).server.url}/auth/login`, {
      redirect: "manual",
      headers,
    });
    expect(response.headers.get("set-cookie")).toMatch(/HttpOnly; SameSite=Lax; Secure$/);
    return new URL(response.headers.get("location")).searchParams.get("redirect_uri");
  };
  const headers = { "x-forwarded-proto": "https", "x-forwarded-host": "proxy.example.com" };
  expect(await begin({}, headers)).toBe("https://proxy.example.com/auth/callback");
  expect(await begin({ publicUrl: "https://dagwire.example.com/" }, headers)).toBe(
    "https://dagwire.example.com/auth/callback",
  );
});

test.each([
  [{ ISSUER: "http://login.example.invalid" }, "must be an https:// URL"],
  [{ CLIENT_ID: "" }, "needs DAGWIRE_OIDC_ISSUER and DAGWIRE_OIDC_CLIENT_ID"],
  [{ GROUPS: "platform=admin" }, "DAGWIRE_OIDC_GROUPS"],
  [{ GROUPS: '["ADMIN"]' }, "must be a JSON object of groups"],
  [{ GROUPS: '{"a": "WORKER"}' }, "must be one of ADMIN"],
  [{ GROUPS: '{"a": {"role": "ADMIN", "dags": ["x"]}}' }, "groups.a.0.dags"],
  [{ GROUPS: '{"a": {"role": "ADMIN", "dagIds": []}}' }, "must name at least one DAG"],
  [{ LIFETIME: "soon" }, "The lifetime of a sign-in"],
])("the settings %j stop the start", async (settings, cause) => {
  for (const [name, value] of Object.entries({ ISSUER: "http://127.0.0.1:1", CLIENT_ID: "dagwire", ...settings })) {
    vi.stubEnv(`DAGWIRE_OIDC_${name}`, value);
  }
  await expect(startServer({ port: 0, data: folderWith() })).rejects.toMatchObject({
    code: "STARTUP_FAILED",
    message: expect.stringContaining(cause),
  });
});

test("a server without a provider says so", async () => {
  const { server } = await serve();
  expect(await (await fetch(`${server.url}/auth/methods`)).json()).toEqual({ singleSignOn: false });
  expect((await fetch(`${server.url}/auth/login`)).status).toBe(404);
});
