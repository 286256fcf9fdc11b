import type { TLSSocket } from "node:tls";
import { expect, test, vi } from "vitest";
import { isolateFromEnvironment, makeAuthority, startProxy } from "../operators/network.js";
import { serve } from "../operators/support.js";
import { runOn } from "../services/support/sql-tasks.js";

isolateFromEnvironment();
const { ca, client, tls } = makeAuthority();
const JSON_TYPE = { "content-type": "application/json" };
const select = (type: string, host: string, extra = {}) =>
  runOn(() => ({ type, host, login: "etl", extra }))("SELECT 1");

test.each(["trino", "presto"])("%s takes verify and a client certificate", async (type) => {
  const { url } = await serve(
    (response) => {
      const name = (response.socket as TLSSocket).getPeerCertificate().subject?.CN ?? "nobody";
      response
        .writeHead(200, JSON_TYPE)
        .end(JSON.stringify({ columns: [{ name: "who", type: "varchar" }], data: [[name]] }));
    },
    { ...tls, requestCert: true, rejectUnauthorized: false },
  );
  await expect(select(type, url)).rejects.toThrow(/self-signed|unable to verify/);
  for (const verify of [ca, "False"]) expect(await select(type, url, { verify })).toEqual([{ who: "nobody" }]);
  const certs = { verify: ca, auth: "certs", certs__client_cert_path: client.cert, certs__client_key_path: client.key };
  expect(await select(type, new URL(url).host, certs)).toEqual([{ who: "client" }]);
  await expect(select(type, url, { auth: "certs" })).rejects.toThrow("needs certs__client_cert_path");
});

test("a statement, its pages, its cancellation and the last rollback go through the proxy", async () => {
  const proxy = await startProxy();
  const { url, requests } = await serve((response, { method, body }) => {
    if (method !== "POST") return response.writeHead(method === "GET" ? 500 : 204).end();
    const page = body === "ROLLBACK" ? {} : { nextUri: `${url}/1` };
    return response.writeHead(200, { ...JSON_TYPE, "x-trino-started-transaction-id": "7" }).end(JSON.stringify(page));
  });
  vi.stubEnv("HTTP_PROXY", proxy.url);
  await expect(select("trino", url)).rejects.toThrow("HTTP 500");
  await expect.poll(() => requests.at(-1)?.body).toBe("ROLLBACK");
  expect(proxy.seen).toEqual([
    `POST ${url}/v1/statement`,
    `GET ${url}/1`,
    `DELETE ${url}/1`,
    `POST ${url}/v1/statement`,
  ]);
});
