import { dag } from "dagwire";
import { describe, expect, test } from "vitest";
import { DAY, HOUR, holdAll, ME, run, useRig } from "../scheduler/rig.js";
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

  test("a schedule of several crons and assets runs for both, and an update leaves its times alone", async () => {
    const schedule = { cron: ["0 15 * * *", "0 3 * * *"], assets: ["orders"] };
    const rig = await useRig([dag("d", { schedule }, (d) => d.task("t", { run }))], { dialect });
    await rig.pass(HOUR);
    await rig.do((scheduler) => scheduler.postAssetEvent("orders", undefined, ME));
    await rig.pass(DAY);
    const runs = (await rig.runs("d")).map(({ type, intervalEnd }) => `${type} ${new Date(intervalEnd).getUTCHours()}`);
    expect(runs).toEqual(["SCHEDULED 15", "ASSET 13", "SCHEDULED 3"]);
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
