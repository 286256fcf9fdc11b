import { execFile } from "node:child_process";
import { getEventListeners, once } from "node:events";
import { createServer } from "node:net";
import { promisify } from "node:util";
import { runInNewContext } from "node:vm";
import { startWorker } from "dagwire";
import { createClient } from "dagwire/client";
import { startServer } from "dagwire/server";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { folderWith } from "../cli/support.js";
import { createDatabase, dialects } from "../support/databases.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { dags, empty } from "./dags.js";
import { clientFor, collect, eventually, proxyTo, unusedUrl, waitingRun } from "./support.js";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ dags });
});
afterAll(() => server.stop());

async function connectedThroughProxy(options) {
  const proxy = await proxyTo(server);
  const client = clientFor(proxy, options);
  await client.tokens.viewer();
  return { proxy, client, direct: clientFor(server) };
}

describe("finding a server", () => {
  test("calls, waits and streams all fail when there is none", async () => {
    const url = await unusedUrl();
    const client = clientFor({ url }, { connectTimeoutMs: 100 });
    const outcomes = await Promise.allSettled([
      client.dags.get("a"),
      client.runs.wait("a"),
      collect(client.events.watch()),
    ]);
    const message = expect.stringMatching(new RegExp(`not available at ${url}.*ECONNREFUSED`));
    expect(outcomes).toMatchObject(Array(3).fill({ reason: { code: "UNAVAILABLE", message } }));
  });

  test("tries every URL before it gives up", async () => {
    const url = [await unusedUrl(), `${await unusedUrl()}, ${server.url}/graphql`];
    expect(await clientFor({ ...server, url }, { connectTimeoutMs: 0 }).dags.get("greet")).toMatchObject({
      id: "greet",
    });
  });

  test("a server that never answers hides no other, from a client or a worker", async () => {
    const sockets = [];
    const frozen = createServer((socket) => sockets.push(socket.on("error", () => {}))).listen(0, "127.0.0.1");
    await once(frozen, "listening");
    onTestFinished(() => {
      for (const socket of sockets) socket.destroy();
      frozen.close();
    });
    const url = [`http://127.0.0.1:${frozen.address().port}`, server.url];
    expect(await clientFor({ ...server, url }, { heartbeatMs: 3_600_000 }).dags.get("greet")).toBeDefined();
    const worker = await startWorker({ url, token: server.token, dags: [], connectTimeout: "4s" });
    await worker.stop();
    expect(sockets).toHaveLength(2);
  });

  test.each(["localhost:4800", "ftp://127.0.0.1", ""])("refuses %j as a URL", (url) => {
    expect(() => createClient({ url })).toThrow("is not a server's URL");
  });
});

test("the browser bundle works with only a page's globals", async () => {
  const bundle = { entryPoints: ["dist/sdk/client/index.js"], bundle: true, globalName: "dagwire", write: false };
  const [{ text }] = (await build({ ...bundle, platform: "browser" })).outputFiles;
  const timers = { setTimeout, clearTimeout, setInterval, clearInterval, queueMicrotask, performance };
  const client = runInNewContext(`${text}; dagwire`, { WebSocket, URL, crypto, ...timers }).createClient(server);
  onTestFinished(() => client.close());
  expect((await client.runs.wait(await client.runs.trigger("empty"))).state).toBe("SUCCESS");
});

describe("a lost reply", () => {
  test("does not trigger twice", async () => {
    const { proxy, client, direct } = await connectedThroughProxy();
    const stored = () => direct.runs.list({ labels: { reply: "lost" } }).toArray();
    proxy.swallowReplies();
    const triggered = client.runs.trigger("empty", { labels: { reply: "lost" } });
    await eventually(async () => expect(await stored()).toHaveLength(1));
    proxy.cut();

    const { id, created } = await triggered;
    expect([created, await stored()]).toMatchObject([true, [{ id }]]);
  });

  test.each([
    ["sdk", (client) => client.assets.post("sdk")],
    ["raw", (client) => client.request('mutation { assetEventPost(asset: "raw") { userErrors { code } } }')],
  ])("does not repeat a mutation that is not idempotent (%s)", async (asset, post) => {
    const { proxy, client, direct } = await connectedThroughProxy();
    proxy.swallowReplies();
    const posted = post(client);
    await eventually(async () => expect(await direct.assets.events({ asset }).toArray()).toHaveLength(1));
    proxy.cut();

    await expect(posted).rejects.toMatchObject({
      code: "UNAVAILABLE",
      message: expect.stringContaining("may or may not"),
    });
    expect(await client.assets.events({ asset }).toArray()).toHaveLength(1);
  });

  test("on a silent connection is noticed, and the connection replaced", async () => {
    const statuses = [];
    const { proxy, client } = await connectedThroughProxy({
      heartbeatMs: 300,
      onStatus: (status) => statuses.push(status),
    });
    proxy.swallowReplies();
    expect((await client.runs.wait(await client.runs.trigger("empty"))).state).toBe("SUCCESS");
    expect(statuses.slice(-3)).toEqual(["connected", "disconnected", "connected"]);
  });
});

describe("streams", () => {
  async function readRuns(stream, count, onEvent) {
    const seen = [];
    let left = count;
    for await (const event of stream) {
      seen.push(event);
      await onEvent?.(seen.length);
      if (event.type === "RUN_STATE" && event.state === "SUCCESS" && --left === 0) break;
    }
    return seen;
  }

  test("watching from now sees a run that is triggered right after the call", async () => {
    for (let round = 0; round < 10; round++) {
      const client = clientFor(server);
      const stream = client.events.watch({ dagId: "empty" });
      const run = await client.runs.trigger("empty");
      expect(await readRuns(stream, 1)).toEqual(await collect(client.events.watch({ runId: run.id })));
    }
  });

  test("resume across cuts with no gap and no repeat", async () => {
    const { proxy, client, direct } = await connectedThroughProxy();
    const labels = { test: "cuts" };
    const stream = client.events.watch({ labels });
    await stream.ready;
    const reading = readRuns(stream, 40);
    for (let round = 1; round <= 8; round++) {
      await eventually(() => expect([proxy.connections(), client.status]).toEqual([round, "connected"]));
      await direct.runs.triggerMany("empty", Array(5).fill({ labels }));
      proxy.cut();
    }
    expect(await reading).toEqual(await direct.events.list({ labels }).toArray());
  });

  test("a reader that falls far behind misses nothing, and thousands of waits share a signal", async () => {
    const client = clientFor(server);
    const labels = { test: "backlog" };
    const { signal } = new AbortController();
    const stream = client.events.watch({ labels });
    const batches = Array.from({ length: 4 }, () => client.runs.triggerMany("empty", Array(1_000).fill({ labels })));
    const waits = (await Promise.all(batches)).flat().map((run) => client.runs.wait(run, { signal }));
    expect(getEventListeners(signal, "abort")).toHaveLength(1);
    await Promise.all(waits);
    expect(getEventListeners(signal, "abort")).toHaveLength(0);

    const cursors = (events) => events.map((event) => event.cursor).join();
    const stored = await client.events.list({ labels, pageSize: 1_000 }).toArray();
    expect(stored.length).toBeGreaterThan(11_000);
    expect(cursors(await readRuns(stream, 4_000))).toBe(cursors(stored));
  });

  test("return() ends a read that is pending", async () => {
    const stream = clientFor(server).events.watch({ labels: { never: "set" } });
    const pending = stream.next();
    await stream.return();
    expect(await pending).toEqual({ done: true, value: undefined });
  });
});

describe("ending early", () => {
  test("a signal aborts calls and streams, before or after they start", async () => {
    const client = clientFor(server);
    const run = await waitingRun(client);
    const controller = new AbortController();
    const { signal } = controller;
    const start = () =>
      Promise.allSettled([client.runs.wait(run, { signal }), collect(client.events.watch({ signal }))]);
    const started = start();
    controller.abort("enough");

    const aborted = Array(2).fill({ reason: { code: "ABORTED", name: "AbortError", cause: "enough" } });
    expect([await started, await start()]).toMatchObject([aborted, aborted]);
  });

  test("close() fails what is open, and what comes later", async () => {
    const client = clientFor(server);
    const open = Promise.allSettled([client.runs.wait(await waitingRun(client)), collect(client.events.watch())]);
    await client.close();
    expect(await open).toMatchObject(Array(2).fill({ reason: { code: "ABORTED" } }));
    await expect(client.dags.get("greet")).rejects.toMatchObject({ code: "ABORTED" });
  });

  test("a process lives while a call is pending, and exits without close()", async () => {
    const script = `
      import { createClient } from "dagwire/client";
      const client = createClient();
      client.events.watch();
      const run = await client.runs.trigger("empty", { runAfter: new Date(Date.now() + 500) });
      console.log((await client.runs.wait(run)).state);`;
    const env = { ...process.env, DAGWIRE_URL: server.url, DAGWIRE_TOKEN: server.token };
    const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], {
      env,
      timeout: 30_000,
    });
    expect(stdout).toBe("SUCCESS\n");
  });
});

test.each(dialects)("a wait and a stream ride out a restart on %s, while a call gives up", async (dialect) => {
  const restarting = await startTestServer({ dialect, dags });
  try {
    const client = clientFor(restarting, { retryForMs: 200 });
    const run = await waitingRun(client);
    const [ended, events] = [client.runs.wait(run), collect(client.events.watch({ runId: run.id }))];
    await restarting.restart(() => expect(client.dags.get("greet")).rejects.toMatchObject({ code: "UNAVAILABLE" }));
    await clientFor(restarting).approvals.answer(run.gate, "yes");

    expect(await ended).toMatchObject({ state: "SUCCESS", result: "yes" });
    expect(await events).toEqual(await client.events.list({ runId: run.id }).toArray());
  } finally {
    await restarting.stop();
  }
});

test.each(dialects.filter((dialect) => dialect !== "sqlite"))(
  "passes a standby, then fails over to it, on %s",
  async (dialect) => {
    const database = await createDatabase(dialect);
    const settings = { ...database.options, data: folderWith(), port: 0, logLevel: "error" };
    const leader = await startServer(settings);
    const standby = await startServer(settings);
    onTestFinished(async () => {
      await Promise.all([leader.stop(), standby.stop()]);
      await database.drop();
    });
    const client = clientFor({ url: [standby.url, leader.url], token: leader.token });
    await client.dags.register(empty);
    const waited = client.runs.wait(await client.runs.trigger(empty, { runAfter: new Date(Date.now() + 1_000) }));

    await leader.stop();
    const triggered = await client.runs.trigger(empty);
    expect([await waited, await client.runs.wait(triggered)]).toMatchObject([
      { state: "SUCCESS" },
      { state: "SUCCESS" },
    ]);
  },
);
