import { createClient, dag, startWorker } from "dagwire";
import { expect, onTestFinished, test } from "vitest";
import { startTestServer } from "../support/server.js";

test("a queue's demand counts the tasks that run or lack a worker, and not those that a pool holds", async () => {
  const server = await startTestServer();
  onTestFinished(() => server.stop());
  const { url, token } = server;
  const client = createClient({ url, token });
  onTestFinished(() => client.close());
  await client.pools.set("closed", { slots: 0 });
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  const busy = dag("busy", {}, (d) => {
    for (const id of ["a", "b", "c"]) d.task(id, { run: () => released });
    d.task("held", { pool: "closed", run: () => {} });
    d.task("render", { queue: "gpu", run: () => {} });
  });
  const worker = await startWorker({ url, token, dags: [busy], concurrency: 2 });
  onTestFinished(() => worker.stop());
  await client.runs.trigger("busy");

  async function demand() {
    const text = await (await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${token}` } })).text();
    return Object.fromEntries(
      [...text.matchAll(/^dagwire_queue_demand\{queue="(.*)"\} (\d+)$/gm)].map((found) => found.slice(1)),
    );
  }
  await expect.poll(demand, { timeout: 20_000 }).toEqual({ default: "3", gpu: "1" });
  release();
  await expect.poll(demand, { timeout: 20_000 }).toEqual({ default: "0", gpu: "1" });
});
