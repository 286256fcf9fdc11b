import { dag } from "dagwire";
import { triggerDag } from "dagwire/operators";
import { describe, expect, test } from "vitest";
import { MINUTE, useRig } from "../scheduler/rig.js";
import { dialects } from "../support/databases.js";
import { journal, listed } from "./support.js";

function shop(work, { orders = [1, 1], receipt = false, ...options } = {}) {
  const child = dag("child", {}, (d) => {
    const charge = d.task("charge", { run: (_, { params }) => work(`charge ${params.order}`) });
    if (receipt) d.task("receipt", { after: charge, run: () => work("receipt") });
    return d.task("ship", { after: charge, run: () => work("ship") });
  });
  const parent = dag("parent", {}, (d) =>
    d.subDag("order", { dag: child, inputs: { order: d.task("pick", { run: () => orders.shift() }) }, ...options }),
  );
  return [parent, child];
}

async function useFailedRun(dialect, options, dags = shop) {
  const work = journal("ship");
  const rig = await useRig(dags(work, options), { dialect });
  const id = await rig.trigger("parent");
  work.broken.clear();
  return { work, rig, id };
}

describe.each(dialects)("child runs on %s", (dialect) => {
  test("clearing the parent's failed task repairs its child, as the preview says", async () => {
    const { work, rig, id } = await useFailedRun(dialect);
    const preview = await rig.repair(id, "CLEAR", { onlyFailed: true, dryRun: true });
    expect(listed(preview)).toEqual(["CLEARED order", "CLEARED ship"]);
    expect(preview.changes[1]).toMatchObject({ dagId: "child", parentRunId: id });
    await rig.repair(id, "CLEAR", { onlyFailed: true, plan: preview.plan });
    expect([work.done, await rig.runStates("child")]).toEqual([["charge 1", "ship"], ["SUCCESS"]]);
    expect((await rig.run(id)).result).toBe('"ship"');
  });

  test("or takes the result of a child that has been repaired", async () => {
    const { work, rig, id } = await useFailedRun(dialect);
    await rig.repair((await rig.runs("child"))[0].id, "CLEAR", { onlyFailed: true });
    expect(listed(await rig.repair(id, "CLEAR", { taskIds: ["order"] }))).toEqual(["CLEARED order"]);
    expect([work.done, (await rig.run(id)).result]).toEqual([["charge 1", "ship"], '"ship"']);
  });

  test("so does a retry", async () => {
    const { work, rig } = await useFailedRun(dialect, { retries: 1, retryDelay: "1m" });
    await rig.restart();
    await rig.pass(2 * MINUTE);
    expect([work.done, await rig.runStates("parent")]).toEqual([["charge 1", "ship"], ["SUCCESS"]]);
  });

  test("so does the operator that waits for the run that it starts", async () => {
    const { work, rig, id } = await useFailedRun(dialect, {}, (work) => [
      dag("parent", {}, (d) =>
        d.task("order", { run: triggerDag({ dagId: "child", params: { order: 1 }, wait: true }) }),
      ),
      shop(work)[1],
    ]);
    await rig.repair(id, "CLEAR");
    expect([work.done, await rig.runStates("parent")]).toEqual([["charge 1", "ship"], ["SUCCESS"]]);
  });

  test("other params, or clearing a task that succeeded, start a new child", async () => {
    const { work, rig, id } = await useFailedRun(dialect, { orders: [1, 2] });
    await rig.repair(id, "CLEAR");
    await rig.repair(id, "CLEAR", { taskIds: ["order"] });
    expect(work.done).toEqual(["charge 1", "charge 2", "ship", "charge 2", "ship"]);
    expect(await rig.runStates("child")).toEqual(["FAILED", "SUCCESS", "SUCCESS"]);
  });

  test("the child moves to its current version, and the preview lists its new task", async () => {
    const { work, rig, id } = await useFailedRun(dialect);
    await rig.deploy(shop(work, { receipt: true }));
    const preview = (keepVersion) => rig.repair(id, "CLEAR", { onlyFailed: true, dryRun: true, keepVersion });
    expect(listed(await preview(true))).toEqual(["CLEARED order", "CLEARED ship"]);
    expect(listed(await preview(false))).toEqual(["CLEARED order", "ADDED receipt", "CLEARED ship"]);
    await rig.repair(id, "CLEAR", { onlyFailed: true });
    expect(work.done.sort()).toEqual(["charge 1", "receipt", "ship"]);
  });
});
