// examples/service, installed from the packed SDK.
import { spawn } from "node:child_process";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync } from "node:fs";
import { resolve } from "node:path";
import { createClient } from "dagwire";
import { startServer } from "dagwire/server";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { packSdk, run, scratchFolder, TSC } from "./support.js";

const SECRET = "a secret that only this test knows";
const at = scratchFolder();
let server = null;
let client = null;

beforeAll(async () => {
  cpSync("examples/service", at("shop"), { recursive: true });
  await run(at("shop"), ["npm", "install", await packSdk(at("sdk"))]);
  server = await startServer({ port: 0, data: at("data"), databaseUrl: "", logLevel: "error" });
  client = createClient({ url: server.url, token: server.token });
});
afterAll(async () => {
  await client?.close();
  await server?.stop();
});

async function deploy(build) {
  const env = { DAGWIRE_URL: server.url, DAGWIRE_TOKEN: server.token, WEBHOOK_SECRET: SECRET, BUILD: build, PORT: "0" };
  const child = spawn(process.execPath, ["--import", "tsx", "main.ts"], { cwd: at("shop"), env });
  const closed = once(child, "close");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
    });
  }
  const stop = async () => {
    child.kill("SIGTERM");
    await closed;
  };
  onTestFinished(stop);
  const prints = (text) => vi.waitFor(() => expect(output).toContain(text), { timeout: 60_000 });
  await prints("Listening on");
  const [url] = /http:\S+/.exec(output);
  const call = async (method, path, body) => {
    const response = await fetch(url + path, { method, body: JSON.stringify(body) });
    const text = await response.text();
    expect(response.status, text).toBe(200);
    return text;
  };
  const pay = async (event, secret = SECRET) => {
    const body = JSON.stringify(event);
    const headers = { "x-signature": createHmac("sha256", secret).update(body).digest("hex") };
    return (await fetch(`${url}/payments`, { method: "POST", headers, body })).status;
  };
  const order = (id) => call("PUT", `/orders/${id}`, { customer: "ada", items: ["tea", "cup"], express: true });
  return { call, pay, order, prints, stop };
}

const paid = (orderId) => ({ id: `paid-${orderId}`, type: "paid", orderId, cents: 500 });
const shipped = (orderId) => `Packed tea\nPacked cup\nShipped stock-${orderId}`;

test("it needs no part of the server, and type-checks", async () => {
  for (const name of ["dagwire", "graphql", "fastify", "@prisma"])
    expect(existsSync(at(`shop/node_modules/${name}`))).toBe(false);
  await run(at("shop"), [...TSC, "--types", "node", "--typeRoots", resolve("node_modules/@types"), "main.ts"]);
});

test("a payment may come early or twice, but not unsigned, and a declined one is undone", async () => {
  const shop = await deploy("a");
  expect(await shop.pay(paid("declined"), "another secret")).toBe(401);
  expect([await shop.pay(paid("early")), await shop.pay(paid("early"))]).toEqual([200, 200]);
  expect(await shop.call("GET", `/packing/${await shop.order("early")}`)).toBe(shipped("early"));

  const declined = await shop.order("declined");
  await shop.pay({ id: "no", type: "declined", orderId: "declined", reason: "No funds." });
  expect(await shop.call("GET", `/packing/${declined}`)).toBe("confirm failed: PAYMENT_DECLINED");
  await shop.prints("Released stock-declined");
  expect(await client.messages.list({ states: ["PENDING"] }).toArray()).toEqual([]);
});

test("edits are debounced, quotes replaced, and statements scheduled", async () => {
  const shop = await deploy("a");
  const both = (path, body) => Promise.all([shop.call("PUT", path, body), shop.call("PUT", path, body)]);
  const edits = await both("/products/p-1", { title: "Tea" });
  expect(edits[0]).toBe(edits[1]);
  const quotes = await both("/carts/c-1", { items: ["tea"] });
  const ended = await Promise.all([edits[0], ...quotes].map((id) => client.runs.wait(id)));
  expect(ended.map(({ state, result }) => result ?? state).sort()).toEqual(["250 cents", "CANCELLED", "Indexed Tea"]);

  await shop.call("PUT", "/statements/ada", { timezone: "Asia/Tokyo" });
  expect(await client.schedules.get("statement", "ada")).toMatchObject({ timezone: "Asia/Tokyo" });
  await shop.call("DELETE", "/statements/ada");
  expect(await client.schedules.get("statement", "ada")).toBeNull();
});

test("orders that wait for their payment come through a rolling deploy", async () => {
  const old = await deploy("a");
  const waiting = [await old.order("overlap"), await old.order("after")];
  for (const runId of waiting) {
    for await (const _ of client.events.watch({ runId, taskId: "payment", states: ["DEFERRED"] })) break;
  }
  const next = await deploy("b");
  await next.pay(paid("overlap"));
  expect(await next.call("GET", `/packing/${waiting[0]}`)).toBe(shipped("overlap"));

  await old.stop();
  await next.pay(paid("after"));
  expect(await next.call("GET", `/packing/${waiting[1]}`)).toBe(shipped("after"));
  const [stayed, moved] = await Promise.all(waiting.map((id) => client.runs.get(id)));
  expect(moved.version.number).toBe(stayed.version.number + 1);
});
