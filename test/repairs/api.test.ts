// Repairs and backfills as users reach them: through the client and the command line.
import { setTimeout as sleep } from "node:timers/promises";
import { createClient, dag, startWorker } from "dagwire";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { dagwire } from "../cli/support.js";
import { collect } from "../client/support.js";
import { dialects } from "../support/databases.js";
import { startTestServer } from "../support/server.js";
import { journal } from "./support.js";

const run = () => {};

describe.each(dialects)("on %s", (dialect) => {
  const work = journal("load", "day 2");
  const secret = dag("secret", {}, (d) => d.task("load", { run: () => work("load") }));
  const dags = [
    dag("outer", {}, (d) =>
      d.task("count", { after: d.subDag("inner", { dag: secret }), triggerRule: "all_done", run }),
    ),
    dag("nightly", { schedule: "0 1 * * *", timezone: "Europe/Paris", startDate: "2999-01-01" }, (d) => {
      d.task("day", { run: (_, { logicalDate }) => work(`day ${logicalDate.day}`) });
      d.task("other", { run });
    }),
    dag("saga", {}, (d) => {
      const made = d.task("make", { run: () => "m-1", undo: (id, { log }) => log.info(`Removed ${id}`) });
      d.task("fail", { after: made, run: () => Promise.reject(new Error("No.")) });
    }),
    dag("stuck", {}, (d) => {
      const undo = (_, { signal }) => new Promise((resolve) => signal.addEventListener("abort", resolve));
      d.task("fail", { after: d.task("make", { run, undo }), run: () => Promise.reject(new Error("No.")) });
    }),
    dag("quick", {}, (d) => d.task("t", { run })),
    dag("cluster", {}, (d) => {
      const up = d.task("up", { setup: true, run });
      d.approval("down", { teardown: true, after: [up, d.approval("job", { after: up })] });
    }),
  ];
  let [server, client, worker] = [];
  const cli = async (...args) => dagwire(args, { env: { DAGWIRE_URL: server.url, DAGWIRE_TOKEN: server.token } });

  beforeAll(async () => {
    server = await startTestServer({ dialect });
    client = createClient({ url: server.url, token: server.token });
    worker = await startWorker({ url: server.url, token: server.token, dags });
  });
  afterAll(async () => {
    await worker.stop();
    await client.close();
    await server.stop();
  });

  test.each(["clear", "mark"])("a successful attempt reads the same after a %s", async (repair) => {
    const { id: runId } = await client.runs.wait(await client.runs.trigger("quick"));
    const attempts = async () => (await client.tasks.get({ runId, taskId: "t" })).attempts;
    const [first, ...none] = await attempts();
    expect(first).toMatchObject({ number: 1, outcome: "SUCCESS", endedAt: expect.any(String) });
    expect(none).toEqual([]);
    await sleep(5);
    await (repair === "mark" ? client.runs.mark(runId, "FAILED", { taskIds: ["t"] }) : client.runs.clear(runId));
    await expect.poll(async () => (await client.runs.get(runId)).state).toBe(repair === "mark" ? "FAILED" : "SUCCESS");
    const again = repair === "clear" ? [expect.objectContaining({ number: 2, outcome: "SUCCESS" })] : [];
    expect(await attempts()).toEqual([first, ...again]);
  });

  test("a preview names stale tasks, hides a child that the token cannot see, and is confirmed once", async () => {
    const { id } = await client.runs.wait(await client.runs.trigger("outer"));
    const { secret: token } = await client.tokens.create({ name: "limited", role: "OPERATOR", dagIds: ["outer"] });
    const limited = createClient({ url: server.url, token });
    const hidden = await limited.runs.clear(id, { onlyFailed: true, dryRun: true });
    await limited.close();
    expect(hidden.changes).toMatchObject([{ dagId: "outer", taskId: "inner", kind: "CLEARED", parentRunId: null }]);

    const { stdout } = await cli("runs", "clear", id, "--only-failed", "--dry-run");
    expect(stdout).toMatch(/secret +\w+ +load +FAILED +NONE +cleared/);
    expect(stdout).toContain("These keep a result made from old values: count.");
    const [, plan] = /--plan (\w+)/.exec(stdout);
    work.broken.delete("load");
    expect(await cli("runs", "clear", id, "--only-failed", "--plan", plan)).toMatchObject({ code: 0 });
    await client.runs.wait(id);
    await expect(client.runs.clear(id, { onlyFailed: true, plan })).rejects.toMatchObject({ code: "CONFLICT" });
    expect(work.done).toEqual(["load"]);
  });

  test("a range that ends at a bare date has that day, and a backfill keeps its record", async () => {
    const range = { from: "2024-03-01", to: "2024-03-03" };
    const dates = { from: "2024-03-01T00:00:00.000Z", to: "2024-03-03T00:00:00.000Z" };
    expect(await client.backfills.preview("nightly", range)).toMatchObject({
      ...dates,
      total: 3,
      timezone: "Europe/Paris",
    });
    expect(await client.backfills.preview("nightly", { ...range, to: "2024-03-03T00:00" })).toMatchObject({ total: 2 });
    const ended = async (options) => {
      const { id } = await client.backfills.create("nightly", { ...range, ...options });
      return (await collect(client.backfills.watch(id))).at(-1);
    };
    const first = await ended({ taskIds: ["day"] });
    expect(first).toMatchObject({ taskIds: ["day"], progress: { succeeded: 2, failed: 1 } });
    work.broken.clear();
    expect((await ended({ reprocess: "FAILED" })).progress).toMatchObject({ succeeded: 3 });
    expect(await client.backfills.get(first.id)).toEqual(first);
    const { data } = await server.gql(`{ backfill(id: "${first.id}") { runs { totalCount nodes { state } } } }`);
    expect(data.backfill.runs).toEqual({ totalCount: 3, nodes: Array(3).fill({ state: "SUCCESS" }) });
    expect((await client.runs.clear({ dagId: "nightly", ...range }, { dryRun: true })).runs).toHaveLength(3);
  });

  test("an instance links to its undo, which has its own log", async () => {
    const { id } = await client.runs.wait(await client.runs.trigger("saga"));
    const fields = "task { hasUndo } undo { taskId state task { id } attempts { log { text } } }";
    const { data } = await server.gql(`{ taskInstance(task: { runId: "${id}", taskId: "make" }) { ${fields} } }`);
    const attempts = [{ log: { text: expect.stringContaining("Removed m-1") } }];
    expect(data.taskInstance).toMatchObject({
      task: { hasUndo: true },
      undo: { taskId: "make.undo", state: "SUCCESS", attempts },
    });
  });

  test("a run that is being cancelled says so, and how to stop its teardowns", async () => {
    const { id } = await client.runs.trigger("cluster");
    for await (const _ of client.events.watch({ runId: id, taskId: "job", states: ["DEFERRED"] })) break;
    expect((await cli("runs", "cancel", id)).stdout).toContain(`dagwire runs stop-teardowns ${id}`);
    const cancelling = await client.runs.get(id);
    expect(cancelling).toMatchObject({ state: "RUNNING", ending: "CANCELLED" });
    expect(cancelling.waitingFor[0].message).toContain("is being cancelled");
    expect(await client.runs.stopTeardowns(id)).toMatchObject({ state: "CANCELLED", ending: null });
  });

  test("a run that has failed says how it will end while it is undone", async () => {
    const { id } = await client.runs.trigger("stuck");
    for await (const _ of client.events.watch({ runId: id, taskId: "make.undo", states: ["RUNNING"] })) break;
    const undoing = await client.runs.get(id);
    expect(undoing).toMatchObject({ state: "RUNNING", ending: "FAILED" });
    expect(undoing.waitingFor[0].message).toContain("will end as FAILED");
    expect(await client.runs.stopTeardowns(id)).toMatchObject({ state: "FAILED", ending: null });
  });

  test("a repaired run's duration leaves out the time for which it lay idle", async () => {
    const { id } = await client.runs.wait(await client.runs.trigger("quick"));
    await sleep(300);
    await client.runs.clear(id);
    await client.runs.wait(id);
    const { startedAt, restartedAt, endedAt, durationMs } = await client.runs.get(id);
    expect(+new Date(endedAt) - +new Date(startedAt) - durationMs).toBeGreaterThan(250);
    expect(durationMs).toBe(new Date(endedAt) - new Date(restartedAt));
  });
});
