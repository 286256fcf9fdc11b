import { dag } from "dagwire";
import { describe, expect, test } from "vitest";
import { ME, MINUTE, run, useRig } from "../scheduler/rig.js";
import { dialects } from "../support/databases.js";
import { journal } from "./support.js";

const cluster = (options, work = run) =>
  dag("d", options, (d) => {
    const up = d.task("up", { setup: true, run });
    const job = d.task("job", { after: up, run: work, retries: 1, retryDelay: "1m" });
    const slow = d.task("slow", { after: up, run });
    d.task("down", { teardown: true, after: [up, job, d.task("last", { after: slow, run })], run });
  });
const hold = ({ taskId, attempt }) => (taskId === "slow" || taskId === "down") && attempt === 1;

describe.each(dialects)("ending a run early on %s", (dialect) => {
  test("only the action of that name stops a cancelled run's teardowns", async () => {
    const rig = await useRig([cluster({ dagrunTimeout: "5m" })], { dialect, hold });
    const id = await rig.trigger("d");
    const stop = () => rig.do((scheduler) => scheduler.stopTeardowns(id, ME));
    await expect(stop()).rejects.toMatchObject({ code: "CONFLICT" });
    await rig.cancel(id);
    expect((await rig.cancel(id)).run).toMatchObject({ state: "RUNNING", ending: "CANCELLED" });
    expect((await rig.states(id)).down).toBe("RUNNING");
    expect((await stop()).run).toMatchObject({ state: "CANCELLED", ending: null });
    expect((await rig.states(id)).down).toBe("CANCELLED");
    expect((await stop()).run.state).toBe("CANCELLED");
  });

  test("marking a run that is ending leaves its teardowns running", async () => {
    const rig = await useRig([cluster({})], { dialect, hold });
    const id = await rig.trigger("d");
    await rig.cancel(id);
    await rig.repair(id, "FAILED");
    await rig.release();
    expect([(await rig.run(id)).state, (await rig.states(id)).down]).toEqual(["FAILED", "SUCCESS"]);
  });

  test("failFast waits for the last retry, stops the rest, tears down, and can be repaired", async () => {
    const work = journal("job");
    const rig = await useRig([cluster({ failFast: true }, () => work("job"))], { dialect, hold });
    const id = await rig.trigger("d");
    expect((await rig.states(id)).slow).toBe("RUNNING");
    await rig.pass(2 * MINUTE);
    await rig.release();
    expect(await rig.states(id)).toEqual({
      up: "SUCCESS",
      job: "FAILED",
      slow: "FAILED",
      last: "SKIPPED",
      down: "SUCCESS",
    });
    expect(await rig.run(id)).toMatchObject({ state: "FAILED", error: expect.stringContaining("job") });
    work.broken.clear();
    await rig.repair(id, "CLEAR", { onlyFailed: true });
    expect(new Set(Object.values(await rig.states(id)))).toEqual(new Set(["SUCCESS"]));
  });
});
