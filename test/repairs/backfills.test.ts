import { dag } from "dagwire";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { DAY, HOUR, ME, run, useRig } from "../scheduler/rig.js";
import { dialects } from "../support/databases.js";
import { journal } from "./support.js";

const day = (number) => Date.UTC(2030, 4, number);
const days = (first, last) => ({ dagId: "d", from: day(first), to: day(last + 1) - 1 });
const backfill = (rig, request) => rig.do((scheduler) => scheduler.createBackfill(request, ME));
const LATER = { startDate: "2031-01-01" };

describe.each(dialects)("backfills on %s", (dialect) => {
  test("running the failed again keeps their params, and the first backfill's record", async () => {
    const work = journal("2 apac", "4 apac");
    const options = { ...LATER, schedule: "@daily", params: z.object({ region: z.string().default("eu") }) };
    const task = { run: (_, { logicalDate, params }) => work(`${logicalDate.day} ${params.region}`) };
    const rig = await useRig([dag("d", options, (d) => d.task("t", task))], { dialect });
    const first = await backfill(rig, { ...days(1, 4), params: { region: "apac" } });
    work.broken.clear();
    work.done.length = 0;
    await backfill(rig, { ...days(1, 5), reprocess: "FAILED" });
    expect(work.done.sort()).toEqual(["2 apac", "4 apac", "5 eu"]);
    await rig.do(async (scheduler) => scheduler.deleteRuns([(await rig.runs("d"))[0].id], ME));
    const record = await rig.db.backfillRun.findMany({ where: { backfillId: first.id }, orderBy: { runId: "asc" } });
    expect(record.map(({ state }) => state)).toEqual(["SUCCESS", "FAILED", "SUCCESS", "FAILED"]);
    await backfill(rig, { ...days(2, 2), reprocess: "COMPLETED", params: { region: "us" } });
    expect(work.done.at(-1)).toBe("2 us");
  });

  test("each day runs once, though the cron changes halfway", async () => {
    const work = journal();
    const version = (hour) =>
      dag("d", { ...LATER, schedule: `0 ${hour} * * *` }, (d) =>
        d.task("t", { run: (_, { logicalDate }) => work(logicalDate.day) }),
      );
    const rig = await useRig([version(6)], { dialect, hold: ({ logicalDate }) => logicalDate === day(3) + 6 * HOUR });
    const { id } = await backfill(rig, { ...days(1, 7), maxActiveRuns: 1 });
    await expect(rig.scheduler.previewBackfill(days(7, 9))).rejects.toMatchObject({ code: "CONFLICT" });
    await rig.deploy([version(7)]);
    await rig.release();
    expect(await rig.db.backfill.findFirst({ where: { id } })).toMatchObject({ state: "COMPLETED", total: 7 });
    const preview = await rig.scheduler.previewBackfill(days(1, 8));
    expect(preview).toMatchObject({ create: 1, skip: 7, from: day(1) + 6 * HOUR, to: day(8) + 6 * HOUR });
    await backfill(rig, days(1, 8));
    expect(work.done).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  });

  test("a catch-up passes over the days that a backfill covered under another cron", async () => {
    const work = journal();
    const version = (hour, startDate) =>
      dag("d", { schedule: `0 ${hour} * * *`, startDate, catchup: true }, (d) =>
        d.task("t", { run: (_, { logicalDate }) => work(logicalDate.day) }),
      );
    const rig = await useRig([version(6, LATER.startDate)], { dialect });
    await backfill(rig, { dagId: "d", from: Date.UTC(2030, 5, 6), to: Date.UTC(2030, 5, 8) });
    await rig.deploy([version(7, "2030-06-05")]);
    expect(work.done.sort()).toEqual([5, 6, 7, 8, 9]);
  });

  test("time that a fixed interval has covered gets no second run", async () => {
    const every = dag("d", { schedule: { every: "1d" }, startDate: "2030-05-01T05:00" }, (d) => d.task("t", { run }));
    const rig = await useRig([every], { dialect });
    await rig.pass(DAY + 8 * HOUR);
    const [{ intervalStart: from }] = await rig.runs("d");
    const preview = (range) => rig.scheduler.previewBackfill({ dagId: "d", ...range });
    expect(await preview({ from, to: from + DAY - 1 })).toMatchObject({ create: 0, skip: 1 });
    expect(await preview({ from: from + 5 * HOUR, to: from + 5 * HOUR })).toMatchObject({ create: 0, skip: 1 });
    await backfill(rig, { dagId: "d", from: from - 2 * DAY, to: rig.now() });
    await rig.pass(2 * DAY);
    const runs = await rig.runs("d");
    expect(runs).toHaveLength(6);
    expect(runs.slice(1).map(({ intervalStart }) => intervalStart)).toEqual(
      runs.slice(0, -1).map(({ intervalEnd }) => intervalEnd),
    );
  });

  test("selected tasks are added to old runs, new runs get what those need, and a later backfill does the rest", async () => {
    const work = journal();
    const version = (...ids) =>
      dag("d", { ...LATER, schedule: "@daily" }, (d) => {
        const task = (id, after) =>
          d.task(id, { after, run: (_, { logicalDate }) => work(`${id} ${logicalDate.day}`) });
        const load = task("load");
        for (const id of ids) task(id, load);
      });
    const rig = await useRig([version("mail")], { dialect });
    await backfill(rig, days(1, 1));
    await rig.deploy([version("mail", "report")]);
    const done = async (request) => {
      work.done.length = 0;
      await backfill(rig, { ...days(1, 2), ...request });
      return work.done.sort();
    };
    await expect(done({ taskIds: ["repot"] })).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
    expect(await done({ taskIds: ["report"] })).toEqual(["load 2", "report 1", "report 2"]);
    expect(await rig.scheduler.previewBackfill({ ...days(1, 2), taskIds: ["report"] })).toMatchObject({ skip: 2 });
    expect(await done({ taskIds: ["report"], reprocess: "COMPLETED" })).toEqual(["report 1", "report 2"]);
    expect(await done({})).toEqual(["mail 2"]);
    expect(await done({})).toEqual([]);
  });
});
