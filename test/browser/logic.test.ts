// The console's rules that need no browser.
import fc from "fast-check";
import { expect, test } from "vitest";
import { layOut } from "../../src/console/graph/layout.js";
import { overlaps } from "../../src/console/graph/viewport.js";
import { formatDuration, formatInstant } from "../../src/console/lib/format.js";
import { flatten, outlineOf } from "../../src/console/lib/outline.js";
import { describeSchedule } from "../../src/console/lib/schedule.js";
import { LogLines } from "../../src/console/log/lines.js";

const GROUPS = [
  { id: "a", parentId: null },
  { id: "a.b", parentId: "a" },
  { id: "c", parentId: null },
];

function structureOf(seeds: { groupId: string | null; parents: number[] }[]) {
  const tasks = seeds.map(({ groupId, parents }, index) => {
    const upstreamIds = index === 0 ? [] : [...new Set(parents.map((parent) => `t${parent % index}`))];
    return { id: `t${index}`, kind: "TASK" as const, operator: null, mapped: false, groupId, upstreamIds };
  });
  return { tasks, groups: GROUPS };
}

const size = () => ({ width: 160, height: 48 });

test("a layout places every visible node inside its group and clear of its siblings, and keeps every edge", () => {
  const seed = fc.record({
    groupId: fc.constantFrom(null, null, "a", "a.b", "c"),
    parents: fc.array(fc.nat(), { maxLength: 3 }),
  });
  const property = fc.property(
    fc.array(seed, { minLength: 1, maxLength: 200, size: "max" }),
    fc.subarray(["a", "a.b", "c"]),
    (seeds, ids) => {
      const [structure, folded] = [structureOf(seeds), new Set(ids)];
      const roots = outlineOf(structure);
      const { boxes, wires, width, height } = layOut(roots, folded, size);
      expect(boxes.map(({ item }) => item.id)).toEqual(flatten(roots, folded).map(({ id }) => id));
      for (const box of boxes) {
        const around = boxes.find(({ item }) => item === box.item.parent) ?? { x: 0, y: 0, width, height };
        const room = [
          box.x - around.x,
          box.y - around.y,
          around.x + around.width - box.x - box.width,
          around.y + around.height - box.y - box.height,
        ];
        expect(Math.min(...room)).toBeGreaterThanOrEqual(-1);
        expect(boxes.filter((other) => other.item.parent === box.item.parent && overlaps(other, box)).length).toBe(1);
      }
      const shownAs = (id: string) => boxes.findLast(({ item }) => item.taskIds.includes(id))?.item.id;
      const edges = structure.tasks.flatMap(({ id, upstreamIds }) =>
        upstreamIds.map((from) => [shownAs(from), shownAs(id)]),
      );
      expect(new Set(wires.map(({ from, to }) => `${from},${to}`))).toEqual(
        new Set(edges.filter(([from, to]) => from !== to).map(String)),
      );
      expect(wires.map(({ path }) => path).join()).not.toContain("NaN");
    },
  );
  fc.assert(property, { seed: 7, numRuns: 40 });
});

test("a chain of 20,000 tasks runs from left to right", () => {
  const chain = structureOf(Array.from({ length: 20_000 }, (_, index) => ({ groupId: null, parents: [index - 1] })));
  const { boxes } = layOut(outlineOf(chain), new Set(), size);
  expect(boxes.filter(({ x }, index) => x > (boxes[index - 1]?.x ?? -1))).toHaveLength(20_000);
});

test("a log reads the same however it is cut into pieces", () => {
  const text = "one\r\n\n\u001b[1;31mred\u001b[0m\n10%\r50%\r100%\nlast";
  const property = fc.property(fc.array(fc.nat(text.length)), (cuts) => {
    const log = new LogLines();
    const ends = [...cuts.toSorted((a, b) => a - b), text.length];
    for (const [index, end] of ends.entries()) log.append(text.slice(ends[index - 1] ?? 0, end));
    expect(log.lines).toEqual(["one", "", "red", "100%", "last"]);
    expect(log.pieces.join("")).toBe(text);
  });
  fc.assert(property, { seed: 7 });
});

test("a line has the time at which it was begun", () => {
  const log = new LogLines();
  log.appendPage("one\ntw", [{ offset: 0, at: "first" }]);
  log.appendPage("o\nthree\nfour", [
    { offset: 0, at: "second" },
    { offset: 8, at: "third" },
  ]);
  expect([log.lines, log.times]).toEqual([
    ["one", "two", "three", "four"],
    ["first", "first", "second", "third"],
  ]);
});

test.each([
  ["CRON", "30 2 * * *", "Daily at 02:30 (UTC)"],
  ["CRON", "0 9 * * MON-FRI", "At 09:00, Monday through Friday (UTC)"],
  ["CRON", "5 4 * * * 30", "Daily at 04:05:30 (UTC)"],
  ["CRON", "0 0 * * L5", "At 00:00, on the last Friday of the month (UTC)"],
  ["CRON", "0 0 1 * 1", "At 00:00, on day 1 of the month, or on Monday (UTC)"],
  ["CRON", "@quarterly", "Quarterly, on the 1st (UTC)"],
  ["CRON", "30 2 * * *; @weekly", "Daily at 02:30; Sundays at 00:00 (UTC)"],
  ["EVERY", "P1D", "Every day"],
  ["EVERY", "P1MT1M", "Every 1 month 1 minute"],
  ["EVERY", "PT90M", "Every 90 minutes"],
] as const)("the schedule %s %s is put in words", (kind, expression, words) => {
  expect(describeSchedule({ kind, expression, assetCondition: null }, "UTC")).toBe(words);
});

test("nested conditions on assets keep their brackets", () => {
  const assetCondition = { all: ["a", { any: ["b", "c"] }] };
  expect(describeSchedule({ kind: "ASSETS", expression: null, assetCondition }, "UTC")).toBe(
    "On updates of a and (b or c)",
  );
  expect(describeSchedule({ kind: "EVERY", expression: "P1D", assetCondition: "a" }, "UTC")).toBe(
    "Every day, or on updates of a",
  );
});

test("durations round up into the next unit", () => {
  expect([0, 999.6, 59_960, 3_599_700, 90_000_000].map(formatDuration)).toEqual(["0ms", "1s", "1m", "1h", "1d 1h"]);
});

test.each([
  ["UTC", "2026-07-01 12:00:00 UTC"],
  ["Europe/London", "2026-07-01 13:00:00 UTC+1"],
  ["Asia/Kolkata", "2026-07-01 17:30:00 UTC+5:30"],
  ["Pacific/Honolulu", "2026-07-01 02:00:00 UTC−10"],
])("a date in %s names its zone", (zone, text) => {
  expect(formatInstant("2026-07-01T12:00:00Z", zone)).toBe(text);
});
