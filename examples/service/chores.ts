import { setTimeout as sleep } from "node:timers/promises";
import { dag } from "dagwire-sdk";
import { z } from "zod";

/** A burst of edits to one product is indexed once. */
export const reindex = dag(
  "reindex",
  {
    params: z.object({ productId: z.string(), title: z.string() }),
    debounce: { key: "productId", period: "2s", maxWait: "1m" },
  },
  (d) => d.task("index", { run: (_, { params }) => `Indexed ${params.title}` }),
);

/** Only a cart's latest quote matters, so a new one replaces the one under way. */
export const quote = dag(
  "quote",
  {
    params: z.object({ cartId: z.string(), items: z.array(z.string()) }),
    concurrency: { key: "cartId", limit: 1, onLimit: "cancelOldest" },
  },
  (d) =>
    d.task("price", {
      // The pause stands for asking the carriers.
      run: (_, { params, signal }) => sleep(2_000, `${params.items.length * 250} cents`, { signal }),
    }),
);

/** It has no schedule of its own. Each customer sets one. */
export const statement = dag("statement", { params: z.object({ customer: z.string() }) }, (d) =>
  d.task("send", { run: (_, { params, interval }) => `Sent ${params.customer} all since ${interval.start}` }),
);
