// Random pipelines of mapped tasks, mapped groups and sub-DAGs, whose items fail and whose list changes between repairs.
import { dag } from "dagwire";
import { expect, test } from "vitest";
import { useRig } from "../scheduler/rig.js";
import { dialects } from "../support/databases.js";
import { seededRandom } from "../support/random.js";
import { journal } from "./support.js";

const SEEDS = Number(process.env.DAGWIRE_TEST_SEEDS ?? 12);
const LETTERS = [..."abcdef"];

/** Each stage is mapped over an earlier one, and takes each item through its steps. The last step gives it back. */
function pipeline({ between, chance, pick }, world) {
  const step =
    (name) =>
    ({ item }) =>
      world.work(`${name} ${item}`, item);
  const stages = {};
  const parent = dag("parent", {}, (d) => {
    const lists = [d.task("list", { run: () => world.list })];
    for (const id of ["p", "q", "r", "s"].slice(0, between(2, 4))) {
      const expand = { item: pick(lists) };
      const triggerRule = chance(0.7) ? "all_done" : "all_success";
      const kind = pick(["task", "group", "subDag"]);
      const twoSteps = (builder, item, rule) => {
        const first = builder.task("first", {
          inputs: { item },
          triggerRule: rule,
          run: (inputs, { params }) => step(`${id}1`)({ item: inputs.item ?? params.item }),
        });
        return builder.task("second", { inputs: { item: first }, run: step(`${id}2`) });
      };
      stages[id] = kind === "task" ? [`${id}1`] : [`${id}1`, `${id}2`];
      if (kind === "task") lists.push(d.task(id, { expand, triggerRule, run: step(`${id}1`) }));
      else if (kind === "group") lists.push(d.group(id, { expand }, (g, { item }) => twoSteps(g, item, triggerRule)));
      else lists.push(d.subDag(id, { expand, triggerRule, dag: dag(id, {}, (c) => twoSteps(c, null)) }));
    }
    return lists.slice(1);
  });
  return { parent, stages };
}

const cases = Array.from({ length: SEEDS }, (_, seed) => [seed, dialects[seed % 4 === 3 ? dialects.length - 1 : 0]]);

test.each(cases)("no item is run twice unless selected, and none is left out: seed %i on %s", async (seed, dialect) => {
  const random = seededRandom(seed);
  const { between, chance, pick } = random;
  const anyList = () =>
    LETTERS.filter(() => chance(0.7))
      .map((item) => [between(0, 99), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);
  const world = { work: journal(), list: anyList() };
  const { parent, stages } = pipeline(random, world);
  const names = Object.values(stages)
    .flat()
    .flatMap((step) => LETTERS.map((item) => `${step} ${item}`));
  const breakSome = (share) => Object.assign(world.work, { broken: new Set(names.filter(() => chance(share))) });
  breakSome(0.25);
  const rig = await useRig([parent], { dialect });
  const id = await rig.trigger("parent");

  async function confirm(runId, request) {
    const preview = await rig.repair(runId, "CLEAR", { ...request, dryRun: true });
    const started = rig.starts.length;
    await rig.repair(runId, "CLEAR", { ...request, plan: preview.plan });
    const promised = new Set(preview.changes.map(({ taskId }) => taskId));
    const ran = rig.starts.slice(started).filter((start) => start.runId === runId);
    expect(ran.filter(({ taskId }) => !promised.has(taskId))).toEqual([]);
  }

  const selected = [];
  for (let round = 0; round < 5; round++) {
    breakSome(0.15);
    if (chance(0.3)) await rig.restart();
    const action = pick(["failed", "relist", "child", "one"]);
    const children = await rig.db.run.findMany({ where: { parentRunId: id, state: "FAILED" }, orderBy: { id: "asc" } });
    const done = await rig.db.xCom.findMany({
      where: { runId: id, taskId: { in: Object.keys(stages) } },
      orderBy: [{ taskId: "asc" }, { mapIndex: "asc" }],
    });
    const states = await rig.states(id);
    const live = done.filter(({ taskId, mapIndex }) => states[`${taskId}[${mapIndex}]`] === "SUCCESS");
    if (action === "relist") {
      world.list = anyList();
      await confirm(id, { taskIds: ["list"] });
    } else if (action === "child" && children.length > 0) await confirm(pick(children).id, { onlyFailed: true });
    else if (action === "one" && live.length > 0) {
      const { taskId, mapIndex, value } = pick(live);
      selected.push(...stages[taskId].map((step) => `${step} ${JSON.parse(value)}`));
      await confirm(id, { taskIds: [taskId], mapIndexes: [mapIndex] });
    } else await confirm(id, { onlyFailed: true });
  }
  breakSome(0);
  await confirm(id, { onlyFailed: true });

  const { state, result } = await rig.run(id);
  expect([state, JSON.parse(result)]).toEqual(["SUCCESS", Object.keys(stages).map(() => world.list)]);
  const times = (list, name) => list.filter((other) => other === name).length;
  expect(names.filter((name) => times(world.work.done, name) > 1 + times(selected, name))).toEqual([]);
  expect(names.filter((name) => world.list.includes(name.at(-1)) && !world.work.done.includes(name))).toEqual([]);
});
