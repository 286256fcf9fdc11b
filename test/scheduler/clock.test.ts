import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { testCluster } from "../failover/support.js";
import { testProject } from "../runner/project.js";
import { until } from "../support/cluster.js";
import { dialects } from "../support/databases.js";

const DAY = 86_400_000;
/** Loaded into a server before its own code. The file `offset` then says how wrong the machine's clock is. */
const WRONG_CLOCK = `
  import { readFileSync } from "node:fs";
  const now = Date.now;
  let offset = 0;
  setInterval(() => { offset = Number(readFileSync(new URL("offset", import.meta.url), "utf8") || offset); }, 10).unref();
  Date.now = () => now() + offset;`;
const dagsWith = (retryDelay) => `
  import { dag } from "dagwire";
  export const flaky = dag("flaky", {}, (d) => d.task("t", { retries: 1, retryDelay: "${retryDelay}", run(_, { attempt }) {
    if (attempt === 1) throw new Error("Once.");
  } }));
  export const patient = dag("patient", { dagrunTimeout: "1h" }, (d) => d.approval("review", { timeout: "1h" }));
  export const ticking = dag("ticking", { schedule: { every: "1s" } }, (d) => d.task("tick"));`;

async function open(dialect, retryDelay = "3s") {
  const { dags: folder } = testProject({ "clock.mjs": WRONG_CLOCK, offset: "0" });
  const env = { NODE_OPTIONS: `--import ${pathToFileURL(join(folder, "clock.mjs"))}` };
  const { cluster, client } = await testCluster(dialect, { "dags.ts": dagsWith(retryDelay) }, { env });
  await cluster.start(1);
  const leader = await cluster.leader();
  const logged = (text, times = 1) => until(`"${text}" in the log`, () => leader.output.split(text).length > times);
  const shift = (ms) => writeFileSync(join(folder, "offset"), String(ms));
  const failedOnce = async () => {
    const run = await client.runs.trigger("flaky");
    await until(
      "the failure",
      async () => (await client.tasks.get({ runId: run.id, taskId: "t" }))?.attempts[0]?.outcome,
    );
    return run;
  };
  const expectToday = async (retried) => {
    const since = Date.now();
    expect((await client.runs.wait(retried)).state).toBe("SUCCESS");
    const { logicalDate } = await client.runs.get(await client.runs.trigger("flaky"));
    expect(Math.abs(Date.parse(logicalDate) - Date.now())).toBeLessThan(DAY / 24);
    await until("a scheduled run", async () =>
      (await client.runs.list({ dagIds: ["ticking"] }).toArray(100)).some(
        (run) => Date.parse(run.logicalDate) > since && Date.parse(run.logicalDate) < since + DAY / 24,
      ),
    );
  };
  return { client, shift, logged, failedOnce, expectToday };
}

describe.each(dialects)("a server's clock on %s", (dialect) => {
  test("that runs a day ahead for a moment times nothing out, dates nothing and is logged", async () => {
    const { client, shift, logged, failedOnce, expectToday } = await open(dialect);
    const patient = await client.runs.trigger("patient");
    shift(DAY);
    await logged("clock has jumped");
    const retried = await failedOnce();
    shift(0);
    await logged("clock has been put right");
    await expectToday(retried);
    expect((await client.runs.get(patient)).state).toBe("RUNNING");
    const dates = (await client.runs.list().toArray()).map(({ logicalDate }) => Date.parse(logicalDate));
    expect(Math.max(...dates)).toBeLessThan(Date.now() + DAY / 24);
  });

  test("that has been believed, and is then put back, leaves no retry or schedule in tomorrow", async () => {
    const { client, shift, logged, failedOnce, expectToday } = await open(dialect, "10s");
    shift(DAY);
    await logged("follows the machine's new time");
    const retried = await failedOnce();
    expect(Date.parse((await client.runs.get(retried)).logicalDate)).toBeGreaterThan(Date.now() + DAY / 2);
    shift(0);
    await logged("follows the machine's new time", 2);
    await expectToday(retried);
  });
});
