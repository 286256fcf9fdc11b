import { dag } from "dagwire";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { Batch } from "#src/store/index.js";
import { dialects } from "../support/databases.js";
import { DAY, HOUR, ME, useRig } from "./rig.js";

const params = z.object({ id: z.union([z.string(), z.number()]) });
const MESSAGES = { paid: z.object({ amount: z.number(), currency: z.string().default("EUR") }), declined: z.null() };
const orderWith = (options = {}, messages: object = MESSAGES) =>
  dag("order", { params }, (d) => {
    const outcome = d.receive("outcome", { key: "id", messages, ...options });
    return d.task("finish", { inputs: { outcome }, run: ({ outcome }) => outcome });
  });
const paid = (amount) => ({ name: "paid", payload: { amount, currency: "EUR" } });

async function useShop(dialect, ...options) {
  const rig = await useRig([orderWith(...options)], { dialect });
  return Object.assign(rig, {
    order: (id) => rig.trigger("order", { params: { id } }),
    pay: (key, amount, request = {}) => rig.send("order", "paid", key, { payload: { amount }, ...request }),
    messageStates: async () => (await rig.db.message.findMany({ orderBy: { id: "asc" } })).map(({ state }) => state),
  });
}

describe.each(dialects)("messages on %s", (dialect) => {
  test("one that comes early or late reaches the run with its key, across a restart", async () => {
    const rig = await useShop(dialect);
    await rig.pay("early", 1);
    const [late, other] = [await rig.order(17), await rig.order("other")];
    expect(await rig.whyTask(late, "outcome")).toMatchObject([
      { kind: "MESSAGE", message: expect.stringMatching(/paid.*declined.*"17"/) },
    ]);
    await rig.restart();
    const early = await rig.order("early");
    await rig.pay("17", 2);
    expect([await rig.result(early), await rig.result(late)]).toEqual([paid(1), paid(2)]);
    expect(await rig.states(other)).toMatchObject({ outcome: "DEFERRED" });
    expect(await rig.db.messageWait.count({ where: { runId: { not: other } } })).toBe(0);
  });

  test("the oldest goes to the oldest wait, whatever its name", async () => {
    const rig = await useShop(dialect);
    const waiting = [await rig.order("k"), await rig.order("k")];
    await rig.do((scheduler) =>
      Promise.all(
        [1, 2, 3].map((amount) =>
          scheduler.sendMessage({ dagId: "order", name: "paid", key: "k", payload: { amount } }, ME),
        ),
      ),
    );
    await rig.send("order", "declined", "k");
    await rig.pay("k", 4);
    const runIds = [...waiting, await rig.order("k"), await rig.order("k"), await rig.order("k")];
    expect(await Promise.all(runIds.map(rig.result))).toEqual([
      ...[1, 2, 3].map(paid),
      { name: "declined", payload: null },
      paid(4),
    ]);
  });

  test("a repeated idempotency key is ignored, at the same moment and after delivery", async () => {
    const rig = await useShop(dialect);
    const request = { dagId: "order", name: "paid", key: "k", payload: { amount: 1 }, idempotencyKey: "hook-1" };
    const sent = await rig.do((scheduler) => Promise.all([1, 2, 3].map(() => scheduler.sendMessage(request, ME))));
    expect(sent.filter(({ created }) => created)).toHaveLength(1);
    const [first, second] = [await rig.order("k"), await rig.order("k")];
    expect(await rig.pay("k", 2, { idempotencyKey: "hook-1" })).toMatchObject({ state: "DELIVERED", runId: first });
    expect(await rig.states(second)).toMatchObject({ outcome: "DEFERRED" });
  });

  test("one that nobody waits for expires, and a wait that gets none times out", async () => {
    const rig = await useShop(dialect, { timeout: "2d" });
    await rig.pay("k", 1, { keepMs: HOUR });
    await rig.restart();
    await rig.pass(HOUR);
    const runId = await rig.order("k");
    await rig.pass(DAY);
    await rig.restart();
    await rig.pass(DAY - 1);
    expect((await rig.run(runId)).state).toBe("RUNNING");
    await rig.pass(1);
    await rig.pay("k", 2);
    expect([(await rig.run(runId)).state, await rig.messageStates()]).toEqual(["FAILED", ["EXPIRED", "PENDING"]]);
  });

  test("one that came just before a stop is delivered, though the wait's time has run out since", async () => {
    const rig = await useShop(dialect, { timeout: "1h" });
    const runId = await rig.order("k");
    const batch = new Batch();
    const stored = await rig.pay("other", 1);
    // As a server leaves it that stops between storing a message and delivering it.
    batch.put("message", { ...stored, key: '"k"', address: stored.address.replace("other", "k") });
    await rig.store.commit(batch);
    await rig.pass(HOUR);
    await rig.restart();
    expect(await rig.result(runId)).toEqual(paid(1));
  });

  test("a cleared wait keeps its message, unless it is told to drop it", async () => {
    const rig = await useShop(dialect);
    const runId = await rig.order("k");
    await rig.pay("k", 1);
    await rig.pay("k", 2);
    await rig.repair(runId, "CLEAR");
    expect([await rig.result(runId), await rig.messageStates()]).toEqual([paid(1), ["DELIVERED", "PENDING"]]);
    await rig.repair(runId, "CLEAR", { dropMessages: true });
    expect(await rig.result(runId)).toEqual(paid(2));
  });

  test("a cancelled run takes no message", async () => {
    const rig = await useShop(dialect);
    await rig.cancel(await rig.order("k"));
    await rig.pay("k", 1);
    expect(await rig.result(await rig.order("k"))).toEqual(paid(1));
  });

  test("a wrong name, key or payload is refused, and nothing is stored", async () => {
    const rig = await useShop(dialect);
    await expect(rig.send("order", "payed", "k")).rejects.toThrow(/no message "payed". It receives paid, declined/);
    await expect(rig.pay("", 1)).rejects.toThrow(/key must be a number, or a text/);
    await expect(rig.pay("k", "five")).rejects.toThrow(/Invalid payload.*amount/);
    expect(await rig.messageStates()).toEqual([]);
  });

  test("a schema that only its author's code can check is applied too", async () => {
    const rig = await useShop(
      dialect,
      {},
      { paid: z.object({ amount: z.number().refine((n) => n % 2 === 0, "odd") }) },
    );
    await expect(rig.pay("k", 1)).rejects.toThrow(/odd/);
    await rig.pay("k", 2);
    expect(await rig.result(await rig.order("k"))).toEqual({ name: "paid", payload: { amount: 2 } });
  });

  test("a run that began before a deploy still gets the message that the new version has dropped", async () => {
    const rig = await useShop(dialect);
    const runId = await rig.order("k");
    await rig.deploy([orderWith({}, { declined: z.null() })]);
    await rig.pay("k", 1);
    expect(await rig.states(runId)).toMatchObject({ outcome: "SUCCESS" });
  });

  test("each item of a mapped wait has its own key", async () => {
    const signing = dag("signing", {}, (d) => {
      const signers = d.task("signers", { run: () => ["a", "b"] });
      const signed = d.receive("signed", { expand: { key: signers }, messages: { signed: z.number() } });
      return d.task("all", { inputs: { signed }, run: ({ signed }) => signed.map(({ payload }) => payload) });
    });
    const rig = await useRig([signing], { dialect });
    const runId = await rig.trigger("signing");
    await rig.send("signing", "signed", "b", { payload: 2 });
    await rig.send("signing", "signed", "a", { payload: 1 });
    expect(await rig.result(runId)).toEqual([1, 2]);
  });

  test("a mapped wait gets its own message after a repair has moved it", async () => {
    let keys = ["a", "b", "c"];
    const signing = dag("signing", {}, (d) => {
      const signers = d.task("signers", { run: () => keys });
      const signed = d.receive("signed", { expand: { key: signers }, messages: { signed: z.string() } });
      return d.task("all", { inputs: { signed }, run: ({ signed }) => signed.map(({ payload }) => payload) });
    });
    const rig = await useRig([signing], { dialect });
    const runId = await rig.trigger("signing");
    await rig.send("signing", "signed", "c", { payload: "c" });
    keys = ["c", "d", "a", "b"];
    await rig.repair(runId, "CLEAR", { taskIds: ["signers"] });
    for (const key of ["b", "d", "a"]) await rig.send("signing", "signed", key, { payload: key });
    expect(await rig.result(runId)).toEqual(keys);
  });
});
