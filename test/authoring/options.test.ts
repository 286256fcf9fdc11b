// An option either has its effect, or is refused.
import { dag } from "dagwire";
import { externalTask, triggerDag } from "dagwire/operators";
import { runDag } from "dagwire/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { validateManifest } from "#sdk/contract/index.js";

const slow = dag("slow", {}, (d) => d.wait("long", { for: "5h" }));
const other = dag("other", {}, (d) => d.task("a"));
const KINDS = {
  function: (d, options) => d.task("t", { ...options, run: () => 1 }),
  empty: (d, options) => d.task("t", options),
  latestOnly: (d, options) => d.latestOnly("t", options),
  wait: (d, options) => d.wait("t", { ...options, for: "5h" }),
  approval: (d, options) => d.approval("t", { ...options, timeout: "5h" }),
  externalTask: (d, options) => d.sensor("t", { ...options, run: externalTask({ dagId: "other" }) }),
  subDag: (d, options) => d.subDag("t", { ...options, dag: slow }),
  detached: (d, options) => d.subDag("t", { ...options, dag: slow, wait: false }),
  triggerDag: (d, options) => d.task("t", { ...options, run: triggerDag({ dagId: "slow", wait: true }) }),
};
const build = (kind, options, dagOptions = {}) => dag("example", dagOptions, (d) => KINDS[kind](d, options));
const refusal = (text) => expect.objectContaining({ code: "INVALID_DAG", message: expect.stringContaining(text) });

const UNWORKED = ["empty", "latestOnly", "wait", "approval", "externalTask", "subDag", "detached"];
const REFUSED = [
  [{ pool: "db" }, UNWORKED],
  [{ poolSlots: 2 }, UNWORKED],
  [{ queue: "gpu" }, UNWORKED],
  [{ weightRule: "upstream" }, UNWORKED],
  [{ maxActiveTisPerDag: 1 }, UNWORKED],
  [{ maxActiveTisPerDagrun: 1 }, UNWORKED],
  [{ rateLimit: { limit: 1, period: "1s" } }, UNWORKED],
  [{ executionTimeout: "1h" }, ["empty", "latestOnly", "detached"]],
  [{ retries: 1 }, ["approval", "externalTask"]],
  [{ onRetry: () => {} }, ["approval", "externalTask"]],
];

test.each(REFUSED)("%o is refused by just the tasks that would ignore it, and not as a default", (options, kinds) => {
  for (const kind of Object.keys(KINDS)) {
    const inherited = build(kind, {}, { defaultArgs: options }).manifest.tasks;
    if (kinds.includes(kind)) {
      expect(() => build(kind, options), kind).toThrow(refusal(`sets ${Object.keys(options)}, which would have no`));
      expect(inherited, kind).toEqual(build(kind, {}).manifest.tasks);
    } else expect(build(kind, options).manifest.tasks, kind).not.toEqual(build(kind, {}).manifest.tasks);
  }
});

test.each([
  ["externalTask", { pokeInterval: "1s" }],
  ["externalTask", { output: z.null() }],
  ["triggerDag", { output: z.null() }],
  ["empty", { output: z.null() }],
])("%s refuses an option that it cannot honour: %#", (kind, options) => {
  expect(() => build(kind, options)).toThrow(refusal("would have no effect"));
});

test("a manifest that was written by hand is held to the same rule", () => {
  const { manifest } = build("wait", {});
  const tasks = [{ ...manifest.tasks[0], pool: "db" }];
  expect(() => validateManifest({ ...manifest, tasks })).toThrow(refusal('task "t" sets pool'));
});

test("onDeadline needs a deadline", () => {
  expect(() => build("function", { onDeadline: () => {} })).toThrow(refusal("the DAG has no deadline"));
});

test.each(["wait", "approval", "externalTask", "subDag", "triggerDag"])(
  "executionTimeout ends each attempt of %s",
  async (kind) => {
    const built = build(kind, { executionTimeout: "1h", retries: 1, retryDelay: "0s" });
    const { tasks, events } = await runDag(built, { dags: [slow, other] });
    expect(tasks.t).toMatchObject({ state: "FAILED", attempts: 2 });
    expect(Math.round((events.at(-1).at - events[0].at) / 3_600_000)).toBe(2);
  },
);

test("a default executionTimeout limits a sub-DAG, but not a wait", async () => {
  const stateOf = async (kind) => (await runDag(build(kind, {}, { defaultArgs: { executionTimeout: "1h" } }))).state;
  expect([await stateOf("subDag"), await stateOf("wait")]).toEqual(["FAILED", "SUCCESS"]);
});
