import { dag } from "dagwire";
import { describe, expect, test } from "vitest";
import { sweepPieces } from "#src/server/piece-sweep.js";
import { HOUR, ME, useRig } from "../scheduler/rig.js";
import { dialects } from "../support/databases.js";

const text = (seed: number | string, length = 300_000) =>
  Array.from({ length: length / 10 }, (_, index) => `${seed}:${index}`.padEnd(10)).join("");

const passing = dag("passing", {}, (d) => {
  const make = d.task("make", {
    async run(_, { params, checkpoint, xcom }) {
      for (const round of [1, 2, 3]) await checkpoint.set(text(`c${round}`));
      await xcom.push("note", text("n", 10_000));
      return { rows: [text(params.seed), "short"], saved: (await checkpoint.get()) === text("c3") };
    },
  });
  const rows = d.task("rows", { inputs: { make }, run: ({ make }) => make.rows });
  const each = d.task("each", { expand: { row: rows }, run: ({ row }) => row });
  const note = d.task("note", {
    after: each,
    run: async (_, { xcom }) => [await xcom.pull("make", "note"), await xcom.pull("each")],
  });
  return { make, each, note };
});

describe.each(dialects)("the value store on %s", (dialect) => {
  test("gives large values back whole, stores each once, and keeps them only while a run uses them", async () => {
    const rig = await useRig([passing], { dialect });
    const stored = () => rig.db.piece.count();
    const sweep = () => sweepPieces({ pieces: rig.pieces, scheduler: rig.scheduler });
    const resultOf = async (runId) => JSON.parse(await rig.pieces.read((await rig.run(runId)).result));
    const expected = (seed) => {
      const rows = [text(seed), "short"];
      return { make: { rows, saved: true }, each: rows, note: [text("n", 10_000), rows] };
    };

    const first = await rig.trigger("passing", { params: { seed: 1, padding: text("p") } });
    const count = await stored();
    const twin = await rig.trigger("passing", { params: { seed: 1, padding: text("p") } });
    expect(await stored()).toBe(count);
    const other = await rig.trigger("passing", { params: { seed: 2 } });
    for (const { value } of await rig.db.xCom.findMany()) expect(value.length).toBeLessThan(4_096);

    await rig.do((scheduler) => scheduler.deleteRuns([first], ME));
    expect(await sweep()).toBe(0);
    await rig.pass(2 * HOUR);
    // The two checkpoints that were overwritten, of three pieces each.
    expect(await sweep()).toBe(6);
    expect([await resultOf(twin), await resultOf(other)]).toEqual([expected(1), expected(2)]);
    await rig.do((scheduler) => scheduler.deleteRuns([twin, other], ME));
    await sweep();
    expect([await stored(), await rig.db.pieceUse.count()]).toEqual([0, 0]);
  });
});
