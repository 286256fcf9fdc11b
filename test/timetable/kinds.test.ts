import { describe, expect, test } from "vitest";
import { createTimetable, dueAt } from "#src/core/timetable/index.js";

const at = (time) => Date.parse(`2030-01-${time}Z`);
const show = (instant) => new Date(instant).toISOString().slice(8, 16);

/** The next three intervals, for a DAG that is registered now. */
function coming(schedule, now, options = {}) {
  const timetable = createTimetable({ timezone: "UTC", schedule, ...options });
  const found = [];
  for (let last = timetable.next(null, at(now), at(now)); last && found.length < 3; ) {
    found.push(`${show(last.start)} ${show(last.end)}`);
    last = timetable.next(last, at(now), at(now));
  }
  return found;
}
const fromTheFirst = { startDate: "2030-01-01T00:00:00Z", catchup: true };

test("several crons give the ticks of them all, and a shared tick once", () => {
  const schedule = { kind: "cron", expression: ["0 6,18 * * *", "30 9 * * *", "0 18 * * *"] };
  expect(coming(schedule, "05T00:00", fromTheFirst)).toEqual([
    "01T06:00 01T09:30",
    "01T09:30 01T18:00",
    "01T18:00 02T06:00",
  ]);
  expect(coming(schedule, "05T10:00", { ...fromTheFirst, catchup: false })[0]).toBe("05T06:00 05T09:30");
  expect(() => coming({ kind: "cron", expression: ["@daily", "61 * * * *"] }, "05T00:00")).toThrow("the minute takes");
});

describe("a run at each tick", () => {
  const daily = { kind: "cron", expression: "0 6 * * *", lookbackMs: 3_600_000 };

  test("catches up from the start date until the end date, or else takes the latest tick", () => {
    expect(coming(daily, "05T12:00", { ...fromTheFirst, endDate: "2030-01-03T05:30:00Z" })).toEqual([
      "01T05:00 01T06:00",
      "02T05:00 02T06:00",
    ]);
    expect(coming(daily, "05T12:00", { ...fromTheFirst, catchup: false })[0]).toBe("05T05:00 05T06:00");
  });

  test("without a start date, takes a tick that passed within a tenth of the period", () => {
    expect(coming(daily, "05T08:24")[0]).toBe("05T05:00 05T06:00");
    expect(coming(daily, "05T08:25")[0]).toBe("06T05:00 06T06:00");
  });

  test("at a fixed interval, starts at once", () => {
    const every = { kind: "every", duration: "PT2H", lookbackMs: 0 };
    expect(coming(every, "05T08:25").slice(0, 2)).toEqual(["05T08:25 05T08:25", "05T10:25 05T10:25"]);
  });
});

test("listed intervals fall due when they say, and those from before the DAG need catch-up", () => {
  const intervals = ["01", "03", "09"].map((day) => [at(`${day}T00:00`), at(`${day}T01:00`), at(`${day}T05:00`)]);
  const schedule = { kind: "intervals", intervals };
  expect(coming(schedule, "05T00:00", { catchup: true })).toHaveLength(3);
  expect(coming(schedule, "05T00:00")).toEqual(["09T00:00 09T01:00"]);
  const latest = createTimetable({ timezone: "UTC", schedule }).next(null, at("05T00:00"), 0);
  expect(show(dueAt(latest))).toBe("03T05:00");
});

test("a continuous schedule covers the time since its last run", () => {
  const timetable = createTimetable({ timezone: "UTC", schedule: { kind: "continuous" }, ...fromTheFirst });
  const first = timetable.next(null, at("05T00:00"), 0);
  expect(first).toEqual({ start: at("01T00:00"), end: at("05T00:00") });
  expect(timetable.next(first, at("05T00:07"), 0)).toEqual({ start: first.end, end: at("05T00:07") });
});
