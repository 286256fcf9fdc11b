// Allowed work that would fill a server's memory if it held what it stores. Each load takes a scale, where 1 is the
// size at which it once did so, and checks its own outcome.
import { deepStrictEqual, strictEqual } from "node:assert";
import { randomBytes } from "node:crypto";
import { dag, startWorker } from "dagwire";
import { http } from "dagwire/operators";
import { z } from "zod";
import { until } from "../support/cluster.js";

const [KB, MB] = [1_000, 1_000_000];
const PATIENCE_MS = 900_000;
const random = (size: number) => randomBytes(size * 0.75).toString("base64");
const range = (count: number) => [...Array(Math.ceil(count)).keys()];
const count = z.object({ count: z.number() });
const numbers = (d) => d.task("numbers", { run: (_, { params }) => range(params.count) });

const child = dag(
  "child",
  { params: z.object({ shared: z.string(), n: z.number(), flag: z.boolean().default(true) }), paused: true },
  (d) => d.task("t"),
);
const DAGS = [
  dag("parent", { params: count }, (d) => {
    d.subDag("each", {
      dag: child,
      inputs: { shared: d.task("shared", { run: () => random(100 * KB) }) },
      expand: { n: numbers(d) },
    });
  }),
  dag("delayed", { paused: true }, (d) => d.task("t")),
  dag("large", { result: z.string() }, (d) => d.task("t", { run: () => random(4 * MB) })),
  // No worker here executes operators.
  dag("alerting", { onSuccess: http({ url: "http://127.0.0.1:9/" }) }, (d) => d.task("t")),
  dag("broadcast", { params: count }, (d) => {
    const value = d.task("value", { run: () => random(8 * MB) });
    return d.task("each", { inputs: { value }, expand: { n: numbers(d) }, run: ({ value }) => value.length });
  }),
  dag("remapped", { params: count }, (d) => {
    const made = d.task("make", { expand: { n: numbers(d) }, run: () => random(MB) });
    return d.task("each", { expand: { value: made }, run: ({ value }) => value.length });
  }),
];

export const hostLoads = (url: string, token: string) => startWorker({ url, token, dags: DAGS });

/** Calls `work` so many times, a few at once. */
async function repeat(times: number, work: () => Promise<unknown>) {
  let left = Math.ceil(times);
  await Promise.all(
    range(8).map(async () => {
      while (left-- > 0) await work();
    }),
  );
}

const totalOf = async (client, filter) => (await client.runs.list({ ...filter, pageSize: 1_000 }).toArray()).length;
const everyLength = async (client, dagId, count, length) => {
  const { state, result } = await client.runs.wait(
    await client.runs.trigger(dagId, { params: { count: Math.ceil(count) } }),
  );
  deepStrictEqual({ state, result }, { state: "SUCCESS", result: range(count).map(() => length) });
};

/** Each is given a client, the scale, and a function that kills the server and starts it again. */
export const LOADS = {
  async "a sub-DAG over 6,000 items that share 100 KB"(client, scale, restart) {
    const count = Math.ceil(6_000 * scale);
    const run = await client.runs.trigger("parent", { params: { count } });
    const started = async () =>
      (await client.tasks.get({ runId: run.id, taskId: "each", mapIndex: count - 1 }))?.childRun;
    await until("the last child", started, PATIENCE_MS);
    await restart();
    await client.dags.unpause("child");
    strictEqual((await client.runs.wait(run)).state, "SUCCESS");
  },
  async "1,000 triggers of 0.6 MB that fall due together"(client, scale, restart) {
    const runAfter = new Date(Date.now() + 2_000 + 15_000 * scale);
    let last: unknown;
    await repeat(1_000 * scale, async () => {
      last = await client.runs.trigger("delayed", { params: { text: random(600 * KB) }, runAfter });
    });
    await restart();
    await client.dags.unpause("delayed");
    await client.runs.wait(last);
    await until(
      "their ends",
      async () => (await totalOf(client, { dagIds: ["delayed"], states: ["QUEUED", "RUNNING"] })) === 0,
      PATIENCE_MS,
    );
    strictEqual(await totalOf(client, { dagIds: ["delayed"], states: ["SUCCESS"] }), Math.ceil(1_000 * scale));
  },
  async "a preview of clearing 150 runs with results of 4 MB"(client, scale) {
    // One repair reaches at most 1,000 runs.
    const runs = await client.runs.triggerMany(
      "large",
      range(Math.min(1_000, 150 * scale)).map(() => ({})),
    );
    await until(
      "their ends",
      async () => (await totalOf(client, { dagIds: ["large"], states: ["SUCCESS"] })) === runs.length,
      PATIENCE_MS,
    );
    strictEqual((await client.runs.clear({ dagId: "large" }, { dryRun: true })).changes.length, runs.length);
  },
  async "1,000 runs of 100 KB with an alert that nobody can send"(client, scale, restart) {
    await repeat(1_000 * scale, async () =>
      client.runs.wait(await client.runs.trigger("alerting", { params: { text: random(100 * KB) } })),
    );
    await restart();
    strictEqual(
      (await client.alerts.list({ states: ["PENDING"], pageSize: 1_000 }).toArray()).length,
      Math.ceil(1_000 * scale),
    );
  },
  "8 MB to each of 32 mapped instances": (client, scale) => everyLength(client, "broadcast", 32 * scale, 8 * MB),
  "a map over a mapped task of 70 values of 1 MB": (client, scale) => everyLength(client, "remapped", 70 * scale, MB),
};
