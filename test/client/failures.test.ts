import { dag } from "dagwire";
import { describe, expect, it } from "vitest";
import { dagwire } from "../cli/support.js";
import { connect, serve } from "../server/support.js";
import { dialects } from "../support/databases.js";

class Declined extends Error {
  name = "Declined";
  code = 402;
  card = { last4: "4242", note: "key hunter2-hunter2", apiKey: "unknown to the worker" };
  request = new URL("https://pay.example");
  body = "x".repeat(20_000);
  retryable = false;
}

const paying = dag("paying", {}, (d) => {
  const charge = d.task("charge", {
    async run(_, { mask, log }) {
      mask("hunter2-hunter2");
      log("first\nsecond");
      await new Promise((resolve) => setTimeout(resolve, 120));
      throw new Declined("The card was declined");
    },
  });
  d.task("apologise", { after: charge, triggerRule: "all_done", run: () => Promise.reject(new Error("Later")) });
});

describe.each(dialects)("on %s", (dialect) => {
  it("gives a wait the first task that failed, with its error's code and plain fields", async () => {
    const { server, client } = await serve({ dialect, dags: [paying] });
    const run = await client.runs.trigger("paying");
    const error = { name: "Declined", message: "The card was declined", code: "402" };
    const fields = { card: { last4: "4242", note: "key ***", apiKey: "***" }, retryable: false };
    const failedTask = { taskId: "charge", mapIndex: -1, attempt: 1, error: { ...error, fields } };
    expect((await client.runs.wait(run)).failedTask).toEqual(failedTask);
    const browser = connect(server.url, (await client.tokens.createForRun(run)).secret);
    expect((await browser.runs.wait(run)).failedTask.error).toEqual({ ...error, fields: null });
  });

  it("gives each line of a log the time at which it was written", async () => {
    const { server, client } = await serve({ dialect, dags: [paying] });
    const before = new Date().toISOString();
    const { id: runId } = await client.runs.wait(await client.runs.trigger("paying"));
    const task = { runId, taskId: "charge" };
    const lines = (await client.logs.read(task, { times: true })).trimEnd().split("\n");
    expect(`${lines.map((line) => line.slice(25)).join("\n")}\n`).toBe(await client.logs.read(task));
    const [first, second, third] = lines.map((line) => line.slice(0, 24));
    expect([before <= first, first === second, second < third, third <= new Date().toISOString()]).not.toContain(false);
    const { stdout } = await dagwire(["tasks", "logs", runId, "charge", "--times", "--data", server.data]);
    expect(stdout).toContain(`${first} first\n`);
  });
});
