import { dag, SkipTask } from "dagwire";
import { expect, test } from "vitest";
import { isFinalRunState, TRIGGER_RULES } from "#sdk/contract/index.js";
import { seededRandom } from "../support/random.js";
import { DAY, fail, holdAll, ME, MINUTE, openRig, T0 } from "./rig.js";

const SEEDS = Number(process.env.DAGWIRE_TEST_SEEDS ?? 40);
const LIMIT = { runs: 2, tasksPerRun: 3, pool: 3, perTask: 2 };

/** What a task does follows from the seed, the run, the task and the attempt alone. */
function randomDag(seed) {
  const random = seededRandom(`graph${seed}`);
  const luck = ({ logicalDate, taskId, mapIndex, attempt }) =>
    seededRandom([seed, logicalDate, taskId, mapIndex, attempt].join());
  const work = (_, context) => {
    const dice = luck(context);
    if (dice.chance(0.15)) fail();
    if (dice.chance(0.08)) throw new SkipTask();
    return [1, 2, 3].slice(0, dice.between(0, 3));
  };
  const options = {
    maxActiveRuns: LIMIT.runs,
    maxActiveTasks: LIMIT.tasksPerRun,
    defaultArgs: { retryDelay: "1m", maxActiveTisPerDag: LIMIT.perTask },
  };
  return dag("d", options, (d) => {
    const [tasks, lists] = [[], []];
    const count = random.between(2, 7);
    for (let index = 0; index < count; index++) {
      const id = `t${index}`;
      const common = {
        after: tasks.filter(() => random.chance(0.35)),
        triggerRule: random.chance(0.4) ? random.pick(TRIGGER_RULES) : undefined,
        retries: random.between(0, 1),
        pool: random.chance(0.5) ? "p" : undefined,
        dependsOnPast: random.chance(0.15),
        waitForDownstream: random.chance(0.05),
      };
      const make = {
        plain: () => lists[lists.push(d.task(id, { ...common, run: work })) - 1],
        mapped: () => d.task(id, { ...common, expand: { n: random.pick([[1, 2], ...lists]) }, run: work }),
        empty: () => d.task(id, { ...common, pool: undefined }),
        wait: () => d.wait(id, { ...common, pool: undefined, for: "1m" }),
        setup: () => d.task(id, { ...common, setup: true, run: work }),
        teardown: () => d.task(id, { after: common.after, teardown: true, run: work }),
        branch: () => d.branch(id, { ...common, run: (_, context) => `t${luck(context).between(0, count - 1)}` }),
        gate: () => d.shortCircuit(id, { ...common, run: (_, context) => luck(context).chance(0.6) }),
      };
      tasks.push(make[random.pick(["plain", "plain", "mapped", ...Object.keys(make)])]());
    }
  });
}

async function snapshot(rig) {
  const select = {
    taskId: true,
    mapIndex: true,
    state: true,
    attempt: true,
    attemptBase: true,
    run: { select: { logicalDate: true } },
  };
  const tasks = await rig.db.taskInstance.findMany({ select });
  const runs = await rig.runs("d");
  return [
    ...runs.map(({ logicalDate, state }) => `${logicalDate} ${state}`),
    ...tasks.map((task) => JSON.stringify(task)).sort(),
  ];
}

/** Replays the events, so that a limit that was exceeded for one step only is still seen. */
function checkLimits(events, manifest) {
  const [runs, tasks] = [new Set(), new Map()];
  const pooled = new Set(manifest.tasks.filter(({ pool }) => pool).map(({ id }) => id));
  for (const event of events) {
    const { type, runId, taskId, mapIndex, state } = event;
    if (type === "RUN_STATE") runs[state === "RUNNING" ? "add" : "delete"](runId);
    else tasks[state === "QUEUED" || state === "RUNNING" ? "set" : "delete"](`${runId}/${taskId}/${mapIndex}`, event);
    const count = (test) => [...tasks.values()].filter(test).length;
    expect(runs.size).toBeLessThanOrEqual(LIMIT.runs);
    expect(count((other) => other.runId === runId)).toBeLessThanOrEqual(LIMIT.tasksPerRun);
    expect(count((other) => other.taskId === taskId)).toBeLessThanOrEqual(LIMIT.perTask);
    expect(count((other) => pooled.has(other.taskId))).toBeLessThanOrEqual(LIMIT.pool);
  }
}

async function act(rig, random, manifest, step) {
  const runs = await rig.runs("d");
  const held = rig
    .held()
    .sort((a, b) =>
      `${a.logicalDate}${a.taskId}${a.mapIndex}`.localeCompare(`${b.logicalDate}${b.taskId}${b.mapIndex}`),
    );
  if (runs.length === 0 || (runs.length < 5 && random.chance(0.2)))
    return rig.trigger("d", { logicalDate: T0 - random.between(0, 9) * DAY - step });
  if (held.length > 0 && random.chance(0.7)) return rig.do(() => random.pick(held).release());
  if (random.chance(0.3)) return rig.pass(MINUTE);
  const { id, state } = random.pick(runs);
  if (random.chance(0.1) && !isFinalRunState(state)) return rig.cancel(id);

  const action = random.pick(["CLEAR", "CLEAR", "SUCCESS", "FAILED"]);
  const taskIds = random.chance(0.8) ? [random.pick(manifest.tasks).id] : undefined;
  const request = {
    taskIds,
    upstream: random.chance(0.3),
    downstream: random.chance(0.4),
    onlyFailed: random.chance(0.2),
  };
  const before = await snapshot(rig);
  const preview = await rig.repair(id, action, { ...request, dryRun: true });
  expect(await snapshot(rig)).toEqual(before);
  const seen = rig.events.length;
  expect((await rig.repair(id, action, request)).changes).toEqual(preview.changes);
  for (const { taskId, mapIndex, to } of preview.changes) {
    expect(rig.events.slice(seen)).toContainEqual(expect.objectContaining({ runId: id, taskId, mapIndex, state: to }));
  }
}

test.each(Array.from({ length: SEEDS }, (_, seed) => seed))(
  "random graphs, failures and repairs: seed %i",
  async (seed) => {
    const built = randomDag(seed);
    const random = seededRandom(`script${seed}`);
    const rig = await openRig([built], { hold: holdAll });
    try {
      await rig.scheduler.setPool({ name: "p", slots: LIMIT.pool }, ME);
      for (let step = 0; step < 40; step++) {
        await act(rig, random, built.manifest, step);
        for (const { id, state } of await rig.runs("d"))
          expect((await rig.whyRun(id)).length > 0).toBe(!isFinalRunState(state));
        if (!random.chance(0.25)) continue;
        // Reloading from the store changes nothing.
        const [before, seen] = [await snapshot(rig), rig.events.length];
        await rig.restart();
        expect(rig.events.slice(seen)).toEqual([]);
        expect(await snapshot(rig)).toEqual(before);
      }

      // Left alone, every run ends, unless it waits for an earlier run that has itself gone wrong.
      do {
        await rig.release();
        await rig.pass(10 * MINUTE);
      } while (rig.held().length > 0);
      const open = (await rig.runs("d")).filter(({ state }) => !isFinalRunState(state));
      if (open[0]) {
        const reasons = await rig.whyRun(open[0].id);
        expect(new Set(reasons.map(({ kind }) => kind))).toEqual(new Set(["PREVIOUS_RUN"]));
        for (const { runId } of reasons) expect(isFinalRunState((await rig.run(runId)).state)).toBe(true);
      }
      checkLimits(rig.events, built.manifest);
    } finally {
      await rig.close();
    }
  },
);
