import { execFile } from "node:child_process";
import type { ServerResponse } from "node:http";
import type { TLSSocket } from "node:tls";
import { promisify } from "node:util";
import { createClient, dag } from "dagwire";
import { quboleHook } from "dagwire/hooks";
import { http, qubole, slack } from "dagwire/operators";
import { runDag } from "dagwire/testing";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import type { JsonObject } from "#sdk/contract/index.js";
import { startTestServer } from "../../support/server.js";
import { get, isolateFromEnvironment, makeAuthority, startProxy } from "../network.js";
import { folderWith, runOperator, serve } from "../support.js";

isolateFromEnvironment();
const { ca, client, tls } = makeAuthority();
const servePlain = () => serve((response) => response.end("plain"));
const serveSecure = () => serve((response) => response.end("secure"), tls);
const tunnelTo = (url: string) => `CONNECT ${new URL(url).host}`;

describe("a connection's proxies", () => {
  test("forward HTTP and tunnel HTTPS, each through the proxy of its scheme", async () => {
    const [first, second, secure] = [await startProxy(), await startProxy(), await serveSecure()];
    const plain = await serve((response) => response.writeHead(303, { location: secure.url }).end());
    const extra = { proxies: { http: first.url, https: second.url }, verify: ca };
    const task = await get(plain.url, extra, { method: "POST", endpoint: "a?b=1", form: { c: "é" } });
    expect([task.value, first.seen, second.seen]).toEqual([
      "secure",
      [`POST ${plain.url}/a?b=1`],
      [tunnelTo(secure.url)],
    ]);
    expect(plain.requests).toMatchObject([{ body: "c=%C3%A9", headers: { host: new URL(plain.url).host } }]);
  });

  test("carry a large reply whole", async () => {
    const proxy = await startProxy();
    const { url } = await serve((response) => response.end("x".repeat(5_000_000)));
    const task = await get(url, { proxy: proxy.url }, { responseFilter: ({ text }) => text.length });
    expect([task.value, proxy.seen.length]).toEqual([5_000_000, 1]);
  });

  test.each(["http", "https"])("get the credentials in their URL for %s, and the server does not", async (scheme) => {
    const proxy = await startProxy({ credentials: "me@corp:p@ss/word" });
    const target = await (scheme === "http" ? servePlain() : serveSecure());
    const as = (user: string) => get(target.url, { proxy: `http://${user}@${proxy.host}`, verify: ca });
    expect((await as("me%40corp:p%40ss%2Fword")).state).toBe("SUCCESS");
    expect(target.requests[0]?.headers).not.toHaveProperty("proxy-authorization");
    const refused = await as("me:wrong-word");
    expect(refused.error?.message).toMatch(new RegExp(`407.*through the proxy ${proxy.host}`));
    expect([JSON.stringify(refused), target.requests.length]).toEqual([expect.not.stringContaining("wrong-word"), 1]);
  });

  test("may speak TLS, are then verified, and never get the client certificate", async () => {
    const proxy = await startProxy({ tls: { ...tls, requestCert: true, rejectUnauthorized: false } });
    const shown: unknown[] = [];
    proxy.server.on("secureConnection", (socket: TLSSocket) => shown.push(socket.getPeerCertificate().subject));
    const secure = await serve((response) => response.end("secure"), { ...tls, requestCert: true });
    const plain = await servePlain();
    const extra = { proxy: proxy.url, verify: ca, cert: [client.cert, client.key] };
    expect([(await get(secure.url, extra)).value, (await get(plain.url, extra)).value]).toEqual(["secure", "plain"]);
    expect(shown).toEqual([undefined, undefined]);
    expect((await get(plain.url, { proxy: proxy.url })).error?.message).toMatch(/certificate.*through the proxy/);
    expect(proxy.seen).toHaveLength(2);
  });

  test("fail the request when they are down, instead of letting it go direct", async () => {
    const [proxy, target] = [await startProxy(), await servePlain()];
    proxy.server.on("connection", (socket) => socket.destroy());
    expect((await get(target.url, { proxy: proxy.url })).error?.message).toContain(`through the proxy ${proxy.host}`);
    expect(target.requests).toEqual([]);
  });

  test.each([
    ["socks5://me:pass-word@127.0.0.1:1", "The proxy in the connection http_default has the scheme socks5"],
    ["http://me:pass-word#1@127.0.0.1:1", "Percent-encode"],
    ["127.0.0.1:1/pass-word@127.0.0.1:1", "Percent-encode"],
    [["me:pass-word@127.0.0.1:1"], "must be a proxy's URL"],
  ])("refuse %j without quoting it", async (proxy, message) => {
    const { url, requests } = await servePlain();
    const task = await get(url, { proxy });
    expect([task.error?.message, requests]).toEqual([expect.stringContaining(message), []]);
    expect(JSON.stringify(task)).not.toContain("pass-word");
  });

  test("share one tunnel among pages, and lose it when the attempt ends", async () => {
    const proxy = await startProxy();
    const { url } = await serve((response, _, n) => response.setHeader("keep-alive", "timeout=600").end(`${n}`), tls);
    const paginate = async ({ text }: { text: string }) => {
      await new Promise(setImmediate);
      return text === "3" ? undefined : {};
    };
    expect((await get(url, { proxy: proxy.url, verify: ca }, { paginate })).value).toEqual(["1", "2", "3"]);
    expect(proxy.seen).toEqual([tunnelTo(url)]);
    await expect.poll(() => proxy.sockets.size).toBe(0);
  });

  test("that never answer are left at the timeout", async () => {
    const [proxy, { url }] = [await startProxy(), await serveSecure()];
    proxy.server.removeAllListeners("connect").on("connect", (_, socket) => socket.resume().on("end", socket.destroy));
    expect((await get(url, { proxy: proxy.url, timeout: 1 })).error?.message).toContain("timeout of 1 s");
    await expect.poll(() => proxy.sockets.size).toBe(0);
  });
});

// "A" and "B" stand for two proxies.
test.each<[extra: JsonObject, variables: Record<string, string>, way: string]>([
  [{ proxies: { https: "A" } }, {}, "direct"],
  [{ proxies: { all: "A" } }, {}, "A"],
  [{ proxies: { all: "A", http: "B" } }, {}, "B"],
  [{ proxies: { all: "A", "all://127.0.0.1": "B" } }, {}, "B"],
  [{ proxies: { http: "A", "http://127.0.0.1": "B" } }, {}, "B"],
  [{ proxies: { http: "A" }, proxy: { http: "B" } }, {}, "A"],
  [{}, { HTTP_PROXY: "A" }, "A"],
  [{}, { HTTPS_PROXY: "A" }, "direct"],
  [{}, { ALL_PROXY: "A" }, "A"],
  [{}, { HTTP_PROXY: "A", http_proxy: "B" }, "B"],
  [{}, { HTTP_PROXY: "A", http_proxy: "" }, "direct"],
  [{}, { HTTP_PROXY: "A", NO_PROXY: "*" }, "direct"],
  [{}, { HTTP_PROXY: "A", NO_PROXY: "localhost, 127.0.0.1" }, "direct"],
  [{}, { HTTP_PROXY: "A", no_proxy: "127.0.0.0/8" }, "direct"],
  [{}, { HTTP_PROXY: "A", NO_PROXY: "27.0.0.1,10.0.0.0/8,127.0.0.1:1,127.0.0.0/99," }, "A"],
  [{ trust_env: false }, { HTTP_PROXY: "A" }, "direct"],
  [{ trust_env: "False", proxies: { http: "B" } }, { HTTP_PROXY: "A" }, "B"],
  [{ proxies: { http: "B" } }, { HTTP_PROXY: "A", NO_PROXY: "*" }, "B"],
  [{ proxies: { all: "B" } }, { HTTP_PROXY: "A" }, "A"],
  [{ proxies: { http: "" } }, { HTTP_PROXY: "A", ALL_PROXY: "B" }, "direct"],
  [{ proxies: { http: null } }, { HTTP_PROXY: "A", ALL_PROXY: "B" }, "B"],
  [{ proxies: { no_proxy: "127.0.0.1" } }, { HTTP_PROXY: "A" }, "direct"],
])("the extras %j and the variables %j go %s", async (extra, variables, way) => {
  const proxies = { A: await startProxy(), B: await startProxy() };
  const filled = (given: object) =>
    JSON.parse(JSON.stringify(given).replace(/"(A|B)"/g, (_, name: "A" | "B") => `"${proxies[name].url}"`));
  for (const [name, value] of Object.entries<string>(filled(variables))) vi.stubEnv(name, value);
  expect((await get((await servePlain()).url, filled(extra))).value).toBe("plain");
  expect(Object.entries(proxies).find(([, { seen }]) => seen.length > 0)?.[0] ?? "direct").toBe(way);
});

describe("the environment's proxies", () => {
  test("are chosen anew at each redirect, and their credentials stay with them", async () => {
    const [proxy, last] = [await startProxy({ credentials: "me:pass-word" }), await servePlain()];
    const first = await serve((response) => response.writeHead(302, { location: last.url }).end());
    vi.stubEnv("HTTP_PROXY", `me:pass-word@${proxy.host}`);
    for (const exempt of [first, last]) {
      vi.stubEnv("NO_PROXY", new URL(exempt.url).host);
      expect((await runOperator(http({ method: "GET", endpoint: first.url }))).value).toBe("plain");
    }
    expect(proxy.seen).toEqual([`GET ${last.url}/`, `GET ${first.url}/`]);
    expect(last.requests.map(({ headers }) => headers["proxy-authorization"])).toEqual([undefined, undefined]);
  });

  test("have their password masked in logs and errors", async () => {
    const proxy = await serve((response, { headers }) =>
      response.writeHead(502).end(`pass/word pass%2Fword ${headers["proxy-authorization"]}`),
    );
    vi.stubEnv("HTTP_PROXY", proxy.url.replace("//", "//me:pass%2Fword@"));
    const { url } = await servePlain();
    expect((await get(url)).error?.message).toContain("HTTP 502: *** *** Basic ***");
    expect((await get(url, { check_response: false }, { logResponse: true })).log).toContain("*** *** Basic ***");
  });

  test("serve Qubole, which does not wait on one that cannot work", async () => {
    const proxy = await startProxy();
    const { url } = await serve((response) => response.end('{"id": 7, "status": "done"}'), tls);
    const connections = { qubole_default: { type: "qubole", host: url, password: "t0ken" } };
    vi.stubEnv("REQUESTS_CA_BUNDLE", ca);
    vi.stubEnv("HTTPS_PROXY", proxy.url);
    expect((await runOperator(qubole("SELECT 1"), { connections })).value).toEqual({ id: 7 });
    expect(proxy.seen).toContain(tunnelTo(url));

    vi.stubEnv("HTTPS_PROXY", `socks5://${proxy.host}`);
    const reading = dag("reading", {}, (d) => {
      d.task("it", { run: async (_, context) => (await quboleHook(context)).status(7) });
    });
    const { tasks } = await runDag(reading, { connections });
    expect(tasks.it?.error?.message).toContain("The proxy in the variable HTTPS_PROXY has the scheme socks5");
  });

  test("still carry the kill of a Qubole command when its task is stopped", async () => {
    const proxy = await startProxy();
    const { url } = await serve((response) => response.end('{"id": 7, "status": "running"}'));
    vi.stubEnv("HTTP_PROXY", proxy.url);
    const connections = { qubole_default: { type: "qubole", host: url, password: "t0ken" } };
    await runOperator(qubole("SELECT 1"), { connections }, { executionTimeout: "2s" });
    expect(proxy.seen).toContain(`PUT ${url}/api/v1.2/commands/7`);
  });
});

test("a Qubole submission that outlasts its attempt can still be killed through the proxy", async () => {
  const proxy = await startProxy();
  const held: ServerResponse[] = [];
  const { url } = await serve((response, { method }) => (method === "POST" ? held.push(response) : response.end()));
  vi.stubEnv("HTTP_PROXY", proxy.url);
  let killed: Promise<void> | undefined;
  const hasty = dag("hasty", {}, (d) => {
    d.task("it", {
      async run(_, context) {
        const hook = await quboleHook(context);
        killed = hook.submit({}).then(({ id }) => hook.kill(id));
        await expect.poll(() => held.length, { timeout: 10_000 }).toBe(1);
      },
    });
  });
  await runDag(hasty, { connections: { qubole_default: { type: "qubole", host: url, password: "t0ken" } } });
  held[0]?.end('{"id": 7, "status": "waiting"}');
  await killed;
  expect(proxy.seen).toEqual([`POST ${url}/api/v1.2/commands`, `PUT ${url}/api/v1.2/commands/7`]);
  await expect.poll(() => proxy.sockets.size).toBe(0);
});

test("Slack takes its connection's proxy before the environment's", async () => {
  const [own, inherited, { url }] = [await startProxy(), await startProxy(), await servePlain()];
  vi.stubEnv("HTTP_PROXY", inherited.url);
  const extras: JsonObject[] = [{ proxy: own.url }, { extra__slackwebhook__proxy: own.url }, { proxy: "" }];
  for (const [index, extra] of extras.entries()) {
    const connections = { slack_default: { type: "slackwebhook", password: `${url}/${index}`, extra } };
    expect((await runOperator(slack({ text: "hello" }), { connections })).state).toBe("SUCCESS");
  }
  expect([own.seen, inherited.seen]).toEqual([[`POST ${url}/0`, `POST ${url}/1`], [`POST ${url}/2`]]);
});

test("a connection is tested through its proxy", async () => {
  const [proxy, { url }] = [await startProxy({ credentials: "me:pass-word" }), await serveSecure()];
  const { folder } = folderWith();
  const server = await startTestServer({ dags: folder });
  onTestFinished(() => server.stop());
  const api = createClient({ url: server.url, token: server.token });
  onTestFinished(() => api.close());
  const testWith = async (user: string) => {
    await api.connections.set("api", {
      type: "http",
      host: url,
      extra: { proxy: `${user}@${proxy.host}`, verify: ca },
    });
    return api.connections.test("api");
  };
  expect(await testWith("me:pass-word")).toMatchObject({ ok: true });
  expect(await testWith("me:other")).toEqual({ ok: false, message: expect.stringContaining("407") });
});

test("undici is loaded only by a request that needs it", async () => {
  const [proxy, { url }] = [await startProxy(), await servePlain()];
  const script = `
    import { createRequire } from "node:module";
    import { dag } from "dagwire";
    import { http } from "dagwire/operators";
    import { runDag } from "dagwire/testing";
    const { result } = await runDag(dag("one", {}, (d) => d.task("it", { run: http({ endpoint: "${url}" }) })));
    console.log(result + " " + Object.keys(createRequire(import.meta.url).cache).some((file) => file.includes("/undici/")));`;
  const run = async () => (await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script])).stdout;
  vi.stubEnv("HTTPS_PROXY", proxy.url);
  expect(await run()).toBe("plain false\n");
  vi.stubEnv("HTTP_PROXY", proxy.url);
  expect(await run()).toBe("plain true\n");
});
