import { onTestFinished } from "vitest";
import { toRow } from "#src/store/index.js";
import { Harness } from "#src/testing/harness.js";
import { createDatabase } from "../support/databases.js";

export const ME = { actor: "tester" };
export const T0 = Date.parse("2030-06-10T12:00:00Z");
export const [SECOND, MINUTE, HOUR, DAY] = [1_000, 60_000, 3_600_000, 86_400_000];

/** The real scheduler on a frozen clock. A task that `hold` picks stays running until the test releases it. */
export async function openRig(dags, { dialect, hold = () => false, ...options } = {}) {
  const database = dialect === "postgresql" ? await createDatabase(dialect) : undefined;
  let harness: Harness | undefined;
  const held = new Set();
  const events = [];
  const starts = [];
  const intercept = (real) => ({
    start(job, reporter) {
      const { dagId, runId, logicalDate } = job.run;
      const task = { dagId, runId, logicalDate, ...job.task, at: harness?.clock.now() ?? options.now ?? T0 };
      starts.push(task);
      if (!hold(task)) return real.start(job, reporter);
      reporter.begin();
      task.release = (outcome) => held.delete(task) && (outcome ? reporter.finish(outcome) : real.start(job, reporter));
      task.request = (request) => reporter.request(request);
      held.add(task);
      return { abort: () => task.release({ status: "failed", error: { message: "Stopped." } }) };
    },
  });
  const onCommit = ({ runs }) => {
    const committed = runs.flatMap(({ dagId, run, events }) =>
      events.map((event) => ({ ...event, dagId, runId: run.id })),
    );
    events.push(...committed.sort((a, b) => a.seq - b.seq));
  };
  harness = await Harness.open({
    dags,
    now: T0,
    frozen: true,
    schedules: true,
    store: database?.options,
    intercept,
    onCommit,
    ...options,
  });
  const db = harness.store.reads;
  const settle = () => harness.settle(() => held.size);

  const rig = {
    db,
    store: harness.store,
    pieces: harness.pieces,
    deploy: (next) => rig.do(() => harness.deploy(next)),
    events,
    starts,
    settle,
    now: () => harness.clock.now(),
    held: () => [...held],
    get scheduler() {
      return harness.scheduler;
    },
    async close() {
      await harness.close();
      await database?.drop();
    },
    /** Gives a command, and lets all that follows from it happen. */
    async do(command) {
      const result = await command(harness.scheduler);
      await settle();
      return result;
    },
    trigger: async (dagId, request = {}) =>
      (await rig.do((scheduler) => scheduler.trigger([{ dagId, ...request }], ME)))[0].run.id,
    repair: (runId, action, request = {}) =>
      rig.do((scheduler) => scheduler.repair({ action, runs: { runId }, ...request }, ME)),
    send: async (dagId, name, key, request = {}) =>
      (await rig.do((scheduler) => scheduler.sendMessage({ dagId, name, key, ...request }, ME))).message,
    result: async (runId) => JSON.parse(await harness.pieces.read((await rig.run(runId)).result ?? "null")),
    cancel: (runId) => rig.do((scheduler) => scheduler.cancel(runId, ME)),
    pass: (ms) => harness.skipTo(harness.clock.now() + ms, () => held.size),
    release: (pick = () => true) => rig.do(() => [...held].filter(pick).map((task) => task.release())),
    restart: () => rig.do(() => harness.restart()),
    run: async (id) => toRow("run", await db.run.findUniqueOrThrow({ where: { id } })),
    async runs(dagId) {
      const rows = await db.run.findMany({
        where: { dag: { id: dagId } },
        orderBy: [{ logicalDate: "asc" }, { id: "asc" }],
      });
      return rows.map((row) => toRow("run", row));
    },
    runStates: async (dagId) => (await rig.runs(dagId)).map(({ state }) => state),
    /** By task id, with the map index in brackets if there is one. */
    async states(runId) {
      const rows = await db.taskInstance.findMany({ where: { runId } });
      return Object.fromEntries(
        rows.map(({ taskId, mapIndex, state }) => [mapIndex < 0 ? taskId : `${taskId}[${mapIndex}]`, state]),
      );
    },
    outcomes: async (runId, taskId) =>
      (await db.attempt.findMany({ where: { runId, taskId }, orderBy: { number: "asc" } })).map(
        ({ outcome }) => outcome,
      ),
    whyTask: (runId, taskId, mapIndex = -1) => harness.scheduler.whyTaskWaits({ runId, taskId, mapIndex }),
    whyRun: async (runId) => harness.scheduler.whyRunWaits(await rig.run(runId)),
  };
  await settle();
  return rig;
}

/** A rig that closes with the test. */
export async function useRig(dags, options) {
  const rig = await openRig(dags, options);
  onTestFinished(() => rig.close());
  return rig;
}

export const kinds = (reasons) => reasons.map(({ kind }) => kind);
export const run = () => {};
export const fail = () => {
  throw new Error("It broke.");
};
export const holdAll = () => true;
