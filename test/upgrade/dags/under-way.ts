// The DAGs of the recorded databases. Each run stops at a different kind of wait until the file `go` exists.
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { dag } from "dagwire";
import { bash } from "dagwire/operators";
import { z } from "zod";

async function hold() {
  while (!existsSync("go")) await sleep(20);
}

const retried = { retries: 1, retryDelay: "0s" } as const;
const customer = z.object({ customer: z.string(), note: z.string().default("none") });

export const keyed = dag("keyed", { params: customer, concurrency: { key: "customer", limit: 1 } }, (d) =>
  d.task("work", { ...retried, run: (_, { params }) => hold().then(() => `${params.customer} ${params.note.length}`) }),
);

export const child = dag("child", { params: z.object({ row: z.string() }), maxActiveRuns: 1 }, (d) =>
  d.task("measure", { ...retried, run: (_, { params }) => hold().then(() => params.row.length) }),
);

export const fanOut = dag("fan_out", {}, (d) => {
  const rows = d.task("rows", { run: () => [10_000, 20_000, 30_000].map((length) => "r".repeat(length)) });
  const sizes = d.subDag("each", { dag: child, expand: { row: rows } });
  return d.task("sum", { inputs: { rows, sizes }, run: ({ rows, sizes }) => ({ rows: rows.length, sizes }) });
});

export const reviewed = dag("reviewed", { defaultArgs: { executionTimeout: "1m" } }, (d) => {
  const draft = d.task("draft", { run: (_, { xcom }) => xcom.push("pages", 3).then(() => "text") });
  const review = d.approval("review", { after: draft, answer: z.boolean() });
  const shell = d.task("shell", { after: review, run: bash("echo {{ var.value.region }}") });
  return d.task("publish", {
    inputs: { draft, review, shell },
    run: async ({ draft, review, shell }, { xcom, connection }) => [
      draft,
      review.answer,
      shell,
      await xcom.pull("draft", "pages"),
      (await connection("warehouse")).password?.length,
    ],
  });
});

export const resumed = dag("resumed", {}, (d) => {
  const ready = d.sensor("ready", { pokeInterval: "100ms", run: () => existsSync("go") });
  const load = d.task("load", {
    ...retried,
    async run(_, { checkpoint }) {
      const saved = await checkpoint.get();
      await checkpoint.set({ offset: 42 });
      await hold();
      return saved;
    },
  });
  return { load, ready };
});

export const daily = dag("daily", { schedule: "@daily", startDate: "2024-01-01", endDate: "2024-01-01" }, (d) =>
  d.task("day", { ...retried, run: (_, { logicalDate }) => hold().then(() => logicalDate.day) }),
);
