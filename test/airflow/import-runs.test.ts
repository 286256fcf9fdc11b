import { createClient, dag } from "dagwire";
import { expect, onTestFinished, test } from "vitest";
import { dialects } from "../support/databases.js";
import { startTestServer } from "../support/server.js";

const day = (n: number) => `2024-01-0${n}T00:00:00.000Z`;
const ended = (n: number, state = "SUCCESS") => ({
  key: `scheduled__${n}`,
  type: "SCHEDULED",
  state,
  logicalDate: day(n),
  intervalStart: day(n),
  intervalEnd: day(n + 1),
  tasks: [
    { taskId: "work", state },
    { taskId: "gone", state },
  ],
});

test.each(dialects)("imported runs are stored once, survive a restart and can be cleared, on %s", async (dialect) => {
  const options = { schedule: "@daily", startDate: day(1), endDate: day(4), catchup: true, paused: true };
  const daily = dag("daily", options, (d) => d.task("work", { dependsOnPast: true, run: () => 1 }));
  const server = await startTestServer({ dialect, dags: [daily] });
  const client = createClient(server);
  onTestFinished(() => client.close().then(() => server.stop()));
  const runs = () => client.runs.list().toArray();

  await expect(client.runs.import(daily, [ended(1, "RUNNING")])).rejects.toThrow("must have ended");
  expect(await client.runs.import(daily, [ended(3, "FAILED"), ended(2), { ...ended(2), key: "twin" }])).toBe(2);
  expect(await client.runs.import(daily, [ended(2), { ...ended(3), key: "again" }])).toBe(0);
  await server.restart();
  await client.dags.unpause(daily);
  await expect.poll(async () => (await runs()).map((run) => run.logicalDate)).toEqual([day(4), day(3), day(2)]);
  await client.runs.clear((await runs())[1]);
  await expect.poll(async () => (await runs()).map((run) => run.state)).toEqual(Array(3).fill("SUCCESS"));
});
