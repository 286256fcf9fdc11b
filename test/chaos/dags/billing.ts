// Each attempt records its start, its signs of life and its end in one file, whose order is the order of events.
import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { dag } from "dagwire";
import { z } from "zod";
import { RELEASE } from "./release.js";

const BEAT_MS = 50;

/** It ignores its abort signal, so that only a kill can keep it from overlapping its retry. */
async function work(taskId: string, { runId, attempt, log }, forMs: number) {
  const execution = randomUUID().slice(0, 8);
  const record = (mark: string) =>
    appendFileSync("effects", `${runId} ${taskId} ${attempt} ${execution} ${mark} ${RELEASE}\n`);
  record("start");
  log(`Working for ${forMs} ms`);
  for (const end = performance.now() + forMs; performance.now() < end; record("alive"))
    await sleep(Math.min(BEAT_MS, forMs));
  record("end");
  return attempt;
}

const retried = { retries: 5, retryDelay: "0s" } as const;
const params = z.object({ prepareMs: z.number(), chargeMs: z.number(), stumble: z.boolean() });

/** It is undone unless its message says that the order was paid. */
export const order = dag("order", { params: z.object({ orderId: z.string() }), maxActiveRuns: 200 }, (d) => {
  const reserve = d.task("reserve", {
    ...retried,
    run: (_, context) => work("reserve", context, 0),
    undo: (_, context) => work("reserve.undo", context, 20),
  });
  const messages = { outcome: z.object({ paid: z.boolean(), sentAs: z.string() }) };
  const outcome = d.receive("outcome", { after: reserve, key: "orderId", messages });
  d.task("ship", {
    inputs: { outcome },
    async run({ outcome }, context) {
      await work("ship", context, 0);
      if (!outcome.payload.paid) throw new Error("The order was not paid.");
    },
  });
});

const byKey = z.object({ key: z.string() });
const replacing = { key: "key", limit: 1, onLimit: "cancelOldest" } as const;

export const latest = dag("latest", { params: byKey, concurrency: replacing }, (d) =>
  d.task("render", { ...retried, run: (_, context) => work("render", context, 300) }),
);

export const digest = dag("digest", { params: byKey, debounce: { key: "key", period: "200ms" } }, (d) =>
  d.task("send", { ...retried, run: (_, context) => work("send", context, 0) }),
);

export const billing = dag("billing", { params, maxActiveRuns: 200 }, (d) => {
  const prepare = d.task("prepare", {
    ...retried,
    async run(_, context) {
      const value = await work("prepare", context, context.attempt === 1 ? context.params.prepareMs : 0);
      if (context.params.stumble && context.attempt === 1) throw new Error("The first attempt fails.");
      return value;
    },
  });
  const charge = d.task("charge", {
    inputs: { prepare },
    run: (_, context) => work("charge", context, context.params.chargeMs),
  });
  return d.task("receipt", { inputs: { charge }, ...retried, run: (_, context) => work("receipt", context, 0) });
});
