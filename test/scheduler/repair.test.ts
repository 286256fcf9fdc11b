import { dag } from "dagwire";
import { describe, expect, test } from "vitest";
import { dialects } from "../support/databases.js";
import { DAY, fail, ME, run, T0, useRig } from "./rig.js";

const listed = ({ changes }) => changes.map(({ taskId, from, to }) => `${taskId}: ${from} > ${to}`);

function brokenChain(options = {}, first = {}) {
  const state = { broken: true };
  const chain = dag("d", options, (d) => {
    const a = d.task("a", { run: () => (state.broken ? fail() : 1), ...first });
    d.task("c", { after: d.task("b", { after: a, run }), run });
  });
  return { state, chain };
}

describe.each(dialects)("repair on %s", (dialect) => {
  test("running only the failed task again lets its dependants run, as the preview says", async () => {
    const { state, chain } = brokenChain({}, { retries: 1, retryDelay: "0s" });
    const rig = await useRig([chain], { dialect });
    const id = await rig.trigger("d");
    const preview = await rig.repair(id, "CLEAR", { taskIds: ["a"], dryRun: true });
    expect(listed(preview)).toEqual(["a: FAILED > NONE", "b: UPSTREAM_FAILED > NONE", "c: UPSTREAM_FAILED > NONE"]);
    expect((await rig.run(id)).state).toBe("FAILED");
    expect((await rig.repair(id, "CLEAR", { taskIds: ["a"] })).changes).toEqual(preview.changes);
    state.broken = false;
    await rig.repair(id, "CLEAR", { onlyFailed: true });
    expect((await rig.run(id)).state).toBe("SUCCESS");
    expect(await rig.outcomes(id, "a")).toEqual(["FAILED", "FAILED", "FAILED", "FAILED", "SUCCESS"]);
  });

  test("marking a task and all after it as failed runs nothing", async () => {
    const rig = await useRig([brokenChain().chain], { dialect });
    const id = await rig.trigger("d");
    await rig.repair(id, "FAILED", { taskIds: ["a"], downstream: true });
    expect(await rig.states(id)).toEqual({ a: "FAILED", b: "FAILED", c: "FAILED" });
    expect(rig.starts).toHaveLength(1);
    expect((await rig.run(id)).state).toBe("FAILED");
  });

  test("marking a task as a success lets the rest run, and marking the run ends it", async () => {
    const rig = await useRig([brokenChain().chain], { dialect });
    const [one, other] = [await rig.trigger("d"), await rig.trigger("d")];
    await rig.repair(one, "SUCCESS", { taskIds: ["a"] });
    await rig.repair(other, "SUCCESS");
    expect(rig.starts.map(({ taskId }) => taskId)).toEqual(["a", "a", "b", "c"]);
    expect(await rig.runStates("d")).toEqual(["SUCCESS", "SUCCESS"]);
    await expect(rig.repair(one, "CLEAR", { taskIds: ["z"] })).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
  });

  test("marking a run as a success gives it its result at once, even while the DAG is paused", async () => {
    const rig = await useRig(
      [dag("d", {}, (d) => ({ good: d.task("good", { run: () => 1 }), bad: d.task("bad", { run: fail }) }))],
      { dialect },
    );
    const id = await rig.trigger("d");
    await rig.scheduler.setPaused("d", true, ME);
    await rig.restart();
    expect((await rig.repair(id, "SUCCESS")).runs[0].run).toMatchObject({ state: "SUCCESS", result: '{"good":1}' });
  });

  test("clearing the past does not deadlock a DAG whose only slot waits for it", async () => {
    const { state, chain } = brokenChain(
      { schedule: "@daily", startDate: "2030-06-07", catchup: true, maxActiveRuns: 1 },
      { dependsOnPast: true },
    );
    const rig = await useRig([chain], { dialect });
    const [first, second] = await rig.runs("d");
    expect(await rig.whyRun(second.id)).toMatchObject([{ kind: "PREVIOUS_RUN", runId: first.id, taskIds: ["a"] }]);
    state.broken = false;
    await rig.do((scheduler) =>
      scheduler.repair({ action: "CLEAR", runs: { dagId: "d", from: T0 - 9 * DAY, to: T0 }, onlyFailed: true }, ME),
    );
    expect(await rig.runStates("d")).toEqual(["SUCCESS", "SUCCESS", "SUCCESS"]);
  });

  test("a cleared list gives its mapped task the new length, and old instances keep their attempts", async () => {
    const lists = [[1, 2, 3], [7], [], [4, 5]];
    const mapped = dag("d", {}, (d) =>
      d.task("m", { expand: { n: d.task("list", { run: () => lists.shift() }) }, run: ({ n }) => n }),
    );
    const rig = await useRig([mapped], { dialect });
    const id = await rig.trigger("d");
    for (const result of ["[7]", "[]", "[4,5]"]) {
      await rig.repair(id, "CLEAR", { taskIds: ["list"], downstream: true });
      expect((await rig.run(id)).result).toBe(result);
    }
    expect(await rig.states(id)).toEqual({
      list: "SUCCESS",
      "m[0]": "SUCCESS",
      "m[1]": "SUCCESS",
      ...Object.fromEntries([2, 3, 4, 5].map((index) => [`m[${index}]`, "REMOVED"])),
    });
    expect(await rig.outcomes(id, "m")).toHaveLength(6);
  });

  test("clearing work between a setup and its teardown runs those again too", async () => {
    const cluster = dag("d", {}, (d) => {
      const up = d.task("up", { setup: true, run });
      d.task("down", { teardown: true, after: [up, d.task("work", { after: up, run })], run });
    });
    const rig = await useRig([cluster], { dialect });
    await rig.repair(await rig.trigger("d"), "CLEAR", { taskIds: ["work"] });
    expect(rig.starts.map(({ taskId }) => taskId)).toEqual(["up", "work", "down", "up", "work", "down"]);
  });

  test("a run keeps its version through a deploy, and never turns green with a task undone", async () => {
    const version = (withB) =>
      dag("d", {}, (d) => {
        const a = d.task("a", { run: () => withB });
        if (withB) d.task("b", { after: a, run: fail, retries: 1, retryDelay: "1m" });
      });
    const rig = await useRig([version(true)], { dialect });
    const id = await rig.trigger("d");
    await rig.deploy([version(false)]);
    await rig.pass(DAY);
    expect(await rig.whyRun(id)).toMatchObject([
      { kind: "NO_WORKER", taskId: "b", message: expect.stringContaining("version 1") },
    ]);
    await rig.repair(id, "CLEAR", { taskIds: ["a"] });
    expect(await rig.states(id)).toEqual({ a: "SUCCESS", b: "REMOVED" });
    expect((await rig.run(id)).state).toBe("SUCCESS");
  });

  test("a retry moves to the fixed code once its own has gone, if it reads no stored value, and a rollback is current again", async () => {
    const version = (body) => dag("d", {}, (d) => d.task("t", { run: body, retries: 1, retryDelay: "1m" }));
    const rig = await useRig([version(fail)], { dialect });
    const id = await rig.trigger("d");
    await rig.deploy([version(() => "fixed")]);
    await rig.pass(DAY);
    expect(await rig.run(id)).toMatchObject({ result: '"fixed"', versionKey: 2 });
    await rig.deploy([version(fail)]);
    expect(await rig.db.dag.findFirst()).toMatchObject({ versionKey: 1, versionCount: 2 });
  });
});
