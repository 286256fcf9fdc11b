import { describe, expect, test } from "vitest";
import { endingStates } from "#src/core/ending.js";
import { planRun } from "#src/core/repair/plan.js";
import { graphOf, nameOf, over, Run } from "./support.js";

const start = (tasks, groups) => new Run(graphOf(tasks, groups));
const listed = ({ changes }) => changes.map((change) => `${change.kind} ${nameOf(change)}`);

describe("what a plan lists", () => {
  const chain = { a: {}, b: { after: "a" } };
  const longer = graphOf({ ...chain, report: { after: "b" } });

  test("a new task, whether or not it was selected", () => {
    const run = start(chain).finish();
    expect(listed(run.plan({ taskIds: ["b"] }, longer))).toEqual(["CLEARED b", "ADDED report"]);
    expect(listed(run.plan({ taskIds: ["report"] }, longer))).toEqual(["ADDED report"]);
    expect(listed(run.plan({ action: "UPGRADE" }, graphOf({ a: {} })))).toEqual(["REMOVED b"]);
  });

  test("nothing for a run in which nothing is selected, though its version is old", () => {
    expect(start(chain).finish().plan({ onlyFailed: true }, longer)).toMatchObject({ affects: false, changes: [] });
  });

  test("all the tasks of a run that was cancelled in the queue", () => {
    const plan = (state) => planRun({ state, graph: longer, instances: [] }, longer, { action: "CLEAR" });
    expect(listed(plan("CANCELLED"))).toEqual(["ADDED a", "ADDED b", "ADDED report"]);
    expect(plan("QUEUED").affects).toBe(false);
  });

  test("the tasks that a timeout skipped", () => {
    const run = start({ ...chain, other: {} }).end("a");
    for (const [instance, state] of endingStates(run.machine, "TIMEOUT", true)) run.machine.set(instance, state, true);
    const plan = run.settle().plan({ onlyFailed: true }, undefined, "FAILED");
    expect(listed(plan)).toEqual(["REEVALUATED b", "REEVALUATED other"]);
  });

  test("a setup that was torn down, for work that comes back to life or is new", () => {
    const tasks = {
      a: {},
      up: { setup: true },
      work: { after: ["a", "up"] },
      down: { after: ["up", "work"], teardown: true },
    };
    const run = start(tasks).end("a", "FAILED").end("up");
    expect(listed(run.plan({ taskIds: ["a"] }))).toEqual(["CLEARED a", "REEVALUATED work", "REEVALUATED down"]);
    expect(listed(run.end("down").plan({ taskIds: ["a"] }))).toEqual([
      "CLEARED a",
      "CLEARED up",
      "REEVALUATED work",
      "CLEARED down",
    ]);
  });

  test("the tasks that keep a result made from old values, which it can clear too", () => {
    const run = start({ a: {}, count: { after: "a", triggerRule: "all_done" }, mail: { after: "count" }, other: {} });
    run.end("a", "FAILED").finish();
    expect(run.plan({ onlyFailed: true }).stale).toEqual(["count", "mail"]);
    const all = run.plan({ onlyFailed: true, includeStale: true });
    expect([listed(all), all.stale]).toEqual([["CLEARED a", "CLEARED count", "CLEARED mail"], []]);
  });
});

describe("mapped instances follow their items", () => {
  const tasks = { list: {}, m: { expand: over("list") }, total: { after: "m" } };
  const done = (value) => start(tasks).end("list", "SUCCESS", { value }).finish();
  const relist = (run, value, options) =>
    run.repair({ taskIds: ["list"] }).end("list", "SUCCESS", { value, ...options });

  test("only new items run, and those that left come last", () => {
    const run = done(["a", "b", "b", "c"]);
    const plan = run.plan({ taskIds: ["list"] });
    expect([listed(plan), plan.stale]).toEqual([["CLEARED list", "REMAPPED m"], ["total"]]);
    const instances = [0, 1, 2, 3].map((index) => run.get(`m[${index}]`));
    expect(relist(run, ["c", "x", "b"]).scheduled).toEqual(["m[1]"]);
    expect(instances.map(({ mapIndex, state }) => `${mapIndex} ${state}`)).toEqual([
      "3 REMOVED",
      "2 SUCCESS",
      "4 REMOVED",
      "0 SUCCESS",
    ]);
  });

  test("an item that returns has its result back, even after an empty list", () => {
    const run = relist(relist(done(["a", "b"]), []), ["b"]);
    expect(run.states).toMatchObject({ "m[0]": "SUCCESS", "m[1]": "REMOVED" });
    expect(run.machine.outcome).toBe("SUCCESS");
  });

  test("the run is not done while the new list is being read, even if it is built again", () => {
    const run = relist(done(["a"]), ["x", "a"], { read: false });
    expect([run.machine.outcome, run.scheduled]).toEqual([null, []]);
    expect(run.reloaded().scheduled).toEqual(["m[0]"]);
  });

  test("keys that were read from a list that has changed since are not used", () => {
    const run = relist(done(["a"]), ["x", "a"], { read: false });
    const [late] = run.itemReads.splice(0);
    relist(run, ["a", "y"], { read: false });
    late();
    expect(run.settle().scheduled).toEqual(["m[1]"]);
  });

  test("an instance that a worker holds keeps its index until it is let go", () => {
    const run = start(tasks)
      .end("list", "SUCCESS", { value: ["a"] })
      .end("m[0]", "RUNNING");
    const held = Object.assign(run.get("m[0]"), { held: true });
    expect([relist(run, ["x", "a"]).scheduled, held.mapIndex]).toEqual([[], 0]);
    run.end("m[0]");
    held.held = false;
    expect(run.machine.released(held)).toBe(true);
    expect([run.settle().scheduled, held.mapIndex]).toEqual([["m[0]"], 1]);
  });

  test("a list that fails the second time fails the run", () => {
    const run = start({ list: {}, m: tasks.m })
      .end("list", "SUCCESS", { value: ["a"] })
      .finish();
    expect(run.repair({ taskIds: ["list"] }).end("list", "FAILED").machine.outcome).toBe("FAILED");
    expect(run.repair({ onlyFailed: true }).end("list", "SUCCESS", { value: ["x", "a"] }).scheduled).toEqual(["m[0]"]);
  });

  test("a list that is marked as a success lets a task that is mapped over it run", () => {
    const run = start({ ...tasks, list: { expand: [{ name: "n", items: [1, 2] }] } });
    run.end("list[0]", "SUCCESS", { value: "a" }).end("list[1]", "FAILED");
    expect(run.repair({ action: "SUCCESS", taskIds: ["list"], onlyFailed: true }).scheduled).toEqual(["m[0]"]);
  });

  test("so do those of a literal that a new version changes", () => {
    const version = (...items) => graphOf({ m: { expand: [{ name: "n", items }] } });
    const run = new Run(version({ a: 1, b: 2 }, 5)).finish();
    const next = version(4, { b: 2, a: 1 });
    expect(listed(run.plan({ action: "UPGRADE" }, next))).toEqual(["REMAPPED m"]);
    expect(run.repair({ action: "UPGRADE" }, next).states).toEqual({
      "m[0]": "SCHEDULED",
      "m[1]": "SUCCESS",
      "m[2]": "REMOVED",
    });
  });

  test("in a mapped group, a repair keeps to its item, and the whole group moves together", () => {
    const members = { list: {}, a: { group: "g", after: "list" }, b: { group: "g", after: "a" } };
    const run = start(members, [{ id: "g", expand: over("list") }])
      .end("list", "SUCCESS", { value: ["p", "q"] })
      .finish();
    expect(listed(run.plan({ taskIds: ["a"], mapIndexes: [1], downstream: true }))).toEqual([
      "CLEARED a[1]",
      "CLEARED b[1]",
    ]);
    expect(listed(run.plan({ taskIds: ["a"], mapIndexes: [1], includeStale: true }))).toEqual([
      "CLEARED a[1]",
      "CLEARED b[1]",
    ]);
    expect(relist(run, ["x", "p", "q"]).scheduled).toEqual(["a[0]"]);
    expect(run.end("a[0]").scheduled).toEqual(["b[0]"]);
  });
});
