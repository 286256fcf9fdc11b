import { expect, test } from "vitest";
import { isFinalTaskState } from "#sdk/contract/index.js";
import { relatives, sharesItems } from "#src/core/graph.js";
import { seededRandom } from "../support/random.js";
import { graphOf, Run } from "./support.js";

/** A setup, some work and a teardown, each of which may lie in one mapped group. */
function randomGraph(random) {
  const tasks = {};
  const count = random.between(4, 7);
  for (let index = 0; index < count; index++) {
    const teardown = index === count - 1;
    const after = Object.keys(tasks).filter((_, at) => (teardown && at === 0) || random.chance(0.5));
    const triggerRule = random.pick(["all_success", "all_success", "one_success", "none_failed", "all_done"]);
    const work = { triggerRule, role: random.chance(0.2) ? { kind: "branch" } : undefined };
    const kind = index === 0 ? { setup: true } : teardown ? { teardown } : work;
    tasks[`t${index}`] = { after, group: random.chance(0.5) ? "g" : undefined, ...kind };
  }
  return graphOf(tasks, [{ id: "g", expand: [{ name: "item", items: [1, 2] }] }]);
}

function workUnderWay({ machine }: Run, { taskId, mapIndex }) {
  const teardown = machine.graph.node(taskId);
  return [...relatives([teardown], "upstream")]
    .filter(({ setups }) => setups.length > 0)
    .flatMap((node) =>
      machine.at(node).instances.filter((one) => !sharesItems(node, teardown) || one.mapIndex === mapIndex),
    )
    .filter(({ state }) => !isFinalTaskState(state));
}

test("no teardown starts while work in its scope goes on, and every run ends, also after a clear", () => {
  let teardowns = 0;
  for (let seed = 0; seed < 500; seed++) {
    const random = seededRandom(seed);
    const graph = randomGraph(random);
    const run = new Run(graph);
    const finish = () => {
      while (run.scheduled.length > 0) {
        const name = random.pick(run.scheduled);
        const { spec } = graph.node(run.get(name).taskId);
        if (spec.teardown) {
          teardowns++;
          expect(workUnderWay(run, run.get(name)), `seed ${seed}`).toEqual([]);
        }
        run.end(name, random.pick(["SUCCESS", "SUCCESS", "SUCCESS", "FAILED", "SKIPPED"]), spec.role && { follow: [] });
      }
      expect(run.machine.outcome, `seed ${seed}`).not.toBeNull();
    };
    finish();
    run.repair({ taskIds: [random.pick(graph.nodes).spec.id] });
    finish();
  }
  expect(teardowns).toBeGreaterThan(500);
});
