import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Served, serve } from "./support/project.js";

const root = join(import.meta.dirname, "../..");
const PIPELINES = ["hello_world", "basic", "first_pipeline", "bash_example", "train_models"];
let served: Served;

function node(...args: string[]) {
  const env = { ...process.env, DAGWIRE_URL: served.server.url, DAGWIRE_TOKEN: served.server.token };
  return promisify(execFile)(process.execPath, args, { cwd: root, env });
}

beforeAll(async () => {
  served = await serve(join(root, "examples/airflow/dags"), PIPELINES);
});
afterAll(() => served?.stop());

test.each(PIPELINES)("%s starts paused, then runs the interval that has just ended", async (dagId) => {
  const runs = () => served.client.runs.list({ dagId }).toArray();
  expect([(await served.client.dags.get(dagId))?.paused, await runs()]).toEqual([true, []]);
  await served.client.dags.unpause(dagId);
  await expect.poll(async () => (await runs()).at(-1)).toMatchObject({ type: "SCHEDULED", state: "SUCCESS" });
  const { logicalDate, interval } = (await runs()).at(-1);
  expect([logicalDate === interval.start, interval.start < interval.end]).toEqual([true, true]);
});

test("a service triggers one through generated types, which are up to date", async () => {
  await node("dist/src/cli/main.js", "generate", "--check", "--out", "examples/airflow/dags.generated.ts");
  await node("node_modules/typescript/bin/tsc", "-p", "examples/airflow");
  const { stdout } = await node("--import", "tsx", "examples/airflow/service.ts");
  expect(stdout).toBe("The run ended as SUCCESS: the best model is accurate.\n");
});
