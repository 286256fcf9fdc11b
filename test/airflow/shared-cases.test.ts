// The conformance cases for graphs, mapping and teardowns, written as Python.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { compareRun, type ObservedRun } from "../conformance/compare-run.js";
import { instanceName, type RunCase } from "../conformance/run-case.js";
import { type Served, serve, writeProject } from "./support/project.js";

const read = (path: string) => readFileSync(join(import.meta.dirname, path), "utf8");
const suites = ["graphs", "mapping", "teardown"].map((name) => ({
  name,
  cases: JSON.parse(read(`../conformance/cases/${name}.json`)).cases.map((it, index) => ({
    ...it,
    about: it.id,
    id: `${name}_${index}`,
  })),
}));
const project = writeProject(
  Object.fromEntries(
    suites.flatMap(({ name, cases }) => [
      [`${name}.py`, read("support/cases.py")],
      [`${name}.json`, JSON.stringify(cases)],
    ]),
  ),
);
let served: Served;

beforeAll(async () => {
  served = await serve(
    project.dags,
    suites.map(({ name }) => `${name}_0`),
    { concurrency: 8 },
  );
});
afterAll(() => served?.stop().finally(project.remove));

async function observe({ id }: RunCase): Promise<ObservedRun> {
  const { client } = served;
  const run = await client.runs.wait(await client.runs.trigger(id));
  const observed: ObservedRun = { state: run.state.toLowerCase(), tasks: {}, tries: {}, received: {}, history: [] };
  for await (const { taskId, mapIndex, state, attempt } of client.tasks.list({ runId: run.id })) {
    observed.tasks[instanceName(taskId, mapIndex)] = state.toLowerCase();
    observed.tries[instanceName(taskId, mapIndex)] = attempt;
  }
  for await (const { key, taskInstance: task } of client.xcoms.list({ runId: run.id, key: "received" })) {
    observed.received[instanceName(task.taskId, task.mapIndex)] = (await client.xcoms.get(task, { key }))?.value;
  }
  for await (const event of client.events.watch({ runId: run.id })) {
    if (event.type === "TASK_STATE") observed.history.push({ taskId: event.taskId, state: event.state.toLowerCase() });
  }
  return observed;
}

test.each(suites)("the cases of $name", { timeout: 400_000 }, async ({ cases }) => {
  const faults = await Promise.all(
    cases.map(async (it) => compareRun(it, it.expect, await observe(it)).map((fault) => `${it.about}: ${fault}`)),
  );
  expect(faults.flat()).toEqual([]);
});
