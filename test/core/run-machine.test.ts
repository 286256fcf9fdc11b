import { describe, expect, test } from "vitest";
import { LIMITS, TRIGGER_RULES } from "#sdk/contract/index.js";
import { endingStates } from "#src/core/ending.js";
import { seededRandom } from "../support/random.js";
import { graphOf, nameOf, over, Run } from "./support.js";

const start = (tasks, groups) => new Run(graphOf(tasks, groups));
const branch = { role: { kind: "branch" } };

describe("order and outcome", () => {
  test("a task is ready once all before it have succeeded, and the run ends with its last", () => {
    const run = start({ a: {}, b: { after: "a" }, c: { after: "a" }, d: { after: ["b", "c"] } });
    expect(run.scheduled).toEqual(["a"]);
    expect(run.end("a").scheduled).toEqual(["b", "c"]);
    expect(run.end("b").scheduled).toEqual(["c"]);
    expect(run.end("c").machine.outcome).toBeNull();
    expect(run.end("d").machine.outcome).toBe("SUCCESS");
  });

  test("a failure is passed down as a derived state, and only the last tasks decide the run", () => {
    const chain = { a: {}, b: { after: "a" } };
    const failed = start(chain).end("a", "FAILED");
    expect(failed.get("b")).toMatchObject({ state: "UPSTREAM_FAILED", derived: true });
    expect(failed.machine.outcome).toBe("FAILED");
    const rescued = start({ ...chain, c: { after: "b", triggerRule: "all_done" } });
    expect(rescued.end("a", "FAILED").end("c").machine.outcome).toBe("SUCCESS");
  });

  const [S, F, K] = ["SUCCESS", "FAILED", "SKIPPED"];
  const [RUN, UP] = ["SCHEDULED", "UPSTREAM_FAILED"];
  test.each([
    // After SS, SF, SK, FF, FK and KK.
    ["all_success", [RUN, UP, K, UP, UP, K]],
    ["all_failed", [K, K, K, RUN, K, K]],
    ["all_skipped", [K, K, K, K, K, RUN]],
    ["all_done", [RUN, RUN, RUN, RUN, RUN, RUN]],
    ["all_done_min_one_success", [RUN, RUN, K, UP, K, K]],
    ["one_success", [RUN, RUN, RUN, UP, UP, K]],
    ["one_failed", [K, RUN, K, RUN, RUN, K]],
    ["one_done", [RUN, RUN, RUN, RUN, RUN, K]],
    ["none_failed", [RUN, UP, RUN, UP, UP, RUN]],
    ["none_failed_min_one_success", [RUN, UP, RUN, UP, UP, K]],
    ["none_skipped", [RUN, RUN, K, RUN, K, K]],
  ])("%s", (triggerRule, expected) => {
    const tasks = { a: {}, b: {}, c: { after: ["a", "b"], triggerRule } };
    const pairs = [
      [S, S],
      [S, F],
      [S, K],
      [F, F],
      [F, K],
      [K, K],
    ];
    expect(pairs.map(([a, b]) => start(tasks).end("a", a).end("b", b).states.c)).toEqual(expected);
  });

  test("a task that waited to retry goes on only if its upstream tasks still allow it", () => {
    const run = start({ a: {}, b: { after: "a" } })
      .end("a")
      .end("b", "UP_FOR_RETRY");
    run.machine.resume(run.get("b"));
    expect(run.end("b", "UP_FOR_RETRY").states.b).toBe("UP_FOR_RETRY");
    run.machine.set(run.get("a"), "FAILED");
    run.machine.resume(run.get("b"));
    expect(run.settle().states.b).toBe("UPSTREAM_FAILED");
  });

  test("the past is asked about once, when nothing else holds the task, and again after it is forgotten", () => {
    const run = start({ a: {}, b: { after: "a", dependsOnPast: true } });
    expect(run.pastAsked).toEqual([]);
    expect(run.end("a").settle().pastAsked).toEqual(["b"]);
    run.machine.forgetPast();
    expect(run.settle().pastAsked).toEqual(["b", "b"]);
    run.machine.pastMet(run.machine.task("b"));
    expect(run.settle().scheduled).toEqual(["b"]);
  });

  test("loading fits stored instances to another graph", () => {
    const { machine } = start({ a: {}, gone: { after: "a" } }).end("a");
    const moved = new Run(graphOf({ a: {}, added: { after: "a" } }), machine.allInstances());
    expect(moved.states).toEqual({ a: "SUCCESS", added: "SCHEDULED", gone: "REMOVED" });
    expect(moved.end("added").machine.outcome).toBe("SUCCESS");
  });
});

describe("branches", () => {
  const join = { after: ["pick", "left"], triggerRule: "none_failed" };
  const tasks = { pick: branch, left: { after: "pick" }, right: { after: "pick" }, join };

  test("the other children are skipped, but not a join of the chosen one", () => {
    const run = start(tasks).end("pick", "SUCCESS", { follow: ["left"] });
    expect(run.states).toMatchObject({ left: "SCHEDULED", right: "SKIPPED", join: "NONE" });
    expect(run.end("left").scheduled).toEqual(["join"]);
  });

  test("a child that has started keeps its outcome", () => {
    const always = { after: "pick", triggerRule: "always" };
    const run = start({ pick: branch, begun: always, waiting: always }).end("begun", "RUNNING");
    expect(run.end("pick", "SUCCESS", { follow: [] }).states).toMatchObject({ begun: "RUNNING", waiting: "SKIPPED" });
  });

  test("a task that skips by name reaches any task after it, except a teardown", () => {
    const run = start({
      other: {},
      a: { skipsDownstream: true },
      b: { after: "a" },
      far: { after: "b", triggerRule: "all_done" },
      down: { after: "a", teardown: true },
    });
    run.end("a", "SUCCESS", { follow: ["far", "down", "other"] });
    expect([run.scheduled, run.states.far]).toEqual([["other", "b", "down"], "SKIPPED"]);
  });
});

describe("setups and teardowns", () => {
  const tasks = {
    up: { setup: true },
    first: { after: "up", triggerRule: "all_done" },
    second: { after: "first", triggerRule: "all_done" },
    down: { after: ["up", "second"], teardown: true },
  };

  test("work far from its setup needs it too, and nothing is torn down without it", () => {
    const run = start(tasks).end("up", "FAILED").end("first");
    expect(run.states).toMatchObject({ second: "UPSTREAM_FAILED", down: "UPSTREAM_FAILED" });
  });

  test("a teardown's failure does not fail the run", () => {
    expect(start(tasks).end("up").end("first").end("second").end("down", "FAILED").machine.outcome).toBe("SUCCESS");
  });

  test("an ending spares a teardown only once its setup has succeeded", () => {
    const ended = (run, spare) => endingStates(run.machine, "CANCELLED", spare).map(([one]) => nameOf(one));
    expect(ended(start(tasks), true)).toContain("down");
    expect(ended(start(tasks).end("up"), true)).toEqual(["first", "second"]);
    expect(ended(start(tasks).end("up"), false)).toContain("down");
  });
});

describe("mapping", () => {
  const tasks = { list: {}, m: { expand: over("list") }, total: { after: "m" } };
  const listed = (value, others = tasks) => start(others).end("list", "SUCCESS", { value });

  test("the stand-in gives way to an instance for each item, and the next task waits for them all", () => {
    const run = listed([1, 2]);
    expect(run.states).toEqual({ list: "SUCCESS", "m[0]": "SCHEDULED", "m[1]": "SCHEDULED", total: "NONE" });
    expect(run.end("m[1]").scheduled).toEqual(["m[0]"]);
    expect(run.end("m[0]").scheduled).toEqual(["total"]);
  });

  test("an empty list skips, and no list or too long a one is refused", () => {
    expect(listed([]).states).toMatchObject({ m: "SKIPPED", total: "SKIPPED" });
    expect(listed(7).refusals).toEqual(['Task "list" has no array or object to map over.']);
    expect(listed(Array(LIMITS.mapLength + 1)).refusals).toEqual([expect.stringContaining("250001 items")]);
  });

  test("whatever its rule, a mapped task needs its list", () => {
    const run = start({ list: {}, m: { expand: over("list"), triggerRule: "always" } });
    expect(run.scheduled).toEqual(["list"]);
    expect(run.end("list", "FAILED").states.m).toBe("UPSTREAM_FAILED");
  });

  test.each([
    [[{ items: ["x", "y"] }, { task: "list" }], 6],
    [[{ count: { min: [{ task: "list" }, 2] } }], 2],
    [[{ count: { max: [{ task: "list" }, 2] } }], 3],
    [[{ count: { sum: [{ task: "list" }, { min: [4, 5] }] } }], 7],
  ])("the axes %j give %i instances", (axes, count) => {
    const expand = axes.map((axis, index) => ({ name: `axis${index}`, ...axis }));
    expect(listed([1, 2, 3], { list: {}, m: { expand } }).scheduled).toHaveLength(count);
  });
});

describe("mapped groups", () => {
  const grouped = (members, outside = {}, value = [1, 2]) => {
    const tasks = Object.entries(members).map(([id, spec]) => [id, { after: "list", group: "g", ...spec }]);
    const run = start({ list: {}, ...Object.fromEntries(tasks), ...outside }, [{ id: "g", expand: over("list") }]);
    return run.end("list", "SUCCESS", { value });
  };

  test("each item advances and fails by itself, and a task outside waits for them all", () => {
    const members = { a: {}, b: { after: "a" }, alarm: { after: "a", triggerRule: "one_failed" } };
    const run = grouped(members, { z: { after: "b", triggerRule: "all_done" } });
    expect(run.end("a[1]").scheduled).toEqual(["a[0]", "b[1]"]);
    expect(run.end("a[0]", "FAILED").scheduled).toEqual(["b[1]", "alarm[0]"]);
    expect(run.states).toMatchObject({ "b[0]": "UPSTREAM_FAILED", "alarm[1]": "SKIPPED", z: "NONE" });
    expect(run.end("b[1]").states.z).toBe("SCHEDULED");
  });

  test("a branch chooses for its own item", () => {
    const run = grouped({ pick: branch, left: { after: "pick" }, right: { after: "pick" } });
    run.end("pick[0]", "SUCCESS", { follow: ["left"] }).end("pick[1]", "SUCCESS", { follow: ["right"] });
    expect(run.scheduled).toEqual(["left[0]", "right[1]"]);
    expect(run.finish().machine.outcome).toBe("SUCCESS");
  });

  test("each item has its own setup and teardown", () => {
    const run = grouped({
      up: { setup: true },
      work: { after: "up" },
      down: { after: ["up", "work"], teardown: true },
    });
    run.end("up[0]", "FAILED").end("up[1]").end("work[1]", "FAILED");
    expect(run.states).toMatchObject({ "down[0]": "UPSTREAM_FAILED", "down[1]": "SCHEDULED" });
  });

  test("a task outside the group holds every item back", () => {
    const run = grouped({ a: {}, b: { after: ["a", "gate"] } }, { gate: {} }).end("a[0]");
    expect(run.scheduled).toEqual(["a[1]", "gate"]);
    expect(run.end("gate").scheduled).toEqual(["a[1]", "b[0]"]);
  });

  test("an empty list skips the whole group, whatever its rules", () => {
    const run = grouped({ a: {}, b: { after: "a", triggerRule: "all_done" } }, {}, []);
    expect(run.states).toEqual({ list: "SUCCESS", a: "SKIPPED", b: "SKIPPED" });
  });

  test("one item's step looks at no other item", () => {
    const run = grouped({ a: {}, b: { after: "a" } }, {}, Array(500).fill(0));
    const [first, other] = [run.get("a[0]"), run.get("b[7]")];
    let reads = 0;
    Object.defineProperty(other, "state", { get: () => ++reads && "NONE" });
    run.machine.set(first, "SUCCESS");
    run.machine.settle();
    expect([run.machine.instance("b", 0).state, reads]).toEqual(["SCHEDULED", 0]);
  });

  test("mapping inside one is refused", () => {
    expect(() => grouped({ a: { expand: over("list") } })).toThrow('is mapped inside the mapped group "g"');
  });
});

test("a run that is built again at any step is the same run, and every run ends", () => {
  for (let seed = 0; seed < 150; seed++) {
    const { between, chance, pick } = seededRandom(seed);
    const tasks = { list: {} };
    const size = between(2, 7);
    for (let index = 0; index < size; index++) {
      const after = Object.keys(tasks).filter(() => chance(0.4));
      const mapping = pick([{}, {}, { expand: over("list") }, { group: "g", after: [...new Set([...after, "list"])] }]);
      tasks[`t${index}`] = { after, triggerRule: pick(TRIGGER_RULES), ...(chance(0.2) && branch), ...mapping };
    }
    const run = start(tasks, [{ id: "g", expand: over("list") }]);
    while (run.scheduled.length > 0) {
      const name = pick(run.scheduled);
      const state = name === "list" ? "SUCCESS" : pick(["SUCCESS", "SUCCESS", "FAILED", "SKIPPED"]);
      const follow = tasks[run.get(name).taskId].role && Object.keys(tasks).filter(() => chance(0.5));
      run.end(name, state, state === "SUCCESS" ? { value: Array(between(0, 3)).fill(0), follow } : {});
      const again = run.reloaded();
      expect([again.states, again.transitions], `seed ${seed}`).toEqual([run.states, 0]);
    }
    expect(run.machine.outcome, `seed ${seed}`).not.toBeNull();
  }
});
