import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { DATABASE_FILE } from "#src/server/data-folder.js";
import { openStore, unpackEvents } from "#src/store/index.js";
import { connect, type Message, PATIENT, serve, startProxy, wide } from "../server/support.js";
import { dialects } from "../support/databases.js";

const SEED = Number(process.env.DAGWIRE_TEST_SEED ?? 1);
const TRANSITIONS = 100_000;
const TASKS = 250;
const RUNS_PER_ROUND = 16;

const describeEvent = (runId: string, { type, state, taskId, at }: Message) =>
  `${runId} ${type} ${taskId} ${state} ${+new Date(at)}`;

/** Reads the table directly, so that the feed is not checked against itself. */
async function storedEvents(options: Parameters<typeof openStore>[0]) {
  const store = await openStore(options);
  const groups = await store.reads.eventGroup.findMany();
  await store.close();
  return groups
    .flatMap(({ runId, events }) => unpackEvents(events).map((event) => ({ runId, ...event })))
    .sort((a, b) => a.seq - b.seq);
}

test.each(dialects)(
  "subscribers see exactly the stored sequence through cut sockets and restarts, on %s",
  { timeout: 240_000 },
  async (dialect) => {
    const { server, client } = await serve({ dialect });
    const dags = [wide("left", TASKS), wide("right", TASKS)];
    for (const dag of dags) await client.dags.register(dag);
    const runs = new Map<string, { dagId: string; marked: boolean }>();

    const selections = [
      { filter: {}, wants: () => true },
      { filter: { dagId: "left" }, wants: ({ runId }: Message) => runs.get(runId)?.dagId === "left" },
      { filter: { labels: { marked: "true" } }, wants: ({ runId }: Message) => runs.get(runId)?.marked },
      { filter: { taskId: "task_7" }, wants: ({ taskId }: Message) => taskId === "task_7" },
    ];
    const subscribers = await Promise.all(
      selections.map(async ({ filter, wants }) => {
        const proxy = await startProxy(server.url);
        const stream = connect(proxy.url, server.token).events.watch(filter);
        const seen: string[] = [];
        const subscriber = { proxy, wants, seen, failure: undefined as unknown };
        void (async () => {
          for await (const event of stream) seen.push(describeEvent(event.runId, event));
        })().catch((error) => {
          subscriber.failure = error;
        });
        await stream.ready;
        return subscriber;
      }),
    );

    const rounds = fc.sample(fc.record({ delayMs: fc.nat(30), cut: fc.subarray(subscribers), dice: fc.nat(4) }), {
      seed: SEED,
      numRuns: Math.ceil(TRANSITIONS / TASKS / RUNS_PER_ROUND),
      unbiased: true,
    });
    for (const [index, { delayMs, cut, dice }] of rounds.entries()) {
      const work = Promise.all(
        Array.from({ length: RUNS_PER_ROUND }, async (_, number) => {
          const [dagId, marked] = [number % 2 === 0 ? "left" : "right", number % 5 === 0];
          const run = await client.runs.trigger(dagId, { labels: { marked: String(marked) } });
          runs.set(run.id, { dagId, marked });
          await client.runs.wait(run);
        }),
      );
      await sleep(delayMs);
      for (const { proxy } of cut) proxy.cut();
      if (dice === 0 || index === 1) await server.restart();
      await work;
    }

    let stored: Message[] = [];
    await server.restart(async () => {
      const { databaseUrl } = server.settings;
      stored = await storedEvents(databaseUrl ? { databaseUrl } : { file: join(server.data, DATABASE_FILE) });
    });
    expect(stored.length).toBeGreaterThanOrEqual(TRANSITIONS);
    for (const subscriber of subscribers) {
      const expected = stored.filter(subscriber.wants).map((event) => describeEvent(event.runId, event));
      await expect.poll(() => subscriber.failure ?? subscriber.seen.length, PATIENT).toBe(expected.length);
      expect(subscriber.seen.findIndex((line, index) => line !== expected[index])).toBe(-1);
    }
  },
);
