import { dag } from "dagwire";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { TaskReads } from "#src/store/reads/tasks.js";
import { dialects } from "../support/databases.js";
import { HOUR, holdAll, kinds, ME, MINUTE, run, T0, useRig } from "./rig.js";

const params = z.object({ id: z.number(), customer: z.string().default("a") });
const order = (options = {}) =>
  dag("order", { params, ...options }, (d) => {
    d.task("finish", { after: d.receive("pay", { key: "id", messages: { paid: z.null() } }), run });
  });
const triggerMany = async (rig, count, from = 0) => {
  const requests = Array.from({ length: count }, (_, index) => ({ dagId: "order", params: { id: from + index } }));
  return (await rig.do((scheduler) => scheduler.trigger(requests, ME))).map(({ run }) => run.id);
};

describe.each(dialects)("runs that only wait, on %s", (dialect) => {
  test("leave memory and the default limit, and are admitted ahead of new runs when they wake", async () => {
    const rig = await useRig([order()], { dialect, hold: holdAll });
    const runIds = await triggerMany(rig, 40);
    expect(await rig.runStates("order")).toEqual(Array(40).fill("RUNNING"));
    expect(await rig.db.run.count({ where: { resident: true } })).toBe(0);
    for (let id = 0; id < 16; id++) await rig.send("order", "paid", id);
    const [fresh] = await triggerMany(rig, 1, 100);
    await rig.send("order", "paid", 30);
    expect(kinds(await rig.whyRun(runIds[30]))).toEqual(["MAX_ACTIVE_RUNS"]);
    await rig.release(({ runId }) => runId === runIds[0]);
    expect(rig.held().map(({ runId }) => runId)).toEqual([...runIds.slice(1, 16), runIds[30]]);
    expect((await rig.run(fresh)).state).toBe("QUEUED");
  });

  test("are explained together in one read", async () => {
    const rig = await useRig([order()], { dialect });
    await triggerMany(rig, 20);
    const rows = await rig.runs("order");
    const reads = vi.spyOn(TaskReads.prototype, "instances");
    onTestFinished(() => reads.mockRestore());
    const reasons = await Promise.all(rows.map((row) => rig.scheduler.whyRunWaits(row)));
    expect(reasons.map(([{ key }]) => key)).toEqual(rows.map(({ params }) => String(JSON.parse(params).id)));
    expect(reads).toHaveBeenCalledTimes(1);
  });

  test("count against a limit that the author wrote, across a restart", async () => {
    const rig = await useRig([order({ maxActiveRuns: 2 })], { dialect });
    await triggerMany(rig, 3);
    await rig.restart();
    expect(await rig.runStates("order")).toEqual(["RUNNING", "RUNNING", "QUEUED"]);
    await rig.send("order", "paid", 1);
    expect(await rig.runStates("order")).toEqual(["RUNNING", "SUCCESS", "RUNNING"]);
  });

  test("keep their concurrency key, across a restart", async () => {
    const rig = await useRig([order({ concurrency: { key: "customer", limit: 1 } })], { dialect });
    await triggerMany(rig, 1);
    await rig.restart();
    await rig.pass(MINUTE);
    await triggerMany(rig, 1, 1);
    await rig.trigger("order", { params: { id: 2, customer: "b" } });
    expect(await rig.runStates("order")).toEqual(["RUNNING", "QUEUED", "RUNNING"]);
    await rig.send("order", "paid", 0);
    expect(await rig.runStates("order")).toEqual(["SUCCESS", "RUNNING", "RUNNING"]);
  });

  test("count if they are scheduled", async () => {
    const options = { schedule: { every: "1m" }, catchup: true, startDate: new Date(T0 - 20 * MINUTE) };
    const rig = await useRig([dag("slow", options, (d) => d.wait("pause", { for: "1h" }))], { dialect });
    expect(await rig.runStates("slow")).toEqual(Array(16).fill("RUNNING"));
  });

  test("still time out, and can be marked", async () => {
    const rig = await useRig([order({ dagrunTimeout: "1h" })], { dialect });
    const [, marked] = await triggerMany(rig, 2);
    await rig.repair(marked, "SUCCESS", { taskIds: ["pay"] });
    await rig.restart();
    await rig.pass(HOUR);
    expect(await rig.runStates("order")).toEqual(["FAILED", "SUCCESS"]);
    expect(await rig.db.messageWait.count()).toBe(0);
  });

  test("wait for a time or a duration that a task computed", async () => {
    const trial = dag("trial", {}, (d) => {
      const first = d.wait("until", { until: d.task("end", { run: () => new Date(T0 + HOUR).toISOString() }) });
      d.task("last", { after: d.wait("for", { after: first, for: d.task("grace", { run: () => "30m" }) }), run });
    });
    const wrong = dag("wrong", {}, (d) => d.wait("until", { until: d.task("end", { run: () => "soon" }) }));
    const rig = await useRig([trial, wrong], { dialect });
    await rig.trigger("trial");
    await rig.restart();
    await rig.pass(2 * HOUR);
    expect(rig.starts.at(-1)).toMatchObject({ taskId: "last", at: T0 + 90 * MINUTE });
    const failed = await rig.db.taskInstance.findFirst({
      where: { runId: await rig.trigger("wrong"), state: "FAILED" },
    });
    expect(failed.error).toMatch(/soon/);
  });
});
