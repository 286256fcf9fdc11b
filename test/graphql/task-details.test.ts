import { dag } from "dagwire";
import { describe, expect, it } from "vitest";
import { connect, createToken, PATIENT, serve } from "../server/support.js";
import { dialects } from "../support/databases.js";

const holding = (id) =>
  dag(id, {}, (d) => {
    d.approval("sign");
    d.task("hold", {
      pool: "db",
      run: (_, { signal }) => new Promise((resolve) => signal.addEventListener("abort", () => resolve(null))),
    });
  });

describe.each(dialects)("on %s", (dialect) => {
  it("shows who holds a pool, a run's approvals, each attempt's version and who marked a task", async () => {
    const { server, client } = await serve({ dialect, dags: [holding("mine"), holding("other")] });
    await client.pools.set("db", { slots: 2, description: "The warehouse" });
    const [mine, other] = [await client.runs.trigger("mine"), await client.runs.trigger("other")];
    const holders = async (reader) => (await reader.request("{ pools { holders { runId } } }")).pools[0].holders;
    await expect.poll(() => holders(client), PATIENT).toEqual([{ runId: mine.id }, { runId: other.id }]);
    const { secret } = await createToken(server, { role: "VIEWER", dagIds: ["mine"] });
    expect(await holders(connect(server.url, secret))).toEqual([{ runId: mine.id }]);
    expect(await client.approvals.list({ runId: other.id }).toArray()).toMatchObject([{ runId: other.id }]);

    for (const run of [mine, other]) await client.runs.mark(run, "SUCCESS", { taskIds: ["hold"] });
    expect(await client.tasks.get({ runId: mine.id, taskId: "hold" })).toMatchObject({
      markedBy: "admin",
      attempts: [{ version: { number: 1 } }],
    });

    expect(await client.pools.set("db", { slots: 3 })).toMatchObject({ description: "The warehouse" });
    expect(await client.pools.set("db", { slots: 3, description: null })).toMatchObject({ description: null });
  });
});
