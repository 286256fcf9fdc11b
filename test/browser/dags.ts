import { dag } from "dagwire";
import { z } from "zod";

export const MARKUP = '<img src="x" onerror="document.title=1"><b>bold</b>';

/** `load` fails until the variable warehouse_state is "up". */
export const orders = dag(
  "nightly_orders",
  { description: "Loads the day's orders.", defaultArgs: { owner: "on-call" } },
  (d) => {
    const extract = d.task("extract", { run: () => 1200 });
    const load = d.task("load", {
      inputs: { rows: extract },
      run: async ({ rows }, { log, variable }) => {
        log(`Loading ${rows} rows`);
        if ((await variable("warehouse_state", { default: "down" })) !== "up")
          throw new Error("The warehouse refused the connection.");
        log("Loaded");
        return rows;
      },
    });
    d.task("report", { inputs: { load }, run: ({ load }) => `${load} orders` });
  },
);

/** A task that runs until it is stopped. */
export const forever = (_: unknown, { signal }: { signal: AbortSignal }) =>
  new Promise<void>((resolve) => signal.addEventListener("abort", () => resolve()));

let speak: (line: string | undefined) => void = () => {};

/** Makes the running task of `talker` write a line or, with none, end. */
export const say = (line?: string) => speak(line);

export const talker = dag("talker", {}, (d) => {
  const talk = d.task("talk", {
    run: (_, { log, signal }) =>
      new Promise<void>((resolve) => {
        speak = (line) => (line === undefined ? resolve() : log(line));
        signal.addEventListener("abort", () => resolve());
        log(
          Array.from({ length: 2000 }, (_, index) => `line ${index + 1}${index % 500 === 7 ? " (needle)" : ""}`).join(
            "\n",
          ),
        );
      }),
  });
  d.task("listen", { after: talk, run: () => "heard" });
});

export const markup = dag(
  "markup",
  { description: MARKUP, doc: `Run **book**\n\n${MARKUP}`, tags: ["<i>tag</i>"] },
  (d) => {
    d.task("write", {
      doc: MARKUP,
      run: async (_, { log, xcom }) => {
        log(MARKUP);
        await xcom.push(MARKUP, MARKUP);
        throw new Error(MARKUP);
      },
    });
  },
);

export const form = dag(
  "form",
  {
    params: z.object({
      customer: z.string().min(3).describe("Who it is for."),
      rows: z.number().int().default(10),
      region: z.enum(["emea", "apac"]).default("emea"),
      dryRun: z.boolean().default(true),
      files: z.array(z.string()).default([]),
      note: z.string().optional(),
    }),
  },
  (d) => void d.task("start"),
);

/** Starts paused. Only its run of 2025-03-01 fails. */
export const daily = dag("daily", { schedule: "@daily", startDate: "2025-01-01", paused: true }, (d) => {
  d.task("total", {
    run: (_, { interval }) => {
      if (interval.start.toString().startsWith("2025-03-01")) throw new Error("No data.");
    },
  });
});

export const wide = dag("wide", {}, (d) => {
  const start = d.task("start");
  for (let index = 0; index < 400; index++) d.task(`step_${index}`, { after: start });
  d.task("each", {
    after: start,
    expand: { item: Array.from({ length: 450 }, (_, index) => index) },
    run: ({ item }) => {
      if (item === 444) throw new Error("Item 444 is malformed.");
    },
  });
});
