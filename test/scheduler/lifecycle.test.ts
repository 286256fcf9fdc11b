import { dag, FailTask } from "dagwire";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { serialKey } from "#sdk/contract/serial-keys.js";
import { createScheduler } from "#src/scheduler/index.js";
import { KeyRing } from "#src/secrets/key-ring.js";
import { openStore } from "#src/store/index.js";
import { Pieces } from "#src/store/pieces.js";
import { RunReads } from "#src/store/reads/runs.js";
import { createDatabase, dialects } from "../support/databases.js";
import { fail, HOUR, holdAll, kinds, ME, MINUTE, run, SECOND, T0, useRig } from "./rig.js";

const single = (id, options = {}, task = {}) => dag(id, options, (d) => void d.task("t", { run, ...task }));

describe.each(dialects)("a run's life on %s", (dialect) => {
  test("each step of the happy path is an event, and a task's end shares a commit with its successor's start", async () => {
    const chain = dag("chain", {}, (d) =>
      d.task("b", { inputs: { a: d.task("a", { run: () => 20 }) }, run: ({ a }) => a + 1 }),
    );
    const rig = await useRig([chain], { dialect });
    const id = await rig.trigger("chain");
    const steps = (task) => ["SCHEDULED", "QUEUED", "RUNNING", "SUCCESS"].map((state) => `${task} ${state}`);
    expect(rig.events.map(({ taskId = "run", state }) => `${taskId} ${state}`)).toEqual([
      "run QUEUED",
      "run RUNNING",
      ...steps("a"),
      ...steps("b"),
      "run SUCCESS",
    ]);
    expect((await rig.run(id)).result).toBe("21");
    expect(await rig.db.eventGroup.count()).toBe(3);
  });

  test("an idempotency key gives one run, also within one commit and after a restart, and refuses other params", async () => {
    const rig = await useRig([single("d", { params: z.object({ n: z.number().default(1) }) })], { dialect });
    const trigger = (params) => rig.scheduler.trigger([{ dagId: "d", params, idempotencyKey: "k\0é" }], ME);
    const first = (await Promise.all([trigger({}), trigger({ n: 1 })])).flat();
    await rig.restart();
    const all = [...first, ...(await trigger(undefined))];
    expect(all.map(({ created }) => created)).toEqual([true, false, false]);
    expect(new Set(all.map(({ run }) => run.id)).size).toBe(1);
    await expect(trigger({ n: 2 })).rejects.toMatchObject({ code: "CONFLICT" });
  });

  test("a client's own keys give one run each in any order, and new ones need no look-up", async () => {
    const rig = await useRig([single("a"), single("b")], { dialect });
    const trigger = async ([dagId, series, number]) =>
      (await rig.scheduler.trigger([{ dagId, idempotencyKey: serialKey(series, number) }], ME))[0];
    const call = fc.tuple(fc.constantFrom("a", "b"), fc.constantFrom("x", "x1"), fc.integer({ min: 1, max: 12 }));
    const ids = new Map();
    for (const [round, calls] of fc.sample(fc.array(call, { maxLength: 6 }), { seed: 1, numRuns: 40 }).entries()) {
      if (round % 8 === 7) await rig.restart();
      for (const [index, { run, created }] of (await Promise.all(calls.map(trigger))).entries()) {
        const name = calls[index].join();
        expect({ id: run.id, created }).toEqual({ id: ids.get(name) ?? run.id, created: !ids.has(name) });
        ids.set(name, run.id);
      }
    }
    expect(await rig.db.run.count()).toBe(ids.size);

    await trigger(["a", "x", 13]);
    const lookUps = vi.spyOn(RunReads.prototype, "byKey");
    onTestFinished(() => lookUps.mockRestore());
    expect((await trigger(["a", "x", 14])).created).toBe(true);
    expect(lookUps).not.toHaveBeenCalled();
    expect((await trigger(["a", "x", 14])).created).toBe(false);
    expect(lookUps).toHaveBeenCalledOnce();
  });

  test("a batch of triggers with one bad request writes nothing and names it", async () => {
    const rig = await useRig([single("d", { params: z.object({ n: z.number() }) })], { dialect });
    const requests = [{ n: 1 }, { n: "two" }].map((params) => ({ dagId: "d", params }));
    await expect(rig.scheduler.trigger(requests, ME)).rejects.toMatchObject({
      code: "INVALID_PARAMS",
      message: 'Invalid params for DAG "d": n must be number.',
      path: ["1", "params", "n"],
    });
    expect(await rig.db.run.count()).toBe(0);
  });

  test("a write that the database rejects fails alone", async () => {
    const database = await createDatabase(dialect);
    const store = await openStore(database.options);
    const scheduler = createScheduler({
      store,
      pieces: new Pieces(store, new KeyRing("k".repeat(32), "the test")),
      logger: { info() {}, warn() {}, error() {} },
    });
    onTestFinished(async () => {
      await scheduler.stop();
      await store.close();
      await database.drop();
    });
    await scheduler.start();
    await scheduler.register({ manifest: single("d").manifest }, ME);
    const trigger = () => scheduler.trigger([{ dagId: "d" }], ME);
    const poison = () =>
      scheduler.write((batch) => batch.put("pool", { name: "p", slots: 2 ** 40, description: null }));
    const outcomes = await Promise.allSettled([trigger(), poison(), trigger()]);
    expect(outcomes.map(({ reason }) => reason?.code)).toEqual([undefined, "INTERNAL", undefined]);
    expect(await store.reads.run.count()).toBe(2);
  });

  test("retries back off up to their cap, across a restart, and drop the XComs of the failed attempt", async () => {
    const flaky = async (_, { attempt, xcom, checkpoint }) => {
      await xcom.push(`try${attempt}`, attempt);
      await checkpoint.set([...((await checkpoint.get()) ?? []), attempt]);
      return attempt < 4 ? fail() : checkpoint.get();
    };
    const options = { run: flaky, retries: 5, retryDelay: "1m", retryExponentialBackoff: true, maxRetryDelay: "3m" };
    const rig = await useRig([single("d", {}, options)], { dialect });
    const id = await rig.trigger("d");
    expect(rig.whyTask(id, "t")).toMatchObject([{ kind: "RETRY", until: T0 + MINUTE }]);
    await rig.restart();
    await rig.pass(HOUR);
    expect(rig.starts.map(({ at }) => (at - T0) / MINUTE)).toEqual([0, 1, 3, 6]);
    expect(await rig.outcomes(id, "t")).toEqual(["FAILED", "FAILED", "FAILED", "SUCCESS"]);
    const xcoms = await rig.db.xCom.findMany({ orderBy: { key: "asc" } });
    expect(xcoms.map(({ key, value }) => `${key}=${value}`)).toEqual(['"return_value"=[1,2,3,4]', '"try4"=4']);
  });

  test("values and the result are read back from the store after a restart", async () => {
    const flow = dag("d", {}, (d) => {
      const list = d.task("list", { run: () => ({ a: 1, b: 2 }) });
      const each = d.task("each", {
        expand: { entry: list },
        after: d.task("gate", { run }),
        run: ({ entry }) => entry.join("="),
      });
      d.task("last", { inputs: { each }, run });
      return { list, each };
    });
    const rig = await useRig([flow], { dialect, hold: ({ taskId }) => taskId === "gate" || taskId === "last" });
    const id = await rig.trigger("d");
    for (const _ of ["gate", "last"]) {
      await rig.restart();
      await rig.release();
    }
    expect(JSON.parse((await rig.run(id)).result)).toEqual({ list: { a: 1, b: 2 }, each: ["a=1", "b=2"] });
  });

  test("a result that does not fit its schema fails the run and says why", async () => {
    const liar = dag("d", { result: z.object({ n: z.number().max(5) }) }, (d) => ({
      n: d.task("t", { run: () => 6 }),
    }));
    const rig = await useRig([liar], { dialect });
    expect(await rig.run(await rig.trigger("d"))).toMatchObject({
      state: "FAILED",
      result: null,
      error: expect.stringContaining("n must be <= 5"),
    });
  });

  test("pausing lets running tasks end, and holds back other tasks and runs", async () => {
    const rig = await useRig([dag("d", {}, (d) => void d.task("b", { after: d.task("a", { run }), run }))], {
      dialect,
      hold: ({ taskId }) => taskId === "a",
    });
    const first = await rig.trigger("d");
    await rig.do((scheduler) => scheduler.setPaused("d", true, ME));
    const second = await rig.trigger("d");
    await rig.release();
    await rig.restart();
    expect(await rig.states(first)).toEqual({ a: "SUCCESS", b: "SCHEDULED" });
    expect(kinds([...(await rig.whyRun(first)), ...(await rig.whyRun(second))])).toEqual(["DAG_PAUSED", "DAG_PAUSED"]);
    await rig.do((scheduler) => scheduler.setPaused("d", false, ME));
    await rig.release();
    expect(await rig.runStates("d")).toEqual(["SUCCESS", "SUCCESS"]);
  });

  test("cancelling stops the work, and still tears down what was set up", async () => {
    const cluster = dag("d", {}, (d) => {
      const up = d.task("up", { setup: true, run });
      const later = d.task("later", { after: d.task("work", { after: up, run }), run });
      d.task("down", { teardown: true, after: [up, later], run });
    });
    const rig = await useRig([cluster], { dialect, hold: ({ taskId }) => taskId === "work" });
    const id = await rig.trigger("d");
    await rig.cancel(id);
    expect(await rig.states(id)).toEqual({ up: "SUCCESS", work: "CANCELLED", later: "CANCELLED", down: "SUCCESS" });
    expect(await rig.run(id)).toMatchObject({ state: "CANCELLED", resident: null });
    expect(await rig.outcomes(id, "work")).toEqual(["CANCELLED"]);
    expect(rig.held()).toEqual([]);
  });

  test("a delayed run waits in the store until its time", async () => {
    const rig = await useRig([single("d")], { dialect });
    const [late, soon, dropped] = [
      await rig.trigger("d", { runAfter: T0 + HOUR }),
      await rig.trigger("d", { runAfter: T0 + MINUTE }),
      await rig.trigger("d", { runAfter: T0 + SECOND }),
    ];
    expect(await rig.whyRun(late)).toMatchObject([{ kind: "DELAYED", until: T0 + HOUR }]);
    await rig.cancel(dropped);
    await rig.restart();
    await rig.pass(2 * HOUR);
    expect(rig.starts.map(({ runId, at }) => [runId, at - T0])).toEqual([
      [soon, MINUTE],
      [late, HOUR],
    ]);
  });

  test("a run that times out fails, and its unfinished tasks are skipped", async () => {
    const rig = await useRig([single("d", { dagrunTimeout: "1h" })], { dialect, hold: holdAll });
    const id = await rig.trigger("d");
    await rig.pass(30 * MINUTE);
    await rig.restart();
    await rig.pass(HOUR);
    expect(await rig.run(id)).toMatchObject({ state: "FAILED", endedAt: T0 + HOUR });
    expect(await rig.states(id)).toEqual({ t: "SKIPPED" });
  });

  test("a deadline is reported once, for a late run and for one that never started", async () => {
    const late = [];
    const options = { deadline: "10m", maxActiveRuns: 1, onDeadline: ({ runId }) => void late.push(runId) };
    const rig = await useRig([single("d", options)], { dialect, hold: ({ alert }) => !alert });
    const ids = [await rig.trigger("d"), await rig.trigger("d")];
    await rig.pass(HOUR);
    await rig.restart();
    await rig.release();
    await rig.pass(HOUR);
    const raised = rig.events.filter(({ type }) => type === "RUN_DEADLINE");
    expect(raised.map(({ state, at }) => [state, at - T0])).toEqual([
      ["RUNNING", 10 * MINUTE],
      ["QUEUED", 10 * MINUTE],
    ]);
    expect(late).toEqual(ids);
  });

  test("a mapped branch follows all that any of its instances chose", async () => {
    const branching = dag("d", {}, (d) => {
      const pick = d.branch("pick", { expand: { id: ["p", "q"] }, run: ({ id }) => id });
      for (const id of ["p", "q", "r"]) d.task(id, { after: pick });
    });
    const rig = await useRig([branching], { dialect });
    expect(await rig.states(await rig.trigger("d"))).toMatchObject({ p: "SUCCESS", q: "SUCCESS", r: "SKIPPED" });
  });

  test("a mapping past the limit fails that task with a clear message", async () => {
    const items = Array.from({ length: 600 }, (_, index) => index);
    const huge = dag(
      "d",
      {},
      (d) => void d.task("m", { expand: { a: items, b: d.task("list", { run: () => items }) }, run }),
    );
    const rig = await useRig([huge], { dialect });
    const id = await rig.trigger("d");
    expect(await rig.states(id)).toEqual({ list: "SUCCESS", m: "FAILED" });
    expect((await rig.db.taskInstance.findFirst({ where: { taskId: "m" } })).error).toContain(
      "360000 items, and the limit is 250000",
    );
  });

  test("deleting a run or a DAG takes all its data, and frees no event's sequence", async () => {
    const final = () => Promise.reject(new FailTask("No."));
    const rig = await useRig([single("d", {}, { run: final })], { dialect });
    await rig.scheduler.register({ manifest: dag("plain", {}, (d) => void d.task("empty")).manifest }, ME);
    const ids = [await rig.trigger("d", { labels: { a: "b" } }), await rig.trigger("plain")];
    await expect(rig.scheduler.deleteDag("d", ME)).rejects.toThrow("a worker hosts it");
    expect(await rig.scheduler.deleteRuns([ids[0], "unknown"], ME)).toBe(1);
    await rig.scheduler.deleteDag("plain", ME);
    for (const table of ["run", "runLabel", "taskInstance", "attempt", "eventGroup"])
      expect(await rig.db[table].count()).toBe(0);
    await rig.restart();
    expect(rig.scheduler.lastSeq).toBe(rig.events.at(-1).seq);
  });
});
