import { dag } from "dagwire";
import { triggerDag } from "dagwire/operators";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { LIMITS } from "#sdk/contract/index.js";
import { dialects } from "../support/databases.js";
import { holdAll, ME, run, useRig } from "./rig.js";

const errorOf = async (rig, runId) =>
  JSON.parse((await rig.db.taskInstance.findFirst({ where: { runId, state: "FAILED" } })).error).message;

describe.each(dialects)("child runs on %s", (dialect) => {
  test("a DAG that waits for itself fails at once, and no level retries it", async () => {
    const self = dag("self", {}, (d) => d.subDag("again", { dag: "self", retries: 3, retryDelay: "0s" }));
    const rig = await useRig([self], { dialect });
    const runId = await rig.trigger("self");
    expect(await rig.runStates("self")).toEqual(Array(16).fill("FAILED"));
    expect(await errorOf(rig, runId)).toMatch(/could never start.*maxActiveRuns/);
  });

  test("a child that needs its parent's concurrency key fails its task, and one with another key runs", async () => {
    const options = {
      params: z.object({ key: z.string(), inner: z.string().optional() }),
      concurrency: { key: "key", limit: 1 },
    };
    const nested = dag("nested", options, (d) => {
      const key = d.shortCircuit("key", { run: (_, { params }) => params.inner });
      d.subDag("child", { dag: "nested", inputs: { key } });
    });
    const rig = await useRig([nested], { dialect });
    const [same, other] = [
      await rig.trigger("nested", { params: { key: "a", inner: "a" } }),
      await rig.trigger("nested", { params: { key: "a", inner: "b" } }),
    ];
    expect(await errorOf(rig, same)).toMatch(/could never start.*concurrency key/);
    expect((await rig.run(other)).state).toBe("SUCCESS");
  });

  test("queued children stay in the store, and are all cancelled with their parent, across a restart", async () => {
    const child = dag("child", { maxActiveRuns: 1 }, (d) => d.task("t", { run }));
    const parent = dag("parent", {}, (d) => d.subDag("each", { dag: child, expand: { n: [...Array(1_300).keys()] } }));
    const rig = await useRig([parent], { dialect, hold: holdAll });
    const runId = await rig.trigger("parent");
    expect(await rig.db.run.count({ where: { resident: true } })).toBe(2);
    await rig.scheduler.cancel(runId, ME);
    await rig.restart();
    expect(await rig.runStates("child")).toEqual(Array(1_300).fill("CANCELLED"));
    expect(rig.starts).toHaveLength(1);
    expect(await rig.db.abandonedRun.count()).toBe(0);
  });
});

test("a DAG that triggers itself many times over comes to an end", async () => {
  const swarm = dag("swarm", { maxActiveRuns: 100 }, (d) => {
    for (const id of ["a", "b", "c"]) d.task(id, { run: triggerDag({ dagId: "swarm" }) });
  });
  const rig = await useRig([swarm]);
  await rig.trigger("swarm");
  const runs = await rig.runs("swarm");
  expect(runs).toHaveLength(1 + LIMITS.recursiveRuns);
  expect(await errorOf(rig, runs.at(-1).id)).toMatch(/starts itself, and has done so more than 1000 times/);
});
