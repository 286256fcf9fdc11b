// Runs that wait for a message: what a million of them cost, and how soon a message gets one going.
import { strictEqual } from "node:assert";
import { dag } from "dagwire";
import { z } from "zod";
import type { Postgres } from "../test/support/postgres.js";
import { range } from "./support/sizes.js";
import {
  bounded,
  count,
  countOf,
  databases,
  type Measure,
  onStage,
  type Stage,
  sample,
  scaled,
  scoreOn,
  until,
} from "./support/trial.js";
import { megabytes } from "./support/usage.js";

const RUNS = scaled(1_000_000);
const PER_CALL = Math.min(RUNS, 1_000);
const SAMPLES = Math.min(500, Math.floor(RUNS / 2));

let began: (at: number) => void = () => {};
const order = dag("order", { params: z.object({ id: z.number() }) }, (d) => {
  const outcome = d.receive("outcome", { key: "id", messages: { paid: z.object({ amount: z.number() }) } });
  d.task("ship", { inputs: { outcome }, run: () => began(performance.now()) });
});

/** From the call that sends a message to the first line of the next task. */
function delays({ client }: Stage, keyOf: (round: number) => number): Promise<number[]> {
  return sample(SAMPLES, async (round) => {
    const next = new Promise<number>((resolve) => {
      began = resolve;
    });
    const calledAt = performance.now();
    const { id } = await client.messages.send(order.id, "paid", {
      key: keyOf(round),
      payload: { amount: 1 },
      ...bounded(),
    });
    const ms = (await next) - calledAt;
    await until(`message ${id} has ended its run`, async () => (await client.workers.list())[0]?.busy === 0, 1);
    return ms;
  });
}

const measure: Measure = (card, postgres) =>
  onStage({ postgres }, async (stage) => {
    await stage.host([order]);
    const memory = await sample(RUNS / PER_CALL, async (call) => {
      await stage.client.runs.triggerMany(
        order.id,
        range(PER_CALL).map((index) => ({ params: { id: call * PER_CALL + index } })),
      );
      return megabytes(stage.server.pid);
    });
    const anyQueued = async (): Promise<boolean> => {
      memory.push(megabytes(stage.server.pid));
      return (await stage.client.runs.list({ states: ["QUEUED"], pageSize: 1 }).toArray(1)).length > 0;
    };
    await until("every run waits", async () => !(await anyQueued()), 200);
    const title = `${count(RUNS)} runs that wait`;
    card.add(`${title}, peak server memory`, Math.max(...memory), "MB", 512);

    // Keys from all over the store, and each once.
    const step = Math.floor(RUNS / SAMPLES);
    await delays(stage, (round) => round * step);
    card.add(`${title}, from a message to the next task`, await delays(stage, (round) => round * step + 1), "ms", 5);
    const restarts = await sample(3, async () => {
      await stage.restart("SIGTERM");
      return stage.server.readyAfterMs;
    });
    card.add(`${title}, ready after a restart`, restarts, "ms", 3_000);
    strictEqual(await countOf(stage.client, "runs", { states: ["SUCCESS"] }), 2 * SAMPLES);
  });

export const messages = (postgres: Postgres): Promise<void> =>
  scoreOn("Messages, hosted", databases(postgres), measure);
