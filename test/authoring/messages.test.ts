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
  await expect(runDag(order, { params, messages: [paid("o-1", -1)] })).rejects.toThrow("cents");
  expect((await runDag(order, { params })).tasks.outcome.state).toBe("FAILED");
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
