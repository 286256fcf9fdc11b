import { type Dag, dag } from "dagwire";
import { z } from "zod";
import { range } from "../support/sizes.js";

export const SIZES = {
  assets: 2_000,
  assetsPerDag: 100,
  dags: 5_000,
  gridRuns: 100,
  gridTasks: 500,
  graphTasks: 1_000,
  mapped: 10_000,
  logLines: 100_000,
  modules: 1_000,
  outputs: 100_000,
  /** Messages, named schedules and tokens, each. */
  entries: 10_000,
  valueRows: 100_000,
};

/** Layers of `width` tasks, each of which follows two in the layer before. With no `run`, the tasks are empty. */
export function layered(id: string, tasks: number, width: number, run?: () => unknown): Dag {
  return dag(id, {}, (d) => {
    let previous: ReturnType<typeof d.task>[] = [];
    for (const layer of range(tasks / width)) {
      previous = range(width).map((place) => {
        const after = previous.filter((_, index) => index === place || index === (place + 1 + (layer % 3)) % width);
        return run ? d.task(`step_${layer}_${place}`, { after, run }) : d.task(`step_${layer}_${place}`, { after });
      });
    }
  });
}

export const listed = (index: number): Dag =>
  dag(
    `catalog_${String(index).padStart(4, "0")}`,
    {
      description: `Loads table ${index} into the warehouse.`,
      tags: [`team_${index % 40}`],
      // Its first interval has not ended, so that no scheduled run disturbs the figures.
      schedule: `${index % 60} 3 1 1 *`,
      startDate: new Date(),
      defaultArgs: { owner: `owner_${index % 25}` },
    },
    (d) => void d.task("start"),
  );

export const grid = layered("grid", SIZES.gridTasks, 20);
export const graph = layered("graph", SIZES.graphTasks, 20);

export const mapped = dag("mapped", {}, (d) => {
  d.task("each", { expand: { item: range(SIZES.mapped) }, run: ({ item }) => item });
});

export const chatty = dag("chatty", {}, (d) => {
  d.task("talk", {
    run: (_, { log }) => {
      for (const line of range(SIZES.logLines))
        log(`Copied batch ${line + 1} from the orders bucket to the warehouse in 12 ms`);
    },
  });
});

export const productive = dag("productive", {}, (d) => {
  d.receive("paid", { key: "order", messages: { paid: z.unknown() }, timeout: "1ms", softFail: true });
  d.task("export", { run: () => range(SIZES.valueRows).map((row) => ({ row, text: "A line of an order." })) });
  d.task("talk", {
    async run(_, { emit }) {
      for (const row of range(SIZES.outputs)) await emit({ row });
    },
  });
});

/** One layer of a warehouse: each of its tables is made from two of the layer before. */
export function layer(index: number): Dag {
  const table = (depth: number, row: number): string => `warehouse://layer_${depth}/table_${row % SIZES.assetsPerDag}`;
  return dag(`layer_${index}`, {}, (d) => {
    for (const row of range(SIZES.assetsPerDag)) {
      const inlets = index === 0 ? [] : [table(index - 1, row), table(index - 1, row * 7 + 1)];
      d.task(`make_${row}`, { inlets, outlets: [table(index, row)] });
    }
  });
}
