import { dag } from "dagwire";
import { describe, expect, test } from "vitest";
import { dialects } from "../support/databases.js";
import { run, T0, useRig } from "./rig.js";

const dags = [
  dag("parent", {}, (d) => void ["a", "b", "c"].map((id) => d.task(id, { run }))),
  dag("child", {}, (d) => d.task("t", { run })),
];

describe.each(dialects)("on %s", (dialect) => {
  test.each([
    [true, 1],
    [false, 3],
  ])("tasks that trigger one logical date, with alone: %s, make %i of its runs", async (alone, count) => {
    const rig = await useRig(dags, { dialect, hold: ({ dagId }) => dagId === "parent" });
    await rig.trigger("parent");
    const trigger = (task) =>
      task.request({
        op: "runTrigger",
        dagId: "child",
        key: task.taskId,
        params: "{}",
        logicalDate: T0,
        reset: false,
        alone,
      });
    const [a, b, c] = rig.held();
    // The first two meet in one pass, and the third comes after its commit.
    const replies = [...(await Promise.all([a, b].map(trigger))), await trigger(c)];

    expect(await rig.runs("child")).toHaveLength(count);
    const later = alone ? { existed: true, rival: expect.objectContaining({ key: a.taskId }) } : { existed: false };
    expect(replies).toEqual([{ existed: false }, later, later]);
    // As when its reply was lost.
    expect(await trigger(a)).toEqual({ existed: false });
  });
});
