import { dag } from "dagwire";
import { runDag } from "dagwire/testing";
import { expect, test } from "vitest";
import { z } from "zod";

const messages = {
  paid: z.object({ cents: z.coerce.number().refine((cents) => cents > 0) }),
  declined: z.object({ reason: z.string() }),
};
const order = dag("order", { params: z.object({ id: z.string() }) }, (d) =>
  d.receive("outcome", { key: "id", messages, timeout: "1d" }),
);
const params = { id: "o-1" };
const paid = (key, cents) => ({ name: "paid", key, payload: { cents } });

test("a wait gets the first message with its key, as the schema parsed it", async () => {
  const { result } = await runDag(order, { params, messages: [paid("o-2", 1), paid("o-1", "5"), paid("o-1", 7)] });
  expect(result).toEqual({ name: "paid", payload: { cents: 5 } });
});

test("a payload that the schema refuses is not sent, and no message means a timeout", async () => {
  await expect(runDag(order, { params, messages: [paid("o-1", -1)] })).rejects.toThrow(
    /^Invalid payload for the message "paid": cents: /,
  );
  expect((await runDag(order, { params })).tasks.outcome).toMatchObject({
    state: "FAILED",
    error: { name: "TimeoutError", message: expect.stringContaining('paid or declined with the key "o-1"') },
  });
});

test("a test's message is still there after a long wait", async () => {
  const trial = dag("trial", { params: z.object({ id: z.string() }) }, (d) =>
    d.receive("outcome", { after: d.wait("free", { for: "30d" }), key: "id", messages }),
  );
  expect((await runDag(trial, { params, messages: [paid("o-1", 5)] })).result).toMatchObject({ name: "paid" });
});

test("a child run's failure keeps its code and fields in the parent", async () => {
  const run = () => Promise.reject(Object.assign(new Error("No."), { code: "NO_CREDIT", status: 402 }));
  const child = dag("child", {}, (d) => d.task("charge", { run }));
  const { tasks } = await runDag(dag("parent", {}, (d) => d.subDag("sub", { dag: child })));
  expect(tasks.sub.error).toMatchObject({ code: "NO_CREDIT", fields: { status: 402 } });
});

test("a key may come from a task, from a mapped task's items, or from a sub-DAG's params", async () => {
  const built = dag("parent", {}, (d) => ({
    computed: d.receive("computed", { key: d.task("key", { run: () => 17 }), messages }),
    mapped: d.receive("mapped", { expand: { key: ["a", "b"] }, messages }),
    child: d.subDag("child", { dag: order, inputs: params }),
  }));
  const sent = [paid("b", 3), paid("a", 2), paid(17, 1), { ...paid("o-1", 4), dag: order }];
  const { result } = await runDag(built, { messages: sent });
  expect([result.computed, ...result.mapped, result.child].map(({ payload }) => payload.cents)).toEqual([1, 2, 3, 4]);
});

test("a wait can be mocked", async () => {
  const outcome = { name: "declined", payload: { reason: "No funds." } };
  expect((await runDag(order, { params, mock: { outcome: () => outcome } })).result).toEqual(outcome);
});

test("a task may compute how long to wait, or until when", async () => {
  const { events } = await runDag(
    dag("waits", {}, (d) => {
      const until = d.wait("until", { until: d.task("when", { run: () => new Date(Date.now() + 3_600_000) }) });
      d.wait("for", { after: until, for: d.task("long", { run: () => "2h" }) });
    }),
  );
  expect(Math.round((events.at(-1).at - events[0].at) / 3_600_000)).toBe(3);
});

test("the report has what each instance emitted, apart from its log", async () => {
  const run = ({ n }, { emit }) => [n, { n }].forEach((value) => void emit(value));
  const { tasks } = await runDag(dag("emits", {}, (d) => d.task("t", { expand: { n: [1, 2] }, run })));
  expect(tasks.t).toMatchObject({ log: "", outputs: [1, { n: 1 }, 2, { n: 2 }] });
  expect(tasks.t.instances[1].outputs).toEqual([2, { n: 2 }]);
});

test("a value that the emits schema refuses is not emitted, and fails the task", async () => {
  const run = (_, { emit, taskId }) => [taskId, 5].forEach((value) => void emit(value));
  const { tasks } = await runDag(
    dag("emits", {}, (d) => {
      d.task("t", { emits: z.string(), run });
      d.task("slow", { emits: z.string().refine(async () => true), run });
    }),
  );
  expect(tasks.t).toMatchObject({ state: "FAILED", outputs: ["t"], error: { code: "INVALID_VALUE" } });
  expect(tasks.slow.error.message).toContain("async");
  expect(() => dag("empty", {}, (d) => d.task("t", { emits: z.string() }))).toThrow("emits needs run to be a function");
});
