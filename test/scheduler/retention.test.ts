import { dag } from "dagwire";
import { externalTask } from "dagwire/operators";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { Feed } from "#src/api/feed/index.js";
import { pruneHistory } from "#src/server/retention.js";
import { dialects } from "../support/databases.js";
import { DAY, ME, run, useRig } from "./rig.js";

const LONG_AGO = Date.parse("2020-01-01T00:00:00Z");
const single = (id, task = {}) => dag(id, {}, (d) => d.task("t", { run: () => 1, ...task }));
const prune = (rig, options) => pruneHistory({ store: rig.store, scheduler: rig.scheduler }, options, ME);

describe.each(dialects)("pruning on %s", (dialect) => {
  test("old runs go with their data, while their version, newer runs and scheduling stay", async () => {
    let holding = false;
    const rig = await useRig([single("d")], { dialect, now: LONG_AGO, hold: () => holding });
    const feed = new Feed(rig);
    const oldCursor = feed.cursor;
    await rig.do((scheduler) => scheduler.trigger(Array(250).fill({ dagId: "d", labels: { a: "b" } }), ME));
    holding = true;
    const active = await rig.trigger("d");
    holding = false;
    await rig.pass(10 * DAY);
    const newCursor = feed.cursor;
    const recent = await rig.trigger("d");
    await rig.deploy([single("d", { retries: 1 })]);

    const before = LONG_AGO + 5 * DAY;
    expect(await prune(rig, { before, dryRun: true })).toEqual({ runs: 250, taskInstances: 250 });
    expect(await rig.db.run.count()).toBe(252);
    expect(await prune(rig, { before })).toEqual({ runs: 250, taskInstances: 250 });
    await rig.release();
    expect(await rig.runs("d")).toMatchObject([active, recent].map((id) => ({ id, state: "SUCCESS", versionKey: 1 })));
    const left = await Promise.all(
      ["taskInstance", "attempt", "xCom", "runLabel", "dagVersion"].map((table) => rig.db[table].count()),
    );
    expect(left).toEqual([2, 2, 2, 0, 2]);
    expect(await rig.db.auditEntry.count({ where: { createdAt: { lt: new Date(before) } } })).toBe(0);
    await expect(feed.page({}, null, 10, oldCursor)).rejects.toMatchObject({ code: "CURSOR_EXPIRED" });
    expect((await feed.page({}, null, 1, newCursor)).events).toMatchObject([{ runId: recent }]);
    feed.close();
  });

  test("runs that unfinished or future runs depend on are spared", async () => {
    const watcher = dag(
      "watcher",
      {},
      (d) => void d.task("see", { after: d.task("slow", { run }), run: externalTask({ dagId: "source" }) }),
    );
    const parent = dag(
      "parent",
      {},
      (d) => void d.task("slow", { after: d.subDag("sub", { dag: single("child") }), run }),
    );
    const dags = [single("past", { dependsOnPast: true }), single("source"), watcher, parent];
    const rig = await useRig(dags, { dialect, now: LONG_AGO, hold: ({ taskId }) => taskId === "slow" });
    for (const dagId of ["past", "source"])
      for (const age of [2, 1]) await rig.trigger(dagId, { logicalDate: LONG_AGO - age * DAY });
    await rig.trigger("watcher", { logicalDate: LONG_AGO - 2 * DAY });
    await rig.trigger("parent");
    await rig.pass(DAY);
    expect(await prune(rig, { before: LONG_AGO + DAY })).toMatchObject({ runs: 2 });
    const ages = async (dagId) => (await rig.runs(dagId)).map(({ logicalDate }) => (LONG_AGO - logicalDate) / DAY);
    expect([await ages("past"), await ages("source"), await ages("child")]).toEqual([[1], [2], [0]]);
  });

  test("messages that have ended go with their payloads, and those that are still kept stay", async () => {
    const waiting = dag("w", {}, (d) => d.receive("r", { key: d.task("k", { run }), messages: { m: z.string() } }));
    const rig = await useRig([waiting], { dialect, now: LONG_AGO });
    const send = (key, keepMs) => rig.send("w", "m", key, { keepMs, payload: key.repeat(50_000) });
    await send("old", DAY);
    await send("new", 30 * DAY);
    await rig.pass(10 * DAY);
    await prune(rig, { before: rig.now() });
    const kept = await rig.db.message.findMany();
    expect(kept).toMatchObject([{ key: '"new"' }]);
    expect(new Set((await rig.db.pieceUse.findMany()).map(({ owner }) => owner))).toEqual(new Set([kept[0].id]));
  });
});
