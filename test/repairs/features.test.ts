import { dag } from "dagwire";
import { describe, expect, test } from "vitest";
import { HOUR, holdAll, run, useRig } from "../scheduler/rig.js";
import { dialects } from "../support/databases.js";

describe.each(dialects)("on %s", (dialect) => {
  test("an item goes through a mapped group while another is held, each with its own values", async () => {
    const grouped = dag("d", {}, (d) => {
      const suffix = d.task("suffix", { run: () => "!" });
      return d.group(
        "g",
        { expand: { word: d.task("list", { run: () => ["slow", "quick"] }), n: [2] } },
        (g, { word, n }) => {
          const long = g.task("repeat", { inputs: { word, n }, run: ({ word, n }) => word.repeat(n * 2_000) });
          return g.task("cut", {
            inputs: { long, suffix },
            run: (inputs) => [Object.keys(inputs), inputs.long.slice(-4) + inputs.suffix],
          });
        },
      );
    });
    const rig = await useRig([grouped], {
      dialect,
      hold: ({ taskId, mapIndex }) => taskId === "g.repeat" && mapIndex === 0,
    });
    const id = await rig.trigger("d");
    expect(await rig.states(id)).toMatchObject({ "g.cut[0]": "NONE", "g.cut[1]": "SUCCESS" });
    await rig.restart();
    await rig.release();
    expect(JSON.parse((await rig.run(id)).result)).toEqual(
      ["slow!", "uick!"].map((text) => [["long", "suffix"], text]),
    );
  });

  test("a continuous schedule starts a run for the time since the last, as soon as that ends", async () => {
    const plain = dag("d", { maxActiveRuns: 1, catchup: true, startDate: "2030-06-10" }, (d) => d.task("t", { run }));
    const continuous = { ...plain, manifest: { ...plain.manifest, schedule: { kind: "continuous" } } };
    const rig = await useRig([continuous], { dialect, hold: holdAll });
    await rig.pass(HOUR);
    await rig.release();
    expect((await rig.runs("d")).map(({ intervalStart, intervalEnd }) => (intervalEnd - intervalStart) / HOUR)).toEqual(
      [12, 1],
    );
  });
});
