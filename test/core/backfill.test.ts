import { expect, test } from "vitest";
import { backfillIntervals } from "#src/core/backfill.js";
import { createTimetable } from "#src/core/timetable/index.js";
import { seededRandom } from "../support/random.js";

const HOUR = 3_600_000;
const at = (day, hour = 0) => Date.UTC(2030, 0, day, hour);
const cron = (expression, more) =>
  createTimetable({ timezone: "UTC", schedule: { kind: "cron", expression, ...more } });
const days = (first, last) => ({ from: at(first), to: at(last + 1) - 1 });
const runsOf = (timetable, { from, to }) => [...timetable.between(from, to)];

async function intervals(timetable, range, runs) {
  const found = [];
  for await (const interval of backfillIntervals(timetable, range, runs)) found.push(interval);
  return found;
}
const short = (instant) => new Date(instant).toISOString().slice(8, 13);
const listed = async (...given) =>
  (await intervals(...given)).map(({ start, end, run }) => `${run ? "has" : "new"} ${short(start)} ${short(end)}`);

test.each([
  [6, 7, ["has 01T06 02T06", "has 02T06 03T06", "new 03T06 04T07", "new 04T07 05T07"]],
  [7, 6, ["has 01T07 02T07", "has 02T07 03T07", "new 03T07 04T06", "new 04T06 05T06"]],
])("after a change from %i:00 to %i:00, each day is there once", async (before, after, expected) => {
  const runs = runsOf(cron(`0 ${before} * * *`), days(1, 2));
  expect(await listed(cron(`0 ${after} * * *`), days(1, 4), runs)).toEqual(expected);
});

test("a hole between runs is filled exactly, however small", async () => {
  const runs = runsOf(cron("0 */6 * * *"), days(1, 1)).toSpliced(1, 1);
  expect(await listed(cron("@daily"), days(1, 1), runs)).toContain("new 01T06 01T12");
});

test("intervals of uneven length are left as they are", async () => {
  const weekdays = cron("0 0 * * MON-FRI");
  expect(await intervals(weekdays, days(1, 14), [])).toEqual(runsOf(weekdays, days(1, 14)));
});

test("runs at ticks are not repeated after a change of the hour, and a day without one gets it", async () => {
  const runs = runsOf(cron("0 6 * * *", { lookbackMs: 0 }), days(1, 3)).toSpliced(1, 1);
  expect(await listed(cron("0 7 * * *", { lookbackMs: 0 }), days(1, 3), runs)).toEqual([
    "has 01T06 01T06",
    "new 02T07 02T07",
    "has 03T06 03T06",
  ]);
});

test("whatever schedules came before, nothing overlaps, no gap is left, and stopping halfway changes nothing", async () => {
  for (let seed = 0; seed < 200; seed++) {
    const { between, chance, pick } = seededRandom(seed);
    const anyTimetable = () => {
      const every = { kind: "every", duration: pick(["P1D", "PT7H"]) };
      return chance(0.3)
        ? createTimetable({
            timezone: "UTC",
            schedule: every,
            startDate: new Date(at(1, between(0, 23))).toISOString(),
          })
        : cron(`0 ${pick([between(0, 23), "*/6"])} * * ${pick(["*", "MON-FRI"])}`);
    };
    const runs = runsOf(anyTimetable(), days(1, 12)).filter(() => chance(0.5));
    const [timetable, range] = [anyTimetable(), { from: at(3) + between(0, 48) * HOUR, to: at(10) }];
    const all = await intervals(timetable, range, runs);
    const made = all.filter(({ run }) => !run);
    const context = `seed ${seed}`;
    expect(
      all.slice(1).map(({ start }) => start),
      context,
    ).toEqual(all.slice(0, -1).map(({ end }) => end));
    expect(
      made.filter(({ start, end }) => runs.some((run) => run.start < end && start < run.end)),
      context,
    ).toEqual([]);

    const half = between(0, all.length - 1);
    const { start } = all[half];
    const since = [...runs, ...made.filter((one) => one.start < start)].sort((a, b) => a.start - b.start);
    expect(await intervals(timetable, { from: start, to: all.at(-1).start }, since), context).toEqual(all.slice(half));
  }
});
