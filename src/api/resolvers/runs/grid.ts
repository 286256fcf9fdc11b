import { TASK_STATES, type TaskState } from "../../../../sdk/contract/index.js";
import type { Context } from "../../context.js";
import type { Resolvers, TaskSummary } from "../../generated/resolvers.js";
import type { GridColumn } from "../models.js";
import { checkRange } from "../values.js";
import { runPage } from "./run-lists.js";
import { summariesOf } from "./summaries.js";

const MAX_GRID_RUNS = 200;

const LETTERS = new Map<TaskState | undefined, string>(
  TASK_STATES.map((state, index) => [state, String.fromCharCode("a".charCodeAt(0) + index)]),
);

async function mappedTasks({ run, only }: GridColumn, { reads }: Context): Promise<TaskSummary[]> {
  const summaries = summariesOf(await reads.queries.taskTallies.byTask(run.run.id, "mapped"));
  return summaries.filter(({ taskId, mapped }) => mapped && (only?.includes(taskId) ?? true));
}

export const grid: Resolvers = {
  Dag: {
    grid: async (dag, args, context) => {
      const { reads } = context;
      checkRange("first", args.first, 0, MAX_GRID_RUNS);
      const page = await runPage(context, args, dag);
      const runs = await page.nodes();
      const versionKeys = new Set([dag.versionKey, ...runs.map(({ run }) => run.versionKey)]);
      const versions = await Promise.all([...versionKeys].map((key) => reads.version(key)));
      const wanted = args.taskIds && new Set(args.taskIds);
      const known = new Set(versions.flatMap(({ manifest }) => manifest.tasks.map(({ id }) => id)));
      const taskIds = [...known].filter((id) => wanted?.has(id) ?? true);
      const columns = runs.map((run) => ({ run, taskIds, only: args.taskIds }));
      return { taskIds, legend: TASK_STATES, columns, pageInfo: await page.pageInfo() };
    },
  },
  GridColumn: {
    mapped: (gridColumn, _, context) => mappedTasks(gridColumn, context),
    cells: async (gridColumn, _, context) => {
      const { run, taskIds, only } = gridColumn;
      const [plain, mapped] = await Promise.all([
        context.reads.queries.taskTallies.plainStates(run.run.id, only),
        mappedTasks(gridColumn, context),
      ]);
      const states = new Map(plain);
      for (const { taskId, state } of mapped) states.set(taskId, state);
      return taskIds.map((id) => LETTERS.get(states.get(id)) ?? "-").join("");
    },
    durationsMs: ({ run, taskIds, only }, _, { reads }) =>
      reads.queries.taskTallies.durationsMs(run.run.id, only, taskIds),
  },
};
