import { once } from "node:events";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createClient } from "dagwire";
import { describe, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { collect, gated, metric, PATIENT, quick, serve } from "../server/support.js";
import { dialects } from "../support/databases.js";
import { startRelay } from "../support/relay.js";

const LIVE = "dagwire_subscriptions";

function liveHeapBytes() {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  return process.memoryUsage().heapUsed;
}

describe.each(dialects)("on %s", { timeout: 120_000 }, (dialect) => {
  test("a connection that goes silent in mid-run is replaced, and each transition arrives once", async () => {
    const { server, client } = await serve({ dialect, dags: [gated] });
    const relay = await startRelay(() => Number(new URL(server.url).port));
    const watcher = createClient({ url: [relay.url, server.url], token: server.token, heartbeatMs: 1_000 });
    onTestFinished(() => watcher.close().finally(relay.close));
    const run = await client.runs.trigger(gated);
    const [seen, waited] = [collect(watcher.events.watch({ runId: run.id })), watcher.runs.wait(run)];
    await expect.poll(() => metric(server, LIVE), PATIENT).toBe(2);
    relay.stall();
    await client.approvals.answer({ runId: run.id, taskId: "gate" });
    expect((await waited).state).toBe("SUCCESS");
    expect(await seen).toEqual(await client.events.list({ runId: run.id }).toArray());
  });

  test("sockets that close while subscribing leave no subscription and no memory behind", async () => {
    const { server, client } = await serve({ dialect, dags: [quick] });
    const run = await client.runs.trigger(quick, { runAfter: "2100-01-01T00:00:00Z" });
    // After a restart the run must be read from the store, which makes the set-up slow.
    await server.restart();
    const subscriptions = [
      "events { cursor }",
      "changes",
      `events(filter: { runId: "${run.id}" }) { cursor }`,
      `runEnded(id: "${run.id}") { state }`,
      `taskLog(task: { runId: "${run.id}", taskId: "only" }) { text }`,
    ].map((field) => `subscription { ${field} }`);
    const subscribeAndLeave = async (_: unknown, index: number) => {
      const headers = { authorization: `Bearer ${server.token}` };
      const socket = new WebSocket(`${server.url}/graphql`, "graphql-transport-ws", { headers });
      await once(socket, "open");
      socket.send(JSON.stringify({ type: "connection_init" }));
      await once(socket, "message");
      const query = subscriptions[index % subscriptions.length];
      socket.send(JSON.stringify({ id: "1", type: "subscribe", payload: { query } }));
      if (index % 2 === 0) socket.close();
      else socket.terminate();
      await once(socket, "close");
    };
    const churn = async (sockets: number) => {
      for (let round = 0; round < sockets / 50; round++)
        await Promise.all(Array.from({ length: 50 }, subscribeAndLeave));
      await client.runs.get(run);
      await expect.poll(() => metric(server, LIVE), PATIENT).toBe(0);
    };
    await churn(200);
    const warm = liveHeapBytes();
    await churn(1_000);
    // A socket that is kept holds several kilobytes.
    await expect.poll(() => liveHeapBytes() - warm, { ...PATIENT, interval: 500 }).toBeLessThan(2_000_000);
  });

  test("a subscription from a pruned position is told that it has expired", async () => {
    const { client } = await serve({ dialect, dags: [quick] });
    await client.runs.wait(await client.runs.trigger(quick));
    const [{ cursor }] = await client.events.list().toArray();
    await expect.poll(async () => (await client.runs.prune({ before: new Date() })).runs, PATIENT).toBe(1);
    await expect(collect(client.events.watch({ after: cursor }))).rejects.toMatchObject({ code: "CURSOR_EXPIRED" });
  });
});
