import { dag } from "dagwire";
import { runDag } from "dagwire/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { ME, MINUTE, useRig } from "../scheduler/rig.js";
import { dialects } from "../support/databases.js";
import { journal, listed } from "./support.js";

const step = (work, id, more) => ({ run: () => work(id), undo: (value) => work(`undo ${value}`), ...more });

function order(work, options = {}) {
  return dag("d", options, (d) => {
    const open = d.task("open", { setup: true, run: () => work("open") });
    const label = d.task("label", { after: d.task("reserve", step(work, "reserve", { after: open })), run: () => 1 });
    const charge = d.task("charge", step(work, "charge", { after: label }));
    d.task("close", { teardown: true, after: [open, charge], run: () => work("close") });
    return d.task("ship", step(work, "ship", { after: charge }));
  });
}
const FORWARDS = ["open", "reserve", "charge"];
const UNDONE = [...FORWARDS, "undo charge", "undo reserve", "close"];
const holdShip = ({ taskId }) => taskId === "ship";

describe.each(dialects)("undo on %s", (dialect) => {
  test("a failure undoes dependants first and before teardowns, and a repair does the undone again", async () => {
    const work = journal("ship");
    const rig = await useRig([order(work)], { dialect });
    const id = await rig.trigger("d");
    expect([work.done.splice(0), (await rig.run(id)).state]).toEqual([UNDONE, "FAILED"]);
    work.broken.clear();
    const repair = await rig.repair(id, "CLEAR", { onlyFailed: true });
    expect(listed(repair).filter((change) => change.startsWith("UNDONE"))).toEqual(["UNDONE reserve", "UNDONE charge"]);
    expect([work.done, (await rig.run(id)).state]).toEqual([[...FORWARDS, "ship", "close"], "SUCCESS"]);
  });

  test.each([
    ["cancelled", (rig, id) => rig.cancel(id), "CANCELLED", UNDONE],
    ["timed out", (rig) => rig.pass(6 * MINUTE), "FAILED", UNDONE],
    ["marked", (rig, id) => rig.repair(id, "FAILED"), "FAILED", [...FORWARDS, "close"]],
  ])("a run that is %s", async (_, stop, state, done) => {
    const work = journal();
    const rig = await useRig([order(work, { dagrunTimeout: "5m" })], { dialect, hold: holdShip });
    const id = await rig.trigger("d");
    await rig.restart();
    await stop(rig, id);
    expect([work.done, (await rig.run(id)).state]).toEqual([done, state]);
  });

  test("a result that its schema refuses undoes the run", async () => {
    const work = journal();
    const rig = await useRig([order(work, { result: z.number() })], { dialect });
    const id = await rig.trigger("d");
    expect(work.done.slice(-3)).toEqual(["undo ship", "undo charge", "undo reserve"]);
    expect(await rig.run(id)).toMatchObject({ state: "FAILED", error: expect.stringContaining("does not fit") });
  });

  test("a failed undo is retried, holds those before it, says why, and can be cleared by itself", async () => {
    const work = journal("undo charge");
    const rig = await useRig([order(work)], { dialect, hold: holdShip });
    const id = await rig.trigger("d");
    await rig.cancel(id);
    await expect(rig.repair(id, "CLEAR")).rejects.toMatchObject({ code: "CONFLICT" });
    await rig.restart();
    await rig.pass(MINUTE);
    expect(await rig.outcomes(id, "charge.undo")).toEqual(Array(4).fill("FAILED"));
    expect(await rig.db.taskInstance.findFirst({ where: { taskId: "reserve.undo" } })).toMatchObject({
      state: "UPSTREAM_FAILED",
      error: expect.stringMatching(/the undo of \W+charge/),
    });
    work.broken.clear();
    await rig.repair(id, "CLEAR", { taskIds: ["charge.undo"] });
    expect(work.done).toEqual([...FORWARDS, "close", "undo charge", "undo reserve"]);
    expect((await rig.run(id)).state).toBe("CANCELLED");
  });

  test("undos wait for an attempt that is still stopping, and can be stopped", async () => {
    const work = journal();
    const rig = await useRig([order(work)], { dialect, hold: holdShip });
    const id = await rig.trigger("d");
    const [stubborn] = rig.held();
    const { release } = stubborn;
    stubborn.release = () => {};
    await rig.cancel(id);
    expect([work.done, (await rig.run(id)).state]).toEqual([FORWARDS, "RUNNING"]);
    await rig.do((scheduler) => scheduler.stopTeardowns(id, ME));
    await rig.do(() => release({ status: "failed", error: { message: "Stopped." } }));
    expect([work.done, (await rig.run(id)).state]).toEqual([FORWARDS, "CANCELLED"]);
  });

  test("a child that succeeded is undone in its turn, keeps its state, and does only the undone again", async () => {
    const work = journal("ship");
    const child = dag("child", { onSuccess: () => work("told") }, (d) =>
      d.task("charge", step(work, "charge", { after: d.task("quote", { run: () => work("quote") }) })),
    );
    const parent = dag("d", {}, (d) => {
      const pay = d.subDag("pay", { dag: child, after: d.task("reserve", step(work, "reserve")) });
      d.task("ship", step(work, "ship", { after: pay }));
    });
    const rig = await useRig([parent], { dialect });
    const id = await rig.trigger("d");
    const done = work.done.splice(0);
    expect(done.filter((name) => name !== "told")).toEqual([
      "reserve",
      "quote",
      "charge",
      "undo charge",
      "undo reserve",
    ]);
    expect([done.length, await rig.runStates("child")]).toEqual([6, ["SUCCESS"]]);
    work.broken.clear();
    expect(listed(await rig.repair(id, "CLEAR", { onlyFailed: true }))).toContain("UNDONE charge");
    expect(work.done.filter((name) => name !== "told")).toEqual(["reserve", "charge", "ship"]);
    expect(await rig.runs("child")).toMatchObject([{ state: "SUCCESS", error: null }]);
  });
});

test("in a mapped group, a failed undo holds only its own item, and all that came before the group", async () => {
  const work = journal("ship", "undo pack 1");
  const perItem = (id, n) => ({ inputs: { n }, run: ({ n }) => `${id} ${n}`, undo: (value) => work(`undo ${value}`) });
  const grouped = dag("d", {}, (d) => {
    const items = d.group("g", { expand: { n: [1, 2] }, after: d.task("open", step(work, "open")) }, (g, { n }) =>
      g.task("pack", { ...perItem("pack", n), after: g.task("pick", perItem("pick", n)) }),
    );
    d.task("ship", { after: items, run: () => work("ship") });
  });
  const { tasks } = await runDag(grouped);
  expect(work.done).toEqual(["open", "undo pack 2", "undo pick 2"]);
  expect(tasks["open.undo"].error.message).toContain('the undo of "g.pack"');
});

test("runDag reports undos, gives a mocked task's value to no real undo, and can mock one", async () => {
  const work = journal("ship");
  const { tasks } = await runDag(order(work), {
    mock: { charge: () => "fake", "reserve.undo": ({ value }) => work(`mock ${value}`) },
  });
  expect(work.done).toEqual(["open", "reserve", "mock reserve", "close"]);
  expect(tasks["reserve.undo"]).toMatchObject({ state: "SUCCESS", attempts: 1 });
  expect(Object.keys((await runDag(order(journal()))).tasks).filter((id) => id.endsWith(".undo"))).toEqual([]);
});

test.each([
  ["does no work to undo", { undo() {} }],
  ["undo must be a function", { run() {}, undo: "release" }],
  ["is a teardown", { run() {}, undo() {}, teardown: true }],
])("an undo is refused: %s", (message, options) => {
  expect(() => dag("d", {}, (d) => d.task("t", options))).toThrow(message);
});
