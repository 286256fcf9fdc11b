import { dag } from "dagwire";
import { describe, expect, it } from "vitest";
import { withoutStacks } from "#src/api/access/stacks.js";
import { collect, connect, serve } from "../server/support.js";
import { dialects } from "../support/databases.js";

const throwing = dag("throwing", {}, (d) => {
  d.task("charge", {
    run: function chargeTheCard(_, { log }) {
      log.info("  at noon, as agreed");
      throw new Error("declined", { cause: new Error("no funds") });
    },
  });
});

describe.each(dialects)("on %s", (dialect) => {
  it("gives a run token the error and the log, but no stack", async () => {
    const { server, client } = await serve({ dialect, dags: [throwing] });
    const run = await client.runs.trigger("throwing");
    const { data } = await server.gql(`mutation { runTokenCreate(runId: "${run.id}") { secret } }`);
    const task = { runId: run.id, taskId: "charge" };
    const seenBy = async (reader) => {
      const followed = await collect(reader.logs.follow(task));
      const { run: read } = await reader.request(`{ run(id: "${run.id}") { taskInstances { nodes {
        error { message stack } attempts { error { stack } log { text } } } } } }`);
      return [followed.map(({ text }) => text).join(""), JSON.stringify(read)];
    };
    for (const text of await seenBy(connect(server.url, data.runTokenCreate.secret))) {
      expect(text).toMatch(/at noon, as agreed.*declined.*no funds/s);
      expect(text).not.toMatch(/chargeTheCard|\.ts|\.js/);
    }
    for (const text of await seenBy(client)) expect(text).toContain("chargeTheCard");
  });
});

it("leaves frames out wherever a page of the log ends", () => {
  const log = [
    "Error: declined",
    "    at charge (/srv/app/pay.js:1:2)",
    "Traceback (most recent call last):",
    '  File "/srv/app/pay.py", line 3, in charge',
    "    gateway.charge(card)",
    "ValueError: declined",
    "",
  ].join("\n");
  expect(withoutStacks(log)).toBe("Error: declined\nTraceback (most recent call last):\nValueError: declined\n");
  for (let cut = 0; cut < log.length; cut++) {
    const shown = withoutStacks(log.slice(0, cut)) + withoutStacks(log.slice(cut), log.slice(0, cut));
    expect(shown).toMatch(/^Error: declined\n.*Traceback.*ValueError: declined\n$/s);
    expect(shown).not.toMatch(/srv|pay|charge|card/);
  }
});
