import { dag } from "dagwire";
import { expect, test } from "vitest";

const run = () => {};
const scheduleOf = (schedule) => dag("d", { schedule }, (d) => d.task("t")).manifest.schedule;

test("a schedule can have several crons, and assets beside its times", () => {
  const crons = ["0 6 * * *", "@weekly"];
  expect(scheduleOf(crons)).toEqual({ kind: "cron", expression: crons });
  expect(scheduleOf({ cron: crons, assets: "orders" })).toEqual({ kind: "cron", expression: crons, assets: "orders" });
  expect(scheduleOf({ every: "1h", assets: ["a", "b"] })).toMatchObject({ kind: "every", assets: { all: ["a", "b"] } });
  expect(() => scheduleOf({ cron: "@daily", every: "1h" })).toThrow("schedule must be");
  expect(() => scheduleOf([])).toThrow("must hold a cron");
});

test("only the first tasks of a mapped group follow its list", () => {
  const { manifest } = dag("d", {}, (d) =>
    d.group("g", { expand: { file: d.task("list", { run }) } }, (g, { file }) =>
      g.task("b", { inputs: { file }, after: g.task("a", { run }), run }),
    ),
  );
  expect(manifest.groups).toEqual([{ id: "g", expand: [{ name: "file", task: "list" }] }]);
  expect(manifest.tasks.map(({ upstream }) => upstream)).toEqual([[], ["list"], ["g.a"]]);
});

test.each([
  ["can only be an input of a task in its own mapped group", (g, { n }) => [g.task("a", { run }), n]],
  ["is mapped inside the mapped group", (g) => g.task("a", { expand: { m: [1] }, run })],
  ["nothing can be mapped inside one", (g, { n }) => g.task("a", { expand: { m: n }, run })],
  ["is mapped inside a mapped group", (g) => g.group("h", { expand: { m: [1] } }, (h) => h.task("a", { run }))],
])("a mapped group is refused: %s", (message, fill) => {
  expect(() => dag("d", {}, (d) => d.group("g", { expand: { n: [1] } }, fill))).toThrow(message);
});
