import { once } from "node:events";
import { dag, type TaskContext } from "dagwire";
import { describe, expect, it } from "vitest";
import { LIMITS } from "#sdk/contract/index.js";
import { LEASE_MS, scriptedWorker } from "./scripted.js";

function workerOf(run: (context: TaskContext) => unknown) {
  let calls = 0;
  const counted = (_: unknown, context: TaskContext) => {
    calls++;
    return run(context) as null;
  };
  const worker = scriptedWorker(dag("d", {}, (d) => void d.task("t", { run: counted })));
  return Object.assign(worker, { calls: () => calls });
}

const untilAborted = ({ signal }: TaskContext) => once(signal, "abort").then(() => "stopped");

describe("hand-overs", () => {
  it("reports quick, silent tasks in one frame that holds only their results", async () => {
    const worker = workerOf(() => 1);
    await worker.pass();
    for (const part of [1, 2, 3]) worker.start("t", { assignmentId: `r/t/-1/${part}` });
    await worker.pass(100);
    expect(worker.frames.map((frame) => frame.map(({ type }) => type))).toEqual([
      ["hello", "catalog"],
      ["finished", "finished", "finished"],
    ]);
  });

  it("announces a task that takes longer, and again when probed", async () => {
    const worker = workerOf(untilAborted);
    const assignmentId = worker.start("t");
    await worker.pass(40);
    worker.receive({ type: "probe", assignmentIds: [assignmentId] });
    await worker.pass();
    expect(worker.sent("started").map(({ elapsedMs }) => elapsedMs)).toEqual([25, 40]);
  });

  it.each(["probe", "abort"] as const)("sends no result twice on one connection for a %s", async (type) => {
    const worker = workerOf(() => 1);
    const assignmentId = worker.start("t");
    await worker.pass();
    worker.receive({ type, assignmentIds: [assignmentId] });
    await worker.pass();
    expect(worker.outcomes()).toEqual([{ status: "success", value: "1" }]);
  });

  it("runs a repeated hand-over once, even after its result was acknowledged", async () => {
    const worker = workerOf(() => 1);
    const assignmentId = worker.start("t");
    worker.start("t");
    await worker.pass();
    worker.receive({ type: "ack", assignmentIds: [assignmentId] });
    worker.start("t");
    await worker.pass();
    expect(worker.calls()).toBe(1);
  });

  it.each(["probe", "abort"] as const)("never starts an assignment that it disowned after a %s", async (type) => {
    const worker = workerOf(() => 1);
    worker.receive({ type, assignmentIds: ["r/t/-1/1"] }, { type: "ack", assignmentIds: ["r/t/-1/1"] });
    worker.start("t");
    await worker.pass();
    expect(worker.outcomes()).toEqual([{ status: "disowned" }, { status: "disowned" }]);
    expect(worker.calls()).toBe(0);
  });

  it("disowns a task that it does not host", async () => {
    const worker = workerOf(() => 1);
    worker.start("gone");
    worker.start("t", {}, { dagId: "other" });
    await worker.pass();
    expect(worker.outcomes()).toEqual([{ status: "disowned" }, { status: "disowned" }]);
  });

  it.each([
    ["heeds", untilAborted],
    ["ignores", () => new Promise(() => {})],
  ])("times out a task that %s its signal", async (_, run) => {
    const worker = workerOf(run);
    worker.start("t", { timeoutMs: 2_000 });
    await worker.pass(1_999);
    expect(worker.outcomes()).toEqual([]);
    await worker.pass(500);
    expect(worker.outcomes()).toMatchObject([{ status: "failed", cause: "timeout" }]);
    expect(worker.log()).toContain("executionTimeout of 2 s");
  });
});

describe("connections", () => {
  it("sends again what was not acknowledged, and nothing that was", async () => {
    const worker = workerOf(async ({ log, xcom }) => {
      log("before");
      await xcom.push("k", 1);
    });
    const assignmentId = worker.start("t");
    await worker.pass(100);
    worker.connect();
    await worker.pass();
    expect(worker.sent("hello")[0]?.assignmentIds).toEqual([assignmentId]);
    expect(worker.log()).toBe("before\n");
    worker.receive(
      { type: "reply", id: worker.sent("request")[0]?.id ?? 0 },
      { type: "logAck", chunks: [[assignmentId, 0]] },
    );
    await worker.pass();

    worker.connect();
    await worker.pass();
    expect(worker.frames.flat().map(({ type }) => type)).toEqual(["hello", "catalog", "finished"]);
    worker.receive({ type: "ack", assignmentIds: [assignmentId] });
    worker.connect();
    await worker.pass();
    expect(worker.sent("hello")[0]?.assignmentIds).toEqual([]);
    expect(worker.calls()).toBe(1);
  });

  it("gives up a silent connection, and stops its tasks before their lease ends", async () => {
    const worker = workerOf(untilAborted);
    worker.start("t");
    await worker.pass(2 * LEASE_MS);
    expect([worker.closed, worker.core.busy]).toEqual([false, 1]);
    worker.answersPings = false;
    await worker.pass(5_000);
    expect([worker.closed, worker.core.busy]).toEqual([true, 1]);
    await worker.pass(LEASE_MS - 6_000);
    expect(worker.core.busy).toBe(0);
    worker.connect();
    await worker.pass();
    expect(worker.outcomes()).toMatchObject([{ status: "failed", cause: "lost" }]);
  });

  it("gives up a connection that answers pings but leaves a result unacknowledged", async () => {
    const worker = workerOf(() => 1);
    worker.start("t");
    await worker.pass(5_000);
    expect(worker.closed).toBe(false);
    await worker.pass(5_000);
    expect(worker.closed).toBe(true);
  });

  it("does not start a hand-over that waited in its socket while it was frozen", async () => {
    const worker = workerOf(() => 1);
    await worker.pass();
    worker.freeze(LEASE_MS);
    worker.start("t");
    await worker.pass();
    expect(worker.outcomes()).toEqual([{ status: "disowned" }]);
  });

  it("drains, stops what outlasts the grace, and leaves once the result is stored", async () => {
    const worker = workerOf(untilAborted);
    const assignmentId = worker.start("t");
    const stopped = worker.core.stop(3_000);
    await worker.pass(2_999);
    expect([worker.sent("drain").length, worker.core.busy]).toEqual([1, 1]);
    await worker.pass(10);
    expect(worker.outcomes()).toMatchObject([{ status: "failed", cause: "lost" }]);
    expect(worker.sent("bye")).toEqual([]);
    worker.receive({ type: "ack", assignmentIds: [assignmentId] }, { type: "logAck", chunks: [[assignmentId, 0]] });
    await stopped;
    expect([worker.sent("bye").length, worker.closed]).toEqual([1, true]);
  });
});

describe("output", () => {
  it("keeps the head and the tail of a log that is too long, and pushes back until it is stored", async () => {
    const filler = "x".repeat(100_000);
    const worker = workerOf(({ log }) => {
      for (let line = 0; line < 400; line++) log(line, filler);
    });
    const assignmentId = worker.start("t");
    await worker.pass();
    const log = worker.log();
    expect(log.length).toBeLessThanOrEqual(LIMITS.logSize);
    expect(log.startsWith("0 xxx") && log.endsWith(`399 ${filler}\n`)).toBe(true);
    const [note = "", omitted] = /\n\[\.\.\. (\d+) characters of output were left out \.\.\.\]\n/.exec(log) ?? [];
    expect(log.length - note.length + Number(omitted)).toBe(400 * 100_002 + 10 + 90 * 2 + 300 * 3);
    expect(worker.congestion).toEqual([true]);
    worker.receive({ type: "logAck", chunks: [[assignmentId, worker.sent("log").length - 1]] });
    expect(worker.congestion).toEqual([true, false]);
  });

  it("never cuts a character in two", async () => {
    const worker = workerOf(({ log }) => log(`a${"😀".repeat(200_000)}`));
    worker.start("t");
    await worker.pass();
    expect(worker.sent("log").length).toBeGreaterThan(1);
    for (const { text } of worker.sent("log")) expect(Buffer.from(text).toString() === text).toBe(true);
  });

  it("thins progress and keeps the last report", async () => {
    const worker = workerOf(({ progress }) => {
      for (let done = 1; done <= 1_000; done++) progress({ done });
    });
    worker.start("t");
    await worker.pass();
    expect(worker.sent("progress").map(({ progress }) => progress.done)).toEqual([1, 1_000]);
  });
});
