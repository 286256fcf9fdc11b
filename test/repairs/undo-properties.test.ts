// Random graphs of plain, mapped and child steps, which fail or are cancelled, and are then repaired.
import { dag } from "dagwire";
import { expect, test } from "vitest";
import { MINUTE, useRig } from "../scheduler/rig.js";
import { dialects } from "../support/databases.js";
import { seededRandom } from "../support/random.js";
import { journal } from "./support.js";

const SEEDS = Number(process.env.DAGWIRE_TEST_SEEDS ?? 12);
const cases = Array.from({ length: SEEDS }, (_, seed) => [seed, dialects[seed % 4 === 3 ? dialects.length - 1 : 0]]);

/** `before` gives, for each step, all the steps that it follows. A piece of work is named by its step and its part. */
function saga({ between, chance, pick }, work) {
  const before = {};
  const effect = (name, more) => ({
    run: ({ n = 0 }) => work(`${name}${n}`),
    undo: (value) => work(`-${value}`),
    ...more,
  });
  const parent = dag("saga", { failFast: chance(0.3) }, (d) => {
    const handles = {};
    for (const id of [..."abcde"].slice(0, between(3, 5))) {
      const parents = Object.keys(handles).filter(() => chance(0.5));
      before[id] = new Set(parents.flatMap((other) => [other, ...before[other]]));
      const after = parents.map((other) => handles[other]);
      const twoParts = (g, n) =>
        g.task("y", effect(id, { inputs: { n: 9 }, after: g.task("x", effect(id, { inputs: { n } })) }));
      handles[id] = pick([
        () => d.task(id, effect(id, { after })),
        () => d.task(id, effect(id, { after, expand: { n: [1, 2] } })),
        () => d.group(id, { after, expand: { n: [1, 2] } }, (g, { n }) => g.task("x", effect(id, { inputs: { n } }))),
        () => d.subDag(id, { after, dag: dag(id, {}, (c) => twoParts(c, 1)) }),
        () => d.task(id, { after }),
      ])();
    }
    d.task("last", { after: Object.values(handles), run: () => work("z0", null) });
  });
  return { parent, before };
}

test.each(cases)("every undo that is due runs, once and in order: seed %i on %s", async (seed, dialect) => {
  const random = seededRandom(seed);
  const { chance, pick } = random;
  const work = journal();
  const { parent, before } = saga(random, work);
  const names = Object.keys(before).flatMap((id) => [0, 1, 2, 9].map((part) => `${id}${part}`));
  let holding = false;
  const rig = await useRig([parent], { dialect, hold: () => holding });
  const inEffect = new Set();
  const replay = () => {
    for (const name of work.done.splice(0)) {
      if (name[0] !== "-") {
        expect([...inEffect], "work is not repeated while it is in effect").not.toContain(name);
        if (name !== "z0") inEffect.add(name);
      } else {
        expect(inEffect.delete(name.slice(1)), `${name} undoes something`).toBe(true);
        expect(
          [...inEffect].filter(([id]) => before[id].has(name[1])),
          `${name} comes after its dependants`,
        ).toEqual([]);
      }
    }
  };

  let id = "";
  for (let round = 0; round < 3; round++) {
    work.broken = new Set(["z0", ...names.filter(() => chance(0.1))]);
    holding = true;
    if (id) await rig.repair(id, "CLEAR", { onlyFailed: true });
    else id = await rig.trigger("saga");
    const cancelAt = chance(0.5) ? random.between(0, 6) : -1;
    for (let turn = 0; rig.held().length > 0; turn++) {
      const next = pick(rig.held());
      if (turn === cancelAt) await rig.cancel(id);
      else if (chance(0.1)) await rig.restart();
      else await rig.release((task) => task === next);
    }
    await rig.pass(MINUTE);
    replay();
    expect([(await rig.run(id)).state, [...inEffect]]).toEqual([expect.stringMatching(/FAILED|CANCELLED/), []]);
  }
  [work.broken, holding] = [new Set(), false];
  await rig.repair(id, "CLEAR", { onlyFailed: true });
  replay();
  const everything = new Set(inEffect);
  expect((await rig.run(id)).state).toBe("SUCCESS");
  await rig.trigger("saga");
  expect(new Set(work.done.filter((name) => name !== "z0"))).toEqual(everything);
});
