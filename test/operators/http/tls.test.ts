import { readFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import type { TLSSocket } from "node:tls";
import { slack } from "dagwire/operators";
import { describe, expect, test, vi } from "vitest";
import type { JsonObject } from "#sdk/contract/index.js";
import { get, isolateFromEnvironment, makeAuthority, openSockets, startProxy } from "../network.js";
import { folderWith, runOperator, serve } from "../support.js";

isolateFromEnvironment();
const { ca, client, server, tls } = makeAuthority();
const stranger = makeAuthority();
const cert = [client.cert, client.key];
const UNTRUSTED = /failed: (self-signed certificate|unable to verify)/;

const read = (path: string) => readFileSync(path, "utf8");
const clientName = ({ socket }: ServerResponse) => (socket as TLSSocket).getPeerCertificate().subject?.CN ?? "nobody";
const serveSecure = () => serve((response) => response.end("secure"), tls);

describe("verify", () => {
  test("is on by default, and takes false or the authorities to trust", async () => {
    const { url } = await serveSecure();
    const { folder } = folderWith({ "0a1b2c3d.0": read(ca), "both.pem": read(stranger.ca) + read(ca) });
    const trusting: JsonObject[] = [
      { verify: false },
      { verify_ssl: "False" },
      { verify: join(folder, "both.pem") },
      { verify_ssl: folder },
    ];
    for (const extra of trusting) expect((await get(url, extra)).value).toBe("secure");
    const wary: JsonObject[] = [{}, { verify: "True" }, { verify: true, verify_ssl: false }, { verify: stranger.ca }];
    for (const extra of wary) expect((await get(url, extra)).error?.message).toMatch(UNTRUSTED);
  });

  test("checks the host's name too, direct or in a tunnel", async () => {
    const misnamed = { cert: read(client.cert), key: read(client.key) };
    const { url } = await serve((response) => response.end(), misnamed);
    for (const proxy of [null, (await startProxy()).url])
      expect((await get(url, { verify: ca, proxy })).error?.message).toContain("does not match certificate");
  });

  test.each(["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"])("falls back on %s, unless trust_env is false", async (name) => {
    const { url } = await serveSecure();
    vi.stubEnv(name, ca);
    expect((await get(url, { verify: true })).value).toBe("secure");
    expect((await get(url, { trust_env: false })).error?.message).toMatch(UNTRUSTED);
    expect((await get(url, { verify: stranger.ca })).error?.message).toMatch(UNTRUSTED);
    const connections = { slack_default: { type: "slackwebhook", password: url } };
    expect((await runOperator(slack({ text: "hello" }), { connections })).error?.message).toContain("certificate");
  });

  test("false holds for the connection's origin and no other", async () => {
    const other = await serveSecure();
    const home = await serve((response, { url }) => {
      const location = { "/here": "/", "/away": other.url }[url];
      (location ? response.writeHead(302, { location }) : response).end("home");
    }, tls);
    const extra = { verify: false };
    expect((await get(home.url, extra, { endpoint: "here" })).value).toBe("home");
    for (const options of [
      { endpoint: "away" },
      { endpoint: other.url },
      { paginate: () => ({ endpoint: other.url }) },
    ])
      expect((await get(home.url, extra, options)).error?.message).toMatch(UNTRUSTED);
    expect(other.requests).toEqual([]);
  });
});

describe("cert", () => {
  test("is a pair of paths or one file, for a server that demands it", async () => {
    const demanding = await serve((response) => response.end(clientName(response)), { ...tls, requestCert: true });
    const sockets = openSockets(demanding.server);
    const { folder } = folderWith({ "both.pem": read(client.key) + read(client.cert) });
    expect((await get(demanding.url, { verify: ca, cert })).value).toBe("client");
    expect((await get(demanding.url, { verify: false, cert: join(folder, "both.pem") })).value).toBe("client");
    expect((await get(demanding.url, { verify: ca })).state).toBe("FAILED");
    expect(demanding.requests).toHaveLength(2);
    await expect.poll(() => sockets.size).toBe(0);
  });

  test("is not shown to another origin after a redirect or a paging link", async () => {
    const asking = { ...tls, requestCert: true, rejectUnauthorized: false };
    const other = await serve((response) => response.end(clientName(response)), asking);
    const home = await serve(
      (response, { url }) =>
        response.writeHead(url === "/" ? 200 : 302, { location: other.url }).end(clientName(response)),
      asking,
    );
    const paginate = ({ text }: { text: string }) => (text === "client" ? { endpoint: other.url } : undefined);
    for (const proxy of [null, (await startProxy()).url]) {
      expect((await get(home.url, { verify: ca, cert, proxy }, { endpoint: "away" })).value).toBe("nobody");
      expect((await get(home.url, { verify: ca, cert, proxy }, { paginate })).value).toEqual(["client", "nobody"]);
    }
  });
});

test("a file that cannot be used is named, with the reason", async () => {
  const { url, requests } = await serveSecure();
  const { folder } = folderWith({ "empty.pem": "" });
  const [missing, empty] = [join(folder, "missing.pem"), join(folder, "empty.pem")];
  const named = ", named in the connection http_default,";
  const cases: [JsonObject, string][] = [
    [{ verify: missing }, `The CA bundle ${missing}${named} cannot be read: ENOENT`],
    [{ verify: empty }, `The CA bundle ${empty}${named} holds no certificate`],
    [{ verify: folder }, `The CA bundle ${folder}${named} holds no certificate`],
    [{ cert: missing }, `The client certificate ${missing}${named} cannot be read: ENOENT`],
    [{ cert: [client.cert, folder] }, `The client key ${folder}${named} cannot be read: EISDIR`],
    [{ cert: client.cert }, `The client key ${client.cert}${named} holds no private key`],
    [{ cert: [client.cert, server.key] }, "key values mismatch"],
    [{ cert: [client.cert] }, "must be a path, or a certificate's and a key's"],
  ];
  for (const [extra, message] of cases) expect((await get(url, extra)).error?.message).toContain(message);
  vi.stubEnv("REQUESTS_CA_BUNDLE", missing);
  expect((await get(url)).error?.message).toContain("named in the variable REQUESTS_CA_BUNDLE, cannot be read");
  expect(requests).toEqual([]);
});
