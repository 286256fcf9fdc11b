import { randomUUID } from "node:crypto";
import { dag } from "dagwire";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { runName } from "#src/airflow/running/run-names.js";
import { DAY, HOUR, holdAll, ME, MINUTE, openRig, run, T0, useRig } from "../scheduler/rig.js";
import { dialects } from "../support/databases.js";

const DAILY = { kind: "cron", expression: "@daily" };
const june = (day) => Date.UTC(2030, 5, day);
const sync = (options = {}, task = {}) => dag("sync", options, (d) => void d.task("t", { run, ...task }));
const set = (rig, id, request = {}) =>
  rig.do((scheduler) => scheduler.setSchedule({ dagId: "sync", id, schedule: DAILY, ...request }, ME));
const pause = (rig, id, paused) =>
  rig.do((scheduler) => scheduler.setSchedulePaused({ dagId: "sync", id }, paused, ME));
const remove = (rig, id) => rig.do((scheduler) => scheduler.deleteSchedule({ dagId: "sync", id }, ME));
const runsOf = async (rig, id) => (await rig.runs("sync")).filter(({ scheduleId }) => JSON.parse(scheduleId) === id);
const days = async (rig, id) => (await runsOf(rig, id)).map(({ logicalDate }) => new Date(logicalDate).getUTCDate());
const states = async (rig, id) => (await runsOf(rig, id)).map(({ state }) => state);

describe.each(dialects)("named schedules on %s", (dialect) => {
  test("each runs in its own zone with its own params, beside the DAG's schedule", async () => {
    const rig = await useRig([sync({ schedule: "0 6 * * *", timezone: "UTC" })], { dialect });
    const schedule = { kind: "cron", expression: "0 6 * * *" };
    await set(rig, "tokyo", { schedule, timezone: "Asia/Tokyo", params: { n: 1 } });
    await set(rig, "utc", { schedule, params: { n: 2 } });
    await rig.restart();
    await rig.pass(DAY);
    const at = (end) => ({
      type: "SCHEDULED",
      state: "SUCCESS",
      intervalStart: end - DAY,
      intervalEnd: end,
      startedAt: end,
    });
    expect(await runsOf(rig, "tokyo")).toMatchObject([{ ...at(june(10) + 21 * HOUR), params: '{"n":1}' }]);
    expect(await runsOf(rig, "utc")).toMatchObject([{ ...at(june(11) + 6 * HOUR), params: '{"n":2}' }]);
    expect(await runsOf(rig, null)).toMatchObject([at(june(11) + 6 * HOUR)]);
  });

  test("catch-up keeps to the DAG's limit through restarts, and without it only the latest interval runs", async () => {
    const rig = await useRig([sync({ maxActiveRuns: 2 })], { dialect, hold: holdAll });
    await set(rig, "all", { catchup: true, startDate: june(4), endDate: june(8) });
    await set(rig, "latest", { startDate: june(4) });
    for (let round = 0; round < 4; round++) {
      expect(rig.held().length).toBe(round < 3 ? 2 : 0);
      await rig.restart();
      await rig.release();
    }
    expect([await days(rig, "all"), await days(rig, "latest")]).toEqual([[4, 5, 6, 7, 8], [9]]);
  });

  test("a pause, a deletion or a new definition also holds for one that is already due", async () => {
    const rig = await useRig([sync({ maxActiveRuns: 1 })], {
      dialect,
      hold: ({ runId }) => runId === rig.starts[0].runId,
    });
    await set(rig, "first", { schedule: { kind: "cron", expression: "0 23 * * *" }, endDate: june(10) });
    for (const id of ["paused", "deleted", "changed", "same"]) await set(rig, id);
    await rig.do((scheduler) => scheduler.setPaused("sync", true, ME));
    await rig.pass(DAY);
    await rig.do((scheduler) => scheduler.setPaused("sync", false, ME));
    await Promise.all([
      pause(rig, "paused", true),
      remove(rig, "deleted"),
      set(rig, "changed", { params: { n: 1 } }),
      set(rig, "same"),
    ]);
    await rig.release();
    await set(rig, "same");
    await set(rig, "paused");
    await rig.pass(2 * DAY);
    await pause(rig, "paused", false);
    expect(await Promise.all(["paused", "deleted", "same"].map((id) => days(rig, id)))).toEqual([
      [12],
      [],
      [10, 11, 12],
    ]);
    expect((await runsOf(rig, "changed")).map(({ params }) => params)).toEqual(Array(3).fill('{"n":1}'));
  });

  test.each([
    ["the server", z.object({ customer: z.string() })],
    ["a worker", z.object({ customer: z.string().trim() })],
  ])("a full concurrency key holds up only its own schedules, when %s parses the params", async (_, params) => {
    let slow = true;
    const keyed = sync({ params, concurrency: { key: "customer", limit: 1 } });
    const rig = await useRig([keyed], {
      dialect,
      hold: ({ runId }) => slow && runId === rig.starts.find(({ taskId }) => taskId === "t")?.runId,
    });
    await set(rig, "slow", { params: { customer: "a" }, catchup: true, startDate: june(7) });
    await set(rig, "quick", { params: { customer: "b" }, catchup: true, startDate: june(7) });
    expect([await days(rig, "slow"), await days(rig, "quick")]).toEqual([[7], [7, 8, 9]]);
    await rig.restart();
    slow = false;
    await rig.release();
    expect(await states(rig, "slow")).toEqual(["SUCCESS", "SUCCESS", "SUCCESS"]);
  });

  test("a run that sleeps keeps its key, and its schedule goes on after it", async () => {
    const options = { params: z.object({ customer: z.string() }), concurrency: { key: "customer", limit: 1 } };
    const rig = await useRig([dag("sync", options, (d) => void d.wait("w", { for: "2h" }))], { dialect });
    await set(rig, "a", { params: { customer: "a" }, catchup: true, startDate: june(5) });
    await rig.restart();
    expect((await states(rig, "a")).length).toBeLessThanOrEqual(2);
    await rig.pass(11 * HOUR);
    expect((await runsOf(rig, "a")).map(({ startedAt }) => (startedAt - T0) / HOUR)).toEqual([0, 2, 4, 6, 8]);
  });

  test("a run's past, and whether it is the latest, are its own schedule's", async () => {
    const seen = [];
    const past = dag("sync", { maxActiveRuns: 8 }, (d) => {
      const load = d.task("load", {
        dependsOnPast: true,
        run: async (_, { params, previousSuccess, logicalDate }) => {
          if (params.broken) throw new Error("It broke.");
          seen.push([params.name, logicalDate.day, (await previousSuccess())?.logicalDate.day]);
        },
      });
      d.task("publish", { after: d.latestOnly("latest", { after: load }), run });
    });
    const rig = await useRig([past], { dialect });
    await set(rig, "broken", { params: { broken: true }, catchup: true, startDate: june(7) });
    await set(rig, "early", { params: { name: "early" }, catchup: true, startDate: june(8) });
    await set(rig, "late", { params: { name: "late" }, startDate: june(9) });
    expect(await states(rig, "broken")).toEqual(["FAILED", "RUNNING", "RUNNING"]);
    expect(seen).toContainEqual(["late", 9, undefined]);
    const published = (await runsOf(rig, "early")).map(async ({ id }) => (await rig.states(id)).publish);
    expect(await Promise.all(published)).toEqual(["SKIPPED", "SUCCESS"]);
  });

  test("params are checked when set, filled in for each run, and fail only their own runs once a version refuses them", async () => {
    const loose = z.object({ n: z.number().refine((n) => n > 0), id: z.string().default(() => randomUUID()) });
    const rig = await useRig([sync({ params: loose })], { dialect });
    await expect(set(rig, "bad", { params: { n: -1 } })).rejects.toMatchObject({ code: "INVALID_PARAMS" });
    for (const n of [1, 9]) await set(rig, `n${n}`, { params: { n } });
    await rig.pass(2 * DAY);
    expect(new Set((await rig.runs("sync")).map(({ params }) => JSON.parse(params).id)).size).toBe(4);
    await rig.deploy([sync({ params: z.object({ n: z.number().max(5) }) })]);
    await rig.pass(DAY);
    expect(await states(rig, "n1")).toEqual(["SUCCESS", "SUCCESS", "SUCCESS"]);
    expect((await runsOf(rig, "n9")).at(-1)).toMatchObject({
      state: "FAILED",
      error: expect.stringContaining("Invalid params"),
    });
  });

  test("more than a page of them, set at once and twice, run once each", async () => {
    const rig = await useRig([dag("sync", { maxActiveRuns: 40 }, (d) => void d.task("t"))], { dialect });
    const ids = Array.from({ length: 150 }, (_, index) => `c${index}`);
    await rig.do((scheduler) =>
      Promise.all([...ids, ...ids].map((id) => scheduler.setSchedule({ dagId: "sync", id, schedule: DAILY }, ME))),
    );
    await rig.pass(DAY);
    expect((await rig.runs("sync")).map(({ scheduleId }) => JSON.parse(scheduleId)).sort()).toEqual(ids.sort());
  });

  test("a position that a wrong clock left in the future is forgotten", async () => {
    const rig = await useRig([sync()], { dialect });
    const row = await set(rig, "a");
    const ahead = { lastIntervalStart: june(20), lastIntervalEnd: june(21), nextRunAt: june(22) };
    await rig.do((scheduler) => scheduler.write((rows) => rows.put("namedSchedule", { ...row, ...ahead })));
    await rig.restart();
    await rig.pass(DAY);
    expect(await days(rig, "a")).toEqual([10]);
  });
});

test("runs that are due at the same time have different names for Airflow", async () => {
  const names = [];
  const intercept = (real) => ({ start: (job, reporter) => names.push(runName(job.run)) && real.start(job, reporter) });
  const rig = await useRig([sync({ schedule: "@daily" })], { intercept });
  for (const id of ["a", "b"]) await set(rig, id);
  await rig.pass(DAY);
  expect(new Set(names).size).toBe(3);
  expect(names).toContain("scheduled__2030-06-10T00:00:00+00:00");
});

test("a named schedule makes the runs that the same schedule in a DAG's code makes", async () => {
  const times = fc.constantFrom(
    ["0 */5 * * *"],
    ["30 2 * * 1-5"],
    [{ every: "7h" }, { kind: "every", duration: "PT7H" }],
    ["@once", { kind: "once" }],
  );
  const options = fc.record({
    catchup: fc.boolean(),
    timezone: fc.constantFrom("UTC", "Asia/Kolkata"),
    startDate: fc.option(fc.constant(T0 - DAY), { nil: undefined }),
  });
  const steps = fc.array(fc.oneof(fc.integer({ min: 1, max: 1_500 }), fc.constantFrom("pause", "unpause", "restart")), {
    minLength: 3,
    maxLength: 8,
  });
  const property = fc.asyncProperty(
    times,
    options,
    steps,
    async ([written, schedule = { kind: "cron", expression: written }], given, steps) => {
      const own = dag(
        "own",
        { ...given, schedule: written, startDate: given.startDate && new Date(given.startDate) },
        (d) => void d.task("t"),
      );
      const rig = await openRig([own, dag("sync", {}, (d) => void d.task("t"))]);
      try {
        await set(rig, "a", { ...given, schedule });
        for (const step of steps) {
          if (typeof step === "number") await rig.pass(step * MINUTE);
          else if (step === "restart") await rig.restart();
          else
            await Promise.all([
              pause(rig, "a", step === "pause"),
              rig.do((scheduler) => scheduler.setPaused("own", step === "pause", ME)),
            ]);
        }
        const intervals = async (id) =>
          (await rig.runs(id)).map((run) => [run.intervalStart, run.intervalEnd, run.startedAt]);
        expect(await intervals("sync")).toEqual(await intervals("own"));
      } finally {
        await rig.close();
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 25 });
});
