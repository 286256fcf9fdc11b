import { dag } from "dagwire";
import { expect, test } from "vitest";
import { fail, run, useRig } from "../scheduler/rig.js";

function onCluster(d) {
  const create = d.task("create", { setup: true, run });
  const load = d.task("load", { after: create, run });
  const report = d.task("report", { after: load, run });
  d.task("delete", { teardown: true, after: [create, report], run });
}
const holdSecondLoad = ({ taskId, attempt }) => taskId.endsWith("load") && attempt === 2;

test("a teardown waits for cleared work that is not directly before it, across a restart", async () => {
  const rig = await useRig([dag("etl", {}, onCluster)], { hold: holdSecondLoad });
  const id = await rig.trigger("etl");
  await rig.repair(id, "CLEAR", { taskIds: ["load"] });
  await rig.restart();
  expect(await rig.states(id)).toEqual({ create: "SUCCESS", load: "RUNNING", report: "SUCCESS", delete: "NONE" });
  expect(await rig.whyTask(id, "delete")).toMatchObject([{ taskIds: ["load"] }]);
  await rig.release();
  expect(await rig.outcomes(id, "delete")).toEqual(["SUCCESS", "SUCCESS"]);
});

test("in a mapped group, it waits only for its own item's", async () => {
  const etl = dag("etl", {}, (d) => d.group("g", { expand: { n: [0, 1] } }, onCluster));
  const rig = await useRig([etl], { hold: (task) => holdSecondLoad(task) && task.mapIndex === 1 });
  const id = await rig.trigger("etl");
  await rig.repair(id, "CLEAR", { taskIds: ["g.load"] });
  expect(await rig.states(id)).toMatchObject({ "g.delete[0]": "SUCCESS", "g.delete[1]": "NONE" });
  await rig.release();
  expect((await rig.run(id)).state).toBe("SUCCESS");
});

test("it waits for one branch of the work when another has failed, and not for work outside its scope", async () => {
  const etl = dag("etl", {}, (d) => {
    const create = d.task("create", { setup: true, run });
    const branches = [d.task("slow", { after: create, run }), d.task("bad", { after: create, run: fail })];
    const join = d.task("join", { after: [...branches, d.task("outside", { run })], run });
    d.task("delete", { teardown: true, after: [create, join], run });
  });
  const rig = await useRig([etl], { hold: ({ taskId }) => taskId === "slow" || taskId === "outside" });
  const id = await rig.trigger("etl");
  expect(await rig.states(id)).toMatchObject({ slow: "RUNNING", join: "UPSTREAM_FAILED", delete: "NONE" });
  await rig.release(({ taskId }) => taskId === "slow");
  expect(await rig.states(id)).toMatchObject({ outside: "RUNNING", delete: "SUCCESS" });
});
