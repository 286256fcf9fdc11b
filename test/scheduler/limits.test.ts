import { dag } from "dagwire";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { dialects } from "../support/databases.js";
import { holdAll, kinds, ME, MINUTE, run, T0, useRig } from "./rig.js";

const range = (length) => Array.from({ length }, (_, index) => index);
const wide = (id, width, task = {}, options = {}) =>
  dag(id, options, (d) => void d.task("t", { expand: { n: range(width) }, run, ...task }));
const setPool = (rig, name, slots) => rig.do((scheduler) => scheduler.setPool({ name, slots }, ME));

describe.each(dialects)("limits on %s", (dialect) => {
  test.each([
    ["a pool", { pool: "a" }, {}, "POOL"],
    ["a cap on the run's tasks", {}, { maxActiveTasks: 2 }, "MAX_ACTIVE_TASKS"],
    ["a cap on the task", { maxActiveTisPerDag: 2 }, {}, "TASK_LIMIT"],
  ])("a backlog behind %s hides no other work", async (_, task, options, kind) => {
    const dags = [wide("backlog", 1_000, { priorityWeight: 100, ...task }, options), wide("other", 100, { pool: "b" })];
    const rig = await useRig(dags, { dialect, hold: ({ dagId }) => dagId === "backlog" });
    await setPool(rig, "a", 2);
    await setPool(rig, "b", 10);
    const backlog = await rig.trigger("backlog");
    await rig.restart();
    expect((await rig.run(await rig.trigger("other"))).state).toBe("SUCCESS");
    expect(rig.held()).toHaveLength(2);
    expect(kinds(rig.whyTask(backlog, "t", 999))).toEqual([kind]);
  });

  test("a pool counts slots, can be resized, and holds tasks while it does not exist", async () => {
    const rig = await useRig([wide("d", 4, { pool: "p", poolSlots: 2 })], { dialect, hold: holdAll });
    const id = await rig.trigger("d");
    expect(rig.whyTask(id, "t", 0)[0].message).toContain('Pool "p" does not exist');
    await setPool(rig, "p", 3);
    expect(rig.held()).toHaveLength(1);
    await setPool(rig, "p", 6);
    const holders = rig.held().map(({ runId, taskId, mapIndex }) => ({ runId, taskId, mapIndex }));
    expect(rig.scheduler.stats().pools).toContainEqual({ name: "p", used: 6, waiting: 1, holders });
  });

  test("higher priorities go first, and DAGs of equal priority take turns", async () => {
    const dags = [wide("a", 3), wide("b", 3), wide("urgent", 2, { priorityWeight: 5 })];
    const rig = await useRig(dags, { dialect, concurrency: 1 });
    await rig.do((scheduler) =>
      scheduler.trigger(
        dags.map(({ id }) => ({ dagId: id })),
        ME,
      ),
    );
    expect(rig.starts.map(({ dagId }) => dagId)).toEqual(["urgent", "urgent", "a", "b", "a", "b", "a", "b"]);
  });

  test("the downstream weight rule adds up the tasks that follow", async () => {
    const forked = dag("d", { defaultArgs: { weightRule: "downstream" } }, (d) => {
      d.task("alone", { priorityWeight: 2, run });
      d.task("tail", { after: d.task("head", { run }), priorityWeight: 3, run });
    });
    const rig = await useRig([forked], { dialect, concurrency: 1 });
    await rig.trigger("d");
    expect(rig.starts.map(({ taskId }) => taskId)).toEqual(["head", "tail", "alone"]);
  });

  test("a rate limit spaces starts out across DAGs, and a restart grants no extra ones", async () => {
    const rateLimit = { limit: 2, period: "1m", key: "api" };
    const rig = await useRig([wide("a", 3, { rateLimit }), wide("b", 2, { rateLimit })], { dialect });
    const id = await rig.trigger("a");
    await rig.restart();
    await rig.trigger("b");
    expect(rig.whyTask(id, "t", 2)).toMatchObject([{ kind: "RATE_LIMIT", until: T0 + MINUTE }]);
    await rig.pass(10 * MINUTE);
    expect(rig.starts.map(({ at }) => (at - T0) / MINUTE)).toEqual([0, 0, 1, 1, 2]);
    expect(await rig.db.rateStart.count()).toBe(0);
  });

  test("queued runs start in order, however many wait in the store", async () => {
    const rig = await useRig([wide("d", 1, {}, { maxActiveRuns: 7, paused: true })], { dialect });
    const dates = range(700).map((index) => T0 - ((index * 37) % 700));
    await rig.do((scheduler) =>
      scheduler.trigger(
        dates.map((logicalDate) => ({ dagId: "d", logicalDate })),
        ME,
      ),
    );
    await rig.do((scheduler) => scheduler.setPaused("d", false, ME));
    expect(rig.starts.map(({ logicalDate }) => logicalDate)).toEqual(dates.toSorted());
  });

  test("one customer's queue does not hold up another's", async () => {
    const options = {
      params: z.object({ customer: z.string() }),
      concurrency: { key: "customer", limit: 2 },
      maxActiveRuns: 4,
    };
    const rig = await useRig([wide("d", 1, {}, options)], { dialect, hold: holdAll });
    const trigger = (customer, count) =>
      rig.do((scheduler) =>
        scheduler.trigger(
          range(count).map(() => ({ dagId: "d", params: { customer } })),
          ME,
        ),
      );
    const queued = (await trigger("big", 600)).at(-1).run.id;
    await rig.restart();
    await trigger("x".repeat(5_000), 3);
    const [{ run: last }] = await trigger("small", 1);
    expect(rig.held()).toHaveLength(4);
    expect(kinds(await rig.whyRun(queued))).toEqual(["CONCURRENCY_KEY", "MAX_ACTIVE_RUNS"]);
    expect(kinds(await rig.whyRun(last.id))).toEqual(["MAX_ACTIVE_RUNS"]);
  });

  test("a task says which queue or code it lacks a worker for", async () => {
    const rig = await useRig([wide("hosted", 1)], { dialect });
    for (const [id, task, message] of [
      ["elsewhere", { queue: "gpu" }, 'No worker serves the queue "gpu".'],
      ["unhosted", {}, `No worker on the queue "default" has this DAG's code.`],
    ]) {
      await rig.scheduler.register({ manifest: wide(id, 1, task).manifest }, ME);
      expect(await rig.whyRun(await rig.trigger(id))).toMatchObject([{ kind: "NO_WORKER", taskId: "t", message }]);
    }
  });
});
