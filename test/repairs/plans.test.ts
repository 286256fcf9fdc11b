import { dag } from "dagwire";
import { externalTask } from "dagwire/operators";
import { describe, expect, test, vi } from "vitest";
import { Pieces } from "#src/store/pieces.js";
import { DAY, holdAll, ME, MINUTE, run, T0, useRig } from "../scheduler/rig.js";
import { dialects } from "../support/databases.js";
import { journal, listed, staleIn } from "./support.js";

const WEEK = { schedule: "@daily", startDate: "2030-06-03", catchup: true };
const conflict = { code: "CONFLICT" };
const clearAll = (rig, request) =>
  rig.do((scheduler) => scheduler.repair({ action: "CLEAR", runs: { dagId: "d" }, ...request }, ME));

function versions(work, options = {}) {
  const version = (...ids) =>
    dag("d", options, (d) => {
      let after = [];
      for (const id of ids) after = d.task(id, { after, run: () => work(id) });
    });
  return [version("load"), version("load", "report")];
}

describe.each(dialects)("a plan on %s", (dialect) => {
  test("lists a new task, and does not hold across a deploy", async () => {
    const work = journal();
    const [before, after] = versions(work);
    const rig = await useRig([before], { dialect });
    const id = await rig.trigger("d");
    const clear = (more) => rig.repair(id, "CLEAR", { taskIds: ["load"], ...more });
    const early = await clear({ dryRun: true });
    await rig.deploy([after]);
    await expect(clear({ plan: early.plan })).rejects.toMatchObject(conflict);
    const preview = await clear({ dryRun: true });
    expect([listed(preview), work.done]).toEqual([["CLEARED load", "ADDED report"], ["load"]]);
    expect([early.moves, preview.moves]).toEqual([[], [{ dagId: "d", runId: id, from: 1, to: 2 }]]);
    await rig.restart();
    expect((await clear({ plan: preview.plan })).changes).toEqual(preview.changes);
    await expect(clear({ plan: preview.plan })).rejects.toMatchObject(conflict);
    expect(work.done).toEqual(["load", "load", "report"]);
  });

  test("does not hold once the run has moved on, or for another action", async () => {
    const work = journal();
    const rig = await useRig([versions(work)[1]], { dialect, hold: holdAll });
    const id = await rig.trigger("d");
    const { plan } = await rig.repair(id, "CLEAR", { dryRun: true });
    await expect(rig.repair(id, "FAILED", { plan })).rejects.toMatchObject(conflict);
    await rig.release();
    await expect(rig.repair(id, "CLEAR", { plan })).rejects.toMatchObject(conflict);
    await rig.release();
    expect(work.done).toEqual(["load", "report"]);
  });

  test("runs a new task over a week of history, and nothing else", async () => {
    const work = journal();
    const [before, after] = versions(work, WEEK);
    const rig = await useRig([before], { dialect });
    await rig.deploy([after]);
    expect((await clearAll(rig, { onlyFailed: true })).runs).toEqual([]);
    expect(listed(await clearAll(rig, { taskIds: ["report"] }))).toEqual(Array(7).fill("ADDED report"));
    expect(work.done).toEqual([...Array(7).fill("load"), ...Array(7).fill("report")]);
  });

  test("names a task that keeps a count made from old values, and can clear it too", async () => {
    const work = journal(2);
    const counting = dag("d", {}, (d) => {
      const rows = d.task("load", { expand: { n: [1, 2, 3] }, run: ({ n }) => work(n) });
      return d.task("count", { inputs: { rows }, triggerRule: "all_done", run: ({ rows }) => rows.length });
    });
    const rig = await useRig([counting], { dialect });
    const id = await rig.trigger("d");
    work.broken.clear();
    expect(staleIn(await rig.repair(id, "CLEAR", { onlyFailed: true, dryRun: true }))).toEqual(["count"]);
    await rig.repair(id, "CLEAR", { onlyFailed: true, includeStale: true });
    expect((await rig.run(id)).result).toBe("3");
  });

  test("a preview of a range reads no value", async () => {
    const large = dag("d", WEEK, (d) => {
      const item = d.task("list", { run: () => ["x".repeat(100_000)] });
      return d.task("m", { expand: { item }, run: ({ item }) => item });
    });
    const rig = await useRig([large], { dialect });
    await rig.restart();
    const reads = [vi.spyOn(Pieces.prototype, "get"), vi.spyOn(Pieces.prototype, "peek")];
    expect((await clearAll(rig, { taskIds: ["list"], dryRun: true })).runs).toHaveLength(7);
    for (const read of reads) expect(read).not.toHaveBeenCalled();
    await clearAll(rig, { taskIds: ["list"] });
    expect(reads[0]).toHaveBeenCalled();
    vi.restoreAllMocks();
  });

  test("clearing what failed in a run that timed out runs what the timeout skipped", async () => {
    const work = journal();
    const rig = await useRig([versions(work, { dagrunTimeout: "1m" })[1]], { dialect, hold: ({ at }) => at === T0 });
    const id = await rig.trigger("d");
    await rig.pass(2 * MINUTE);
    await rig.repair(id, "CLEAR", { onlyFailed: true });
    expect([(await rig.run(id)).state, work.done]).toEqual(["SUCCESS", ["load", "report"]]);
  });

  test("follows sensors into other DAGs, in order and no further than its caller may go", async () => {
    const work = journal();
    const follower = (id, waitsFor) =>
      dag(id, {}, (d) => {
        d.task("unrelated", { run });
        d.task("use", { after: d.sensor("wait", { run: externalTask(waitsFor) }), run: () => work(id) });
      });
    const second = follower("second", { dagId: "d", taskIds: "report", executionDelta: "1d" });
    const rig = await useRig([versions(work)[1], second, follower("third", { dagId: "second" })], { dialect });
    const id = await rig.trigger("d", { logicalDate: T0 - DAY });
    for (const dagId of ["second", "third"]) await rig.trigger(dagId, { logicalDate: T0 });
    const request = { taskIds: ["load"], downstream: true, otherDags: true };
    const limited = rig.repair(id, "CLEAR", { ...request, scope: new Set(["d", "second"]) });
    await expect(limited).rejects.toMatchObject({ code: "FORBIDDEN" });
    work.done.length = 0;
    const { changes } = await rig.repair(id, "CLEAR", request);
    expect(changes.map(({ dagId, taskId }) => `${dagId}.${taskId}`).join(" ")).toBe(
      "d.load d.report second.wait second.use third.wait third.use",
    );
    expect(work.done).toEqual(["load", "report", "second", "third"]);
  });
});
