import { dag } from "dagwire";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { dialects } from "../support/databases.js";
import { holdAll, kinds, ME, MINUTE, run, SECOND, T0, useRig } from "./rig.js";

const params = z.object({ doc: z.string(), edit: z.number().default(0) });
const indexing = (options, task = {}) =>
  dag("index", { params, ...options }, (d) => d.task("t", { run: (_, { params }) => params.edit, ...task }));
const edit = (rig, doc, edit, request = {}) => rig.trigger("index", { params: { doc, edit }, ...request });
const editAtOnce = (rig, edits) =>
  rig.do((scheduler) =>
    Promise.all(edits.map((edit) => scheduler.trigger([{ dagId: "index", params: { doc: "a", edit } }], ME))),
  );

describe.each(dialects)("flow control on %s", (dialect) => {
  const debounced = indexing({ debounce: { key: "doc", period: "10s", maxWait: "1m" } });

  test("debounced triggers share one run with the last params, until it starts", async () => {
    const rig = await useRig([debounced], { dialect });
    const ids = (await editAtOnce(rig, [1, 2, 3, 4])).map(([{ run }]) => run.id);
    await rig.pass(9 * SECOND);
    await rig.restart();
    ids.push(await edit(rig, "a", 5, { idempotencyKey: "fifth" }), await edit(rig, "a", 6));
    expect(new Set(ids).size).toBe(1);
    expect(await edit(rig, "b", 1)).not.toBe(ids[0]);
    await rig.pass(9 * SECOND);
    expect(kinds(await rig.whyRun(ids[0]))).toEqual(["DEBOUNCE"]);
    await rig.pass(SECOND);
    expect(await rig.result(ids[0])).toBe(6);
    expect(await edit(rig, "a", 5, { idempotencyKey: "fifth" })).toBe(ids[0]);
    await expect(edit(rig, "a", 7, { idempotencyKey: "fifth" })).rejects.toMatchObject({ code: "CONFLICT" });
    expect(await edit(rig, "a", 7)).not.toBe(ids[0]);
  });

  test("a debounced run waits no longer than maxWait", async () => {
    const rig = await useRig([debounced], { dialect });
    for (let count = 0; count < 9; count++) {
      await edit(rig, "a", count);
      await rig.pass(8 * SECOND);
    }
    expect(rig.starts).toMatchObject([{ at: T0 + MINUTE }]);
  });

  test("a cancelled debounced run is not joined", async () => {
    const rig = await useRig([debounced], { dialect });
    await rig.cancel(await edit(rig, "a", 1));
    const runId = await edit(rig, "a", 2);
    await rig.pass(MINUTE);
    expect(await rig.result(runId)).toBe(2);
  });

  const replacing = { concurrency: { key: "doc", limit: 1, onLimit: "cancelOldest" } };

  test("of triggers that replace each other, only the last survives", async () => {
    const rig = await useRig([indexing(replacing)], { dialect, hold: holdAll });
    await edit(rig, "a", 0);
    await edit(rig, "b", 0);
    await editAtOnce(rig, [1, 2, 3]);
    await rig.release();
    expect(await rig.runStates("index")).toEqual(["CANCELLED", "SUCCESS", "CANCELLED", "CANCELLED", "SUCCESS"]);
  });

  test("a repair is refused while the run would only be replaced again", async () => {
    const rig = await useRig([indexing(replacing)], { dialect, hold: holdAll });
    const [older, newer] = [await edit(rig, "a", 0), await edit(rig, "a", 1)];
    await edit(rig, "b", 0);
    const refusal = { code: "CONFLICT", message: expect.stringContaining(newer) };
    for (const dryRun of [true, false])
      await expect(rig.repair(older, "CLEAR", { dryRun })).rejects.toMatchObject(refusal);
    await rig.release(({ runId }) => runId === newer);
    await expect(rig.repair(older, "CLEAR", { runs: { dagId: "index" } })).rejects.toMatchObject(refusal);
    await rig.repair(older, "CLEAR");
    await rig.release();
    expect(await rig.runStates("index")).toEqual(["SUCCESS", "SUCCESS", "SUCCESS"]);
  });

  test("a replacement starts after the teardowns of the run that it replaces, even if that was asleep", async () => {
    const preview = dag("index", { params, ...replacing }, (d) => {
      const setup = d.task("up", { setup: true, run });
      d.task("down", { after: [setup, d.wait("live", { after: setup, for: "1d" })], teardown: true, run });
    });
    const rig = await useRig([preview], { dialect, hold: ({ taskId }) => taskId === "down" });
    await edit(rig, "a", 0);
    await rig.restart();
    await rig.pass(SECOND);
    await edit(rig, "a", 1);
    expect(await rig.runStates("index")).toEqual(["RUNNING", "QUEUED"]);
    await rig.release();
    expect(await rig.runStates("index")).toEqual(["CANCELLED", "RUNNING"]);
  });

  test("each value of a param has its own rate allowance, across a restart", async () => {
    const rig = await useRig([indexing({}, { rateLimit: { limit: 1, period: "1m", per: "doc" } })], { dialect });
    for (const doc of ["a", "a", "a", "b"]) await edit(rig, doc, 0);
    await rig.restart();
    await edit(rig, "b", 0);
    await rig.pass(5 * MINUTE);
    expect(rig.starts.map(({ at }) => (at - T0) / MINUTE)).toEqual([0, 0, 1, 1, 2]);
  });

  test.each([
    ["runs", { maxActiveRuns: 1 }, {}],
    ["their tasks", {}, { maxActiveTisPerDag: 1 }],
  ])("higher priority goes first among %s", async (_, options, task) => {
    const rig = await useRig([indexing(options, task)], { dialect, hold: holdAll });
    const ids = [];
    for (const priority of [0, -1, 0, 5, 2]) ids.push(await edit(rig, "a", 0, { priority }));
    while (rig.held().length > 0) await rig.release();
    expect(rig.starts.map(({ runId }) => ids.indexOf(runId))).toEqual([0, 3, 4, 2, 1]);
  });
});
