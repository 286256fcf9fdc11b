// One DAG for each thing that a task can do: many units side by side, each of which gives 1.
import { type DagBuilder, type DefaultArgs, dag, type TaskContext, type TaskHandle } from "dagwire";
import { range } from "../support/sizes.js";
import type { Workload } from "./workload.js";

/** A unit, and how many steps it takes. */
type Feature = [steps: number, unit: (d: DagBuilder) => TaskHandle<number>];

const LARGE = "A line of an order. ".repeat(500);
const one = (): number => 1;
const child = dag("child", { maxActiveRuns: 1_000 }, (d) => d.task("one", { run: one }));
const withOptions = (options: DefaultArgs): Feature => [1, (d) => d.task("one", { ...options, run: one })];
const using = (steps: number, use: (context: TaskContext) => unknown): Feature => [
  steps,
  (d) => d.task("one", { run: async (_, context) => Number(await use(context)) }),
];
/** The second task checks the value against one that it makes itself. */
const passing = (make: (context: TaskContext) => unknown): Feature => [
  3,
  (d) => {
    const value = d.task("make", { run: (_, context) => make(context) });
    return d.task("one", {
      inputs: { value },
      run: async ({ value }, context) => Number(value === (await make(context))),
    });
  },
];

const FEATURES: Record<string, Feature> = {
  branch: [
    3,
    (d) => {
      const after = d.branch("choose", { run: () => "taken" });
      d.task("left", { after, run: one });
      return d.task("taken", { after, run: one });
    },
  ],
  short_circuit: [2, (d) => d.task("one", { after: d.shortCircuit("gate", { run: () => true }), run: one })],
  teardown: [
    3,
    (d) => {
      const setup = d.task("setup", { setup: true, run: one });
      const work = d.task("work", { after: setup, run: one });
      d.task("teardown", { after: [setup, work], teardown: true, run: one });
      return work;
    },
  ],
  sensor: [1, (d) => d.sensor("one", { run: one })],
  wait: [2, (d) => d.task("one", { after: d.wait("pause", { for: "1ms" }), run: one })],
  sub_dag: [3, (d) => d.subDag("one", { dag: child })],
  depends_on_past: withOptions({ dependsOnPast: true }),
  rate_limit: withOptions({ rateLimit: { limit: 100_000, period: "1s", key: "shared" } }),
  priority: withOptions({ weightRule: "downstream", priorityWeight: 2, maxActiveTisPerDag: 1 }),
  timeout: withOptions({ executionTimeout: "1m" }),
  alert: [2, (d) => d.task("one", { onSuccess: one, run: one })],
  asset: [2, (d) => d.task("one", { outlets: ["orders"], run: one })],
  inlet_and_facts: [
    2,
    (d) =>
      d.task("one", {
        inlets: ["raw_orders"],
        outlets: ["orders"],
        run(_, { outlet }) {
          outlet("orders", { rows: 1 });
          return 1;
        },
      }),
  ],
  shared_process: withOptions({ isolation: "shared" }),
  large_value: passing(() => LARGE),
  sealed_value: passing(async ({ connection }) => (await connection("one")).password),
  mapped_over_large_values: [
    6,
    (d) => {
      const text = d.task("list", { run: () => range(4).map((index) => LARGE + index) });
      const sizes = d.task("each", { expand: { text }, run: ({ text }) => text.length });
      return d.task("one", {
        inputs: { sizes },
        run: ({ sizes }) => Number(sizes.every((size) => size > LARGE.length)),
      });
    },
  ],
  emit: using(2, async ({ emit }) => {
    await emit({ done: 1 });
    return 1;
  }),
  xcom: using(3, ({ xcom, taskId }) => xcom.push("count", 1).then(() => xcom.pull(taskId, "count"))),
  checkpoint: using(3, ({ checkpoint }) => checkpoint.set(1).then(() => checkpoint.get())),
  variable: using(2, (context) => context.variable("one")),
  connection: using(2, async (context) => (await context.connection("one")).port),
  progress_and_log: using(3, ({ progress, log }) => {
    progress({ done: 1, total: 1 });
    log("Done.");
    return 1;
  }),
};

export const taskFeatures = (size: number): Workload[] =>
  Object.entries(FEATURES).map(([name, [steps, unit]]) => {
    const units = Math.ceil(size / steps);
    const built = dag(`${name}_${size}`, {}, (d) => {
      const ones = range(units).map((index) => d.group(`unit_${index}`, unit).output);
      return d.task("total", { inputs: { ones }, run: ({ ones }) => ones.reduce((sum, value) => sum + value, 0) });
    });
    return { dag: built, result: units, tasks: units * steps + 1, hops: steps + 1 };
  });
