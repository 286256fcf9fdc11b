import { dag, startWorker } from "dagwire";
import { describe, expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import { dagwire } from "../cli/support.js";
import { connect, createToken, PATIENT, serve } from "../server/support.js";
import { dialects } from "../support/databases.js";

const ordering = (id) =>
  dag(id, { params: z.object({ orderId: z.string() }) }, (d) => {
    const outcome = d.receive("outcome", { key: "orderId", messages: { paid: z.object({ amount: z.number() }) } });
    return d.task("finish", { inputs: { outcome }, run: ({ outcome }) => outcome.payload.amount });
  });
const dags = [ordering("order"), ordering("other")];

describe.each(dialects)("messages on %s", (dialect) => {
  it("says what a run waits for, delivers a message once, and lists those that are undelivered", async () => {
    const { server, client } = await serve({ dialect, dags });
    const run = await client.runs.trigger("order", { params: { orderId: "17" }, priority: -3 });
    await expect
      .poll(() => client.runs.get(run), PATIENT)
      .toMatchObject({ priority: -3, waitingFor: [{ kind: "MESSAGE", key: "17", names: ["paid"] }] });
    for (const states of [["NONE"], ["NONE", "FAILED"]]) {
      expect(await client.tasks.list({ states }).toArray()).toMatchObject([{ runId: run.id, taskId: "finish" }]);
    }

    const send = (options) => client.messages.send("order", "paid", { key: 17, payload: { amount: 5 }, ...options });
    await expect(send({ payload: { amount: "5" } })).rejects.toMatchObject({
      message: expect.stringContaining("amount"),
    });
    await expect(send({ key: undefined })).rejects.toMatchObject({ code: "INVALID_INPUT" });
    const first = await send({ idempotencyKey: "hook" });
    expect(await client.runs.wait(run)).toMatchObject({ result: 5 });
    expect(await send({ idempotencyKey: "hook" })).toMatchObject({ id: first.id, created: false, state: "DELIVERED" });
    expect(await client.messages.list({ key: "17" }).toArray()).toMatchObject([
      { dag: { id: "order" }, payload: { amount: 5 }, run: { id: run.id }, taskId: "outcome", sentBy: "admin" },
    ]);

    const cli = (line) => dagwire([...line.split(" "), "--data", server.data]);
    const early = JSON.parse(
      (await cli('messages send order paid --key 18 --payload {"amount":1} --keep 1h --json')).stdout,
    );
    expect(Date.parse(early.expiresAt) - Date.parse(early.createdAt)).toBe(3_600_000);
    expect((await cli("messages list --state pending --dag order")).stdout).toMatch(
      /^AT.*\n\S+ +order +paid +18 +PENDING.*\n$/,
    );
  });

  it("keeps a wait past its timeout, and says why, while its message lacks a worker to check it", async () => {
    const { server, client } = await serve({ dialect });
    const messages = { paid: z.number().refine((amount) => amount > 0) };
    const strict = dag("strict", { params: z.object({ id: z.string() }) }, (d) =>
      d.receive("outcome", { key: "id", messages, timeout: "100ms" }),
    );
    const host = () => startWorker({ url: server.url, token: server.token, dags: [strict] });
    await (await host()).stop();
    await client.messages.send(strict, "paid", { key: "a", payload: 5 });
    const run = await client.runs.trigger(strict, { params: { id: "a" } });
    const unpaid = await client.runs.wait(await client.runs.trigger(strict, { params: { id: "b" } }));
    expect(unpaid.failedTask.error.name).toBe("TimeoutError");
    const kinds = async () => (await client.runs.get(run)).waitingFor.map(({ kind }) => kind);
    await expect.poll(kinds, PATIENT).toEqual(["MESSAGE", "PARSING", "NO_WORKER"]);
    const worker = await host();
    onTestFinished(() => worker.stop());
    expect(await client.runs.wait(run)).toMatchObject({ result: { payload: 5 } });
  });

  it("says that only the first of several debounced triggers created their run", async () => {
    const options = { params: z.object({ id: z.string() }), debounce: { key: "id", period: "1h" } };
    const { client } = await serve({ dialect, dags: [dag("index", options, (d) => void d.task("copy"))] });
    const request = { params: { id: "a" } };
    const runs = [
      ...(await client.runs.triggerMany("index", [request, request])),
      await client.runs.trigger("index", request),
    ];
    expect(runs.map(({ created }) => created)).toEqual([true, false, false]);
  });

  it("keeps a token to its role and its DAGs", async () => {
    const { server, client } = await serve({ dialect, dags });
    const as = async (role) => connect(server.url, (await createToken(server, { role, dagIds: ["order"] })).secret);
    const [viewer, operator] = [await as("VIEWER"), await as("OPERATOR")];
    const message = { key: "1", payload: { amount: 5 } };
    await expect(viewer.messages.send("order", "paid", message)).rejects.toMatchObject({ code: "FORBIDDEN" });
    await expect(operator.messages.send("other", "paid", message)).rejects.toMatchObject({ code: "DAG_NOT_FOUND" });
    const changes = viewer.subscribe("subscription { changes(kinds: [MESSAGE]) }");
    await changes.next();
    await client.messages.send("other", "paid", message);
    const { id } = await operator.messages.send("order", "paid", message);
    expect((await changes.next()).value).toEqual({ changes: ["MESSAGE"] });
    for (const filter of [{}, { states: ["PENDING"] }]) {
      expect(await viewer.messages.list(filter).toArray()).toMatchObject([{ id }]);
      expect(await viewer.messages.list({ ...filter, dagId: "other" }).toArray()).toEqual([]);
    }
  });
});
