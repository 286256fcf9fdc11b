import { dag } from "dagwire";
import { describe, expect, test } from "vitest";
import { useRig } from "../scheduler/rig.js";
import { dialects } from "../support/databases.js";
import { journal, listed, staleIn } from "./support.js";

const resultOf = async (rig, id) => JSON.parse((await rig.run(id)).result);

describe.each(dialects)("mapped instances on %s", (dialect) => {
  test("clearing what failed parses each file once, though the list has grown at its front", async () => {
    const work = journal("copy a", "parse d");
    const files = dag("d", {}, (d) => {
      const file = d.task("copy", { expand: { name: [..."abcd"] }, run: ({ name }) => work(`copy ${name}`, name) });
      return d.task("parse", { expand: { file }, triggerRule: "all_done", run: ({ file }) => work(`parse ${file}`) });
    });
    const rig = await useRig([files], { dialect });
    const id = await rig.trigger("d");
    work.broken.clear();
    const repair = await rig.repair(id, "CLEAR", { onlyFailed: true });
    expect([listed(repair), staleIn(repair)]).toEqual([["CLEARED copy[0]", "CLEARED parse[2]", "REMAPPED parse"], []]);
    const parsed = [..."abcd"].map((name) => `parse ${name}`);
    expect(work.done.filter((name) => name.startsWith("parse")).sort()).toEqual(parsed);
    expect(await resultOf(rig, id)).toEqual(parsed);
  });

  test("attempts, logs, values and checkpoints move with their items, across a restart", async () => {
    const big = (name) => name.repeat(10_000);
    const lists = [
      [big("a"), big("b"), big("c")],
      [big("c"), big("x"), big("a")],
    ];
    const moving = dag("d", {}, (d) =>
      d.task("m", {
        expand: { item: d.task("list", { run: () => lists.shift() }) },
        retries: 1,
        retryDelay: "0s",
        async run({ item }, { xcom, checkpoint, attempt }) {
          await xcom.push("note", item[0]);
          await checkpoint.set(item[0]);
          if (item[0] === "c" && attempt === 1) throw new Error("c broke.");
          return item[0];
        },
      }),
    );
    const rig = await useRig([moving], { dialect, hold: ({ taskId, attempt }) => taskId === "list" && attempt === 2 });
    const runId = await rig.trigger("d");
    const chunk = { runId, taskId: "m", attempt: 1, part: 1, seq: 0, createdAt: 0 };
    await rig.store.appendLogs([..."abc"].map((name, mapIndex) => ({ ...chunk, mapIndex, text: `"${name}"` })));
    await rig.restart();
    await rig.repair(runId, "CLEAR", { taskIds: ["list"] });
    await rig.release();

    const column = async (table, name, where = {}) => {
      const rows = await rig.db[table].findMany({ where: { runId, taskId: "m", ...where } });
      return rows.map((row) => `${row.mapIndex} ${String(row[name]).replaceAll('"', "")}`).sort();
    };
    expect(await resultOf(rig, runId)).toEqual(["c", "x", "a"]);
    expect(await column("taskInstance", "state")).toEqual(["0 SUCCESS", "1 SUCCESS", "2 SUCCESS", "3 REMOVED"]);
    expect(await column("attempt", "number")).toEqual(["0 1", "0 2", "1 1", "2 1", "3 1"]);
    expect(await column("logChunk", "text")).toEqual(["0 c", "2 a", "3 b"]);
    expect(await column("xCom", "value", { key: '"note"' })).toEqual(["0 c", "1 x", "2 a", "3 b"]);
    expect(await column("checkpoint", "value")).toEqual(["0 c", "1 x", "2 a", "3 b"]);
  });

  test("an instance that is running finishes its own item before it moves", async () => {
    const lists = [["a"], ["x", "a"]];
    const work = journal();
    const slow = dag("d", {}, (d) =>
      d.task("m", { expand: { item: d.task("list", { run: () => lists.shift() }) }, run: ({ item }) => work(item) }),
    );
    const rig = await useRig([slow], { dialect, hold: ({ taskId }) => taskId === "m" && work.done.length === 0 });
    const id = await rig.trigger("d");
    await rig.repair(id, "CLEAR", { taskIds: ["list"] });
    await rig.release();
    expect([work.done, await resultOf(rig, id)]).toEqual([
      ["a", "x"],
      ["x", "a"],
    ]);
  });

  test("a literal list that a deploy changes runs only its new items", async () => {
    const work = journal();
    const version = (...n) => dag("d", {}, (d) => d.task("m", { expand: { n }, run: ({ n }) => work(n) }));
    const rig = await useRig([version(1, 2, 3)], { dialect });
    const id = await rig.trigger("d");
    await rig.deploy([version(0, 2, 3)]);
    await rig.repair(id, "CLEAR", { taskIds: ["m"], mapIndexes: [2] });
    expect([work.done.sort(), await resultOf(rig, id)]).toEqual([
      [0, 1, 2, 3, 3],
      [0, 2, 3],
    ]);
  });
});
