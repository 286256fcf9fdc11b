// Schemas that only a worker can apply, through a real server.
import { randomUUID } from "node:crypto";
import { dag, startWorker } from "dagwire";
import { runDag } from "dagwire/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { clientFor } from "../client/support.js";
import { dialects } from "../support/databases.js";
import { startTestServer } from "../support/server.js";

describe.each(dialects)("on %s", (dialect) => {
  async function start() {
    const server = await startTestServer({ dialect });
    const workers = [];
    onTestFinished(async () => {
      for (const worker of workers) await worker.stop();
      await server.stop();
    });
    const host = async (built) => {
      await workers.pop()?.stop();
      workers.push(await startWorker({ url: server.url, token: server.token, dags: [built] }));
    };
    return { server, host, client: clientFor(server) };
  }
  const reaches = async (client, run, taskId) => {
    for await (const _ of client.events.watch({ runId: run.id, taskId, states: ["DEFERRED"] })) break;
    return { runId: run.id, taskId };
  };

  test("a default function gives each run one value, through retries and restarts, and makes no version", async () => {
    const seen = [];
    const params = () =>
      z.object({ id: z.string().default(() => randomUUID()), at: z.coerce.date().default(() => new Date()) });
    const build = () =>
      dag("fresh", { params: params() }, (d) => {
        const run = (_, { params, attempt }) => {
          seen.push(params);
          if (attempt === 1) throw new Error("Once more.");
        };
        const gate = d.approval("gate", { after: d.task("first", { run, retries: 1, retryDelay: "0s" }) });
        d.task("last", { after: gate, run, retries: 1, retryDelay: "0s" });
      });
    const { server, host, client } = await start();
    await host(build());
    const first = await client.runs.trigger("fresh");
    const gate = await reaches(client, first, "gate");
    await server.restart();
    await host(build());
    await client.approvals.answer(gate, null);
    await client.runs.wait(first);
    const { params: stored } = await client.runs.get(first.id);
    expect(seen).toEqual(Array(4).fill({ id: stored.id, at: new Date(stored.at) }));

    const second = await client.runs.trigger("fresh");
    await reaches(client, second, "gate");
    expect(seen.at(-1).id).not.toBe(stored.id);
    expect((await client.dags.get("fresh")).version.number).toBe(1);
  });

  test("an answer that a refinement refuses reaches no task, and can be given again", async () => {
    const answer = z.object({ n: z.number().refine((n) => n > 0, "must be positive"), note: z.string().default("-") });
    const { host, client } = await start();
    await host(
      dag("review", {}, (d) => {
        const review = d.approval("review", { answer });
        return d.task("use", { inputs: { review }, run: ({ review }) => review.answer });
      }),
    );
    const run = await client.runs.trigger("review");
    const gate = await reaches(client, run, "review");
    await expect(client.approvals.answer(gate, { n: -5 })).rejects.toMatchObject({
      code: "INVALID_INPUT",
      message: expect.stringContaining("n: must be positive"),
    });
    await client.approvals.answer(gate, { n: 5 });
    expect((await client.runs.wait(run)).result).toEqual({ n: 5, note: "-" });
  });
});

test.each([
  [19.99, "SUCCESS"],
  [-1, "FAILED"],
])("the result schema itself judges a price of %d", async (price, state) => {
  const cents = z.number().multipleOf(0.01);
  const result = z.object({ price: cents.refine((n) => n > 0), at: z.date() });
  const priced = dag("priced", { result }, (d) => d.task("t", { run: () => ({ price, at: new Date(0) }) }));
  expect((await runDag(priced)).state).toBe(state);
});

test("runDag refuses params, and a mocked answer, that only the schema can judge", async () => {
  const positive = z.object({ n: z.number().refine((n) => n > 0) });
  const built = dag("d", { params: positive }, (d) => d.approval("gate", { answer: positive }));
  await expect(runDag(built, { params: { n: -1 } })).rejects.toMatchObject({ code: "INVALID_PARAMS" });
  const { tasks } = await runDag(built, { params: { n: 1 }, mock: { gate: () => ({ n: -1 }) } });
  expect(tasks.gate.error.message).toContain("The answer is invalid");
});
