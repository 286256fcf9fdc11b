import { dag, FailTask, SkipTask, type TaskContext } from "dagwire";
import { bash } from "dagwire/operators";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import type { Handover } from "#sdk/contract/index.js";
import { scriptedWorker } from "./scripted.js";

type Run = (inputs: never, context: TaskContext) => unknown;

async function execute(run: Run, task: Partial<Handover> = {}, env: Record<string, string> = {}) {
  const worker = scriptedWorker(
    dag("d", {}, (d) => void d.task("t", { run: run as () => null })),
    env,
  );
  worker.start("t", task, { timezone: "Asia/Tokyo" });
  await worker.pass();
  return { ...worker, outcome: worker.outcomes()[0] };
}

const throwing = (error: unknown) => () => Promise.reject(error);
const final = (text: string) => ({
  status: "failed",
  cause: "final",
  error: { message: expect.stringContaining(text) },
});

describe("outcomes", () => {
  it.each<[string, Run, object]>([
    ["a value", () => ({ at: new Date(0) }), { status: "success", value: '{"at":"1970-01-01T00:00:00.000Z"}' }],
    ["SkipTask", throwing(new SkipTask("no data")), { status: "skipped", reason: "no data" }],
    ["FailTask", throwing(new FailTask("bad row")), final("bad row")],
    ["a thrown object", throwing({ status: 500 }), { status: "failed", error: { message: "{ status: 500 }" } }],
    ["a thrown null", throwing(null), { status: "failed", error: { message: "null" } }],
    ["a bigint", () => ({ n: 1n }), final("a bigint at n")],
    ["an operator", () => bash("true"), final("returned an operator")],
  ])("maps %s", async (_, run, expected) => {
    expect((await execute(run)).outcome).toMatchObject(expected);
  });

  it.each([
    [false, "waiting"],
    [null, "waiting"],
    [undefined, "waiting"],
    [0, "waiting"],
    ["", "waiting"],
    [[], "waiting"],
    [{}, "waiting"],
    [true, "success"],
    ["0", "success"],
    [[0], "success"],
  ])("reads a sensor's %j as %s", async (answer, status) => {
    expect((await execute(() => answer, { role: "sensor" })).outcome?.status).toBe(status);
  });

  it("says that a signal must be thrown, not returned", async () => {
    expect((await execute(() => new SkipTask("no rows"))).outcome).toMatchObject({
      status: "failed",
      error: { message: "The task's function returned a SkipTask. Throw it instead." },
    });
  });

  it("logs a failure with its cause, and leaves it open to a retry", async () => {
    const { outcome, log } = await execute(throwing(new TypeError("outer", { cause: new Error("inner") })));
    expect(outcome).toEqual({
      status: "failed",
      error: { name: "TypeError", message: "outer", stack: expect.any(String) },
    });
    expect(log()).toMatch(/^ERROR TypeError: outer\n.*Caused by: Error: inner/s);
  });

  it("parses params with the real schema, and fails for good when they do not pass", async () => {
    const params = z.object({
      n: z
        .number()
        .refine((n) => n % 2 === 0, "must be even")
        .transform(String),
    });
    const worker = scriptedWorker(dag("d", { params }, (d) => void d.task("t", { run: (_, { params }) => params.n })));
    worker.start("t", {}, { params: '{"n":2}' });
    await worker.pass();
    worker.start("t", { assignmentId: "r/t/-1/2" }, { params: '{"n":3}' });
    await worker.pass();
    expect(worker.outcomes()).toMatchObject([{ value: '"2"' }, final("must be even")]);
  });

  it("gives an alert's output to the worker, and not to a log", async () => {
    const onFailure = (alert: { error?: { message: string } }, { log }: TaskContext) => log(alert.error?.message);
    const worker = scriptedWorker(dag("d", {}, (d) => void d.task("t", { run: () => 1, onFailure })));
    worker.start("t", { assignmentId: "alert-1", alert: { on: "failure", index: 0, error: { message: "boom" } } });
    await worker.pass();
    expect([worker.outcomes(), worker.output, worker.log()]).toEqual([[{ status: "success" }], ["boom\n"], ""]);
  });
});

describe("the context", () => {
  it("assembles inputs and mapped items", async () => {
    const { outcome } = await execute((inputs) => inputs, {
      inputs: { all: { list: [{ task: "a" }, { value: 2 }] }, none: { task: "constructor" } },
      values: { a: "1" },
      items: { file: '"x.csv"' },
    });
    expect(outcome).toEqual({ status: "success", value: '{"all":[1,2],"file":"x.csv"}' });
  });

  it("gives times in the DAG's zone", async () => {
    const { outcome } = await execute((_, { interval }) => interval.end.toString());
    expect(outcome).toMatchObject({ value: '"1970-01-02T09:00:00+09:00[Asia/Tokyo]"' });
  });

  it("runs clean-ups last first, whatever fails", async () => {
    const { log } = await execute((_, { onEnd, log }) => {
      onEnd(() => log("first"));
      onEnd(throwing(new Error("stuck")));
      throw "failed";
    });
    expect(log()).toBe("WARN A clean-up failed: stuck\nfirst\nERROR failed\n");
  });

  it("lets a clean-up fail the task only with FailTask, and only if it has succeeded", async () => {
    const ending = async (thrown: Error, body = () => 1) => {
      const { outcome } = await execute((_, { onEnd }) => {
        onEnd(throwing(thrown));
        return body();
      });
      return outcome.status === "failed" ? outcome.error.message : outcome.status;
    };
    expect(await ending(new Error("stuck"))).toBe("success");
    expect(await ending(new FailTask("lost"))).toBe("lost");
    expect(await ending(new FailTask("lost"), throwing(new Error("first")))).toBe("first");
  });

  it.each<[string, Run]>([
    ["key", (_, { xcom }) => xcom.push("", 1)],
    ["id", (_, { xcom }) => xcom.pull("no such/task")],
    ["progress", (_, { progress }) => progress({ done: Number.NaN })],
    ["value", (_, { setVariable }) => setVariable("k", 1 as never)],
  ])("fails the task, and not the connection, for a bad %s", async (what, run) => {
    const { outcome, sent } = await execute(run);
    expect(outcome).toMatchObject({ status: "failed", error: { message: expect.stringContaining(what) } });
    expect([...sent("request"), ...sent("progress")]).toEqual([]);
  });

  it("takes connections and variables from the worker's environment, and masks their secrets", async () => {
    const env = {
      DAGWIRE_CONN_DB: "postgres://me:marker-one@db/x",
      DAGWIRE_VAR_API_KEY: "marker-two",
      DAGWIRE_VAR_A: "plain",
    };
    const { frames, log } = await execute(
      async (_, { connection, variable, log, progress }) => {
        const text = `${(await connection("db")).password} ${await variable("api_key")} ${await variable("a")}`;
        log(text);
        progress({ message: text });
        throw new Error(text);
      },
      {},
      env,
    );
    expect(log()).toMatch(/^\*\*\* \*\*\* plain\nERROR Error: \*\*\* \*\*\* plain/);
    expect(JSON.stringify(frames)).not.toContain("marker-");
  });
});
