import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { createServer } from "node:tls";
import { describe, expect, onTestFinished, test } from "vitest";
import { makeAuthority } from "../operators/network.js";
import { runOn } from "../services/support/sql-tasks.js";

const { ca, tls } = makeAuthority();

/** Signs in to a server whose certificate is for 127.0.0.1, and which hangs up on the password. */
async function signIn(host: string, extra: object) {
  let received = "";
  const server = createServer(tls, (socket) => {
    socket.on("error", () => {});
    socket.on("data", (bytes) => {
      received += bytes;
      if (received.includes("hunter2")) socket.destroy(new Error("enough"));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;
  const settings = { type: "hiveserver2", host, port, login: "etl", password: "hunter2", extra };
  const connecting = runOn(() => settings)("SELECT 1").catch((error) => error.message);
  const sent = new Promise((resolve) => server.once("secureConnection", (socket) => socket.once("close", resolve)));
  const outcome = await Promise.race([connecting, sent.then(() => (received ? "" : connecting))]);
  return received.includes("hunter2") ? "password sent" : outcome;
}

describe.each(["NONE", "NOSASL"])("Hive over TLS, with auth_mechanism %s", (auth_mechanism) => {
  test.each([
    ["127.0.0.1", {}, /self-signed|unable to verify/],
    ["localhost", { verify: ca }, /does not match/],
    ["127.0.0.1", { verify: ca }, /^password sent$/],
    ["localhost", { verify: false }, /^password sent$/],
  ])("%s with %j", async (host, extra, outcome) => {
    expect(await signIn(host, { ssl: true, auth_mechanism, ...extra })).toMatch(outcome);
  });
});
