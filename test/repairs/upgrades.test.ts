import { randomUUID } from "node:crypto";
import { dag } from "dagwire";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { DAY, fail, ME, useRig } from "../scheduler/rig.js";
import { dialects } from "../support/databases.js";
import { journal, listed } from "./support.js";

const upgrade = (rig, runs, more) => rig.do((scheduler) => scheduler.upgrade({ runs, ...more }, ME));
const approve = (rig, runId) =>
  rig.do((scheduler) => scheduler.answerApproval({ runId, taskId: "gate", mapIndex: -1 }, "yes", ME));
const reasonOf = async (rig, id) => (await rig.whyRun(id)).at(-1).message;

/** `price` is made before the gate and read after it. Each build has another `description`, and so is another version. */
function build(name, work, { value = { total: 5 }, output, last = "charge", ...options } = {}) {
  return dag("d", { description: name, ...options }, (d) => {
    const price = d.task("price", { output, run: (_, { params }) => work(`${name} price ${params.token}`, value) });
    const gate = d.approval("gate", { after: price });
    return d.task(last, {
      inputs: { price, gate },
      run: ({ price, gate }, { params }) => [name, price.total, gate.answer, params],
    });
  });
}
const resultOf = async (rig, id) => JSON.parse((await rig.run(id)).result);

describe.each(dialects)("on %s", (dialect) => {
  test("a run whose build has gone moves by itself once its values pass the new schemas, and keeps its defaults", async () => {
    const work = journal();
    const token = z.string().default(() => randomUUID());
    const rig = await useRig([build("one", work, { params: z.object({ token }) })], { dialect });
    const id = await rig.trigger("d");
    const params = z.object({ token, region: z.string().default("eu") });
    await rig.deploy([build("two", work, { params, output: z.object({ total: z.number() }) })]);
    expect((await rig.run(id)).versionKey).toBe(1);
    await approve(rig, id);
    expect(await resultOf(rig, id)).toEqual(["two", 5, "yes", { token: work.done[0].split(" ")[2], region: "eu" }]);
    expect(work.done).toHaveLength(1);
  });

  test.each([
    ["no schema", {}, /"price" is still to be read, and it has no output schema/],
    [
      "a value of a new shape",
      { output: z.object({ cents: z.number() }) },
      /output schema refuses it .*cents.*tasks clear \w+ price/,
    ],
    ["a renamed step", { last: "bill", output: z.any() }, /drops or changes the task "charge"/],
  ])("with %s it waits, and the command that it names moves it", async (_, changes, reason) => {
    const work = journal();
    const rig = await useRig([build("one", work)], { dialect });
    const runId = await rig.trigger("d");
    await rig.deploy([build("two", work, changes)]);
    await approve(rig, runId);
    await rig.restart();
    await rig.pass(DAY);
    expect(await reasonOf(rig, runId)).toMatch(reason);
    expect(await reasonOf(rig, runId)).toContain(`dagwire runs upgrade ${runId}`);
    const preview = await upgrade(rig, { runId }, { dryRun: true });
    expect(listed(preview)).toEqual(changes.last ? ["ADDED bill", "REMOVED charge"] : []);
    expect([preview.warnings.length, (await rig.run(runId)).versionKey]).toEqual([changes.last ? 0 : 1, 1]);
    await upgrade(rig, { runId }, { plan: preview.plan });
    expect([await resultOf(rig, runId), work.done.length]).toEqual([["two", 5, "yes", {}], 1]);
    await expect(upgrade(rig, { runId })).rejects.toMatchObject({ code: "CONFLICT" });
  });

  test.each([
    ["the server", z.string()],
    ["a worker", z.string().refine((text) => text.length === 2)],
  ])("a new required param that %s checks holds a run until it is given", async (_, region) => {
    const work = journal();
    const rig = await useRig([build("one", work)], { dialect });
    const runId = await rig.trigger("d");
    await rig.deploy([build("two", work, { params: z.object({ region }), output: z.any() })]);
    await approve(rig, runId);
    expect(await reasonOf(rig, runId)).toMatch(/Invalid params.*region.*--params/);
    await expect(upgrade(rig, { runId })).rejects.toMatchObject({ code: "INVALID_PARAMS" });
    expect(await upgrade(rig, { dagId: "d" })).toMatchObject({ runs: [], skipped: [{ runId }] });
    await upgrade(rig, { dagId: "d" }, { params: { region: "eu" } });
    expect(await resultOf(rig, runId)).toEqual(["two", 5, "yes", { region: "eu" }]);
  });

  test("an upgrade of a DAG brings a fix to a retry at once, moves queued runs, and leaves ended ones", async () => {
    const version = (run) => dag("d", { maxActiveRuns: 1 }, (d) => d.task("t", { run, retries: 1, retryDelay: "1h" }));
    const rig = await useRig([version(fail)], { dialect });
    const ids = [await rig.trigger("d"), await rig.trigger("d"), await rig.trigger("d")];
    await rig.cancel(ids[2]);
    await rig.deploy([version(() => "fixed")]);
    const { changes, runs } = await upgrade(rig, { dagId: "d" });
    expect(changes).toMatchObject([{ runId: ids[0], kind: "REEVALUATED", from: "UP_FOR_RETRY" }]);
    expect(runs.map(({ run }) => run.id)).toEqual(ids.slice(0, 2));
    expect((await rig.runs("d")).map(({ state, versionKey }) => `${state} ${versionKey}`)).toEqual([
      "SUCCESS 2",
      "SUCCESS 2",
      "CANCELLED 1",
    ]);
    expect(await rig.outcomes(ids[0], "t")).toEqual(["FAILED", "SUCCESS"]);
  });

  test("with onDeploy, running and queued runs take the newest code unchecked", async () => {
    const work = journal();
    const options = { onDeploy: "upgrade", maxActiveRuns: 1 };
    const rig = await useRig([build("one", work, options)], { dialect });
    const [first, second] = [await rig.trigger("d"), await rig.trigger("d")];
    await rig.deploy([build("two", work, { ...options, last: "bill" })]);
    expect((await rig.run(first)).versionKey).toBe(2);
    for (const id of [first, second]) await approve(rig, id);
    expect([await rig.runStates("d"), work.done]).toEqual([
      ["SUCCESS", "SUCCESS"],
      ["one price undefined", "two price undefined"],
    ]);
  });

  test("a clear parses an old run's params again for a version with another schema", async () => {
    const version = (shape) =>
      dag("d", { params: z.object(shape) }, (d) => d.task("t", { run: (_, { params }) => params }));
    const n = z.string().transform(Number);
    const rig = await useRig([version({ n })], { dialect });
    const id = await rig.trigger("d", { params: { n: "2" } });
    await rig.deploy([version({ n, region: z.string().default("eu") })]);
    await rig.repair(id, "CLEAR");
    expect(await resultOf(rig, id)).toEqual({ n: 2, region: "eu" });
  });
});
