import { dag } from "dagwire";
import { type Client, createClient, DagwireError } from "dagwire/client";
import { parse } from "graphql";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { dialects } from "../support/databases.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { dags, greet } from "./dags.js";
import { clientFor, collect, eventually, waitingRun } from "./support.js";

describe.each(dialects)("the client on %s", (dialect) => {
  let server: TestServer;
  let client: Client;
  beforeAll(async () => {
    server = await startTestServer({ dialect, dags });
    client = createClient(server);
  });
  afterAll(async () => {
    await client.close();
    await server.stop();
  });
  const finish = async (...trigger) => client.runs.wait(await client.runs.trigger(...trigger));

  test("deleting a run that has been sent leaves the subscription to the others open", async () => {
    const [ended, stuck] = [await finish(greet, { params: { name: "Ada" } }), await waitingRun(client)];
    const query = "subscription ($ids: [ID!]!) { runsEnded(ids: $ids) { id } }";
    const ends = client.subscribe(query, { ids: [ended.id, stuck.id] });
    expect((await ends.next()).value).toEqual({ runsEnded: [{ id: ended.id }] });
    await client.runs.delete(ended);
    await client.runs.cancel(stuck);
    expect(await collect(ends)).toEqual([{ runsEnded: [{ id: stuck.id }] }]);
  });

  test("waits that begin together each get their own run's end, error or abort", async () => {
    const names = Array.from({ length: 130 }, (_, index) => `n${index}`);
    const runs = await client.runs.triggerMany(
      greet,
      names.map((name) => ({ params: { name } })),
    );
    const [stuck, doomed] = [await waitingRun(client), await waitingRun(client)];
    const leaving = new AbortController();
    const outcome = (run, options?) =>
      client.runs.wait(run, options).then(
        ({ state }) => state,
        ({ code }) => code,
      );
    const others = Promise.all([
      outcome("nope"),
      outcome(stuck, { signal: leaving.signal }),
      outcome(stuck),
      outcome(stuck),
      outcome(runs[0], { signal: AbortSignal.abort() }),
    ]);
    const ended = await Promise.all(runs.map((run) => client.runs.wait(run)));
    expect(ended.map(({ result }) => result.greeting)).toEqual(names.map((name) => `Hello, ${name}`));

    const late = Promise.all([outcome(stuck, { signal: leaving.signal }), outcome(doomed)]);
    await client.runs.get(stuck);
    leaving.abort();
    await Promise.all([client.runs.cancel(stuck), client.runs.cancel(doomed)]);
    expect(await others).toEqual(["RUN_NOT_FOUND", "ABORTED", "CANCELLED", "CANCELLED", "ABORTED"]);
    expect(await late).toEqual(["ABORTED", "CANCELLED"]);
  });

  test("triggers a run, and reads its result, events, log and XCom", async () => {
    const run = await client.runs.trigger(greet, { params: { name: "Ada" }, labels: { customer: "acme" } });
    const events = await collect(client.events.watch({ runId: run.id }));
    const compose = { runId: run.id, taskId: "compose" };

    expect(await client.runs.wait(run)).toMatchObject({ state: "SUCCESS", result: { greeting: "Hello, Ada" } });
    expect(events.at(-1)).toEqual({
      type: "RUN_STATE",
      state: "SUCCESS",
      dagId: "greet",
      runId: run.id,
      at: expect.any(String),
      cursor: expect.any(String),
    });
    expect(events).toContainEqual(
      expect.objectContaining({ taskId: "compose", state: "SUCCESS", mapIndex: -1, attempt: 1 }),
    );
    expect(await client.events.list({ runId: run.id, pageSize: 2 }).toArray()).toEqual(events);
    expect(await collect(client.events.watch({ runId: run.id, after: events[1].cursor }))).toEqual(events.slice(2));
    expect(await collect(client.events.watch({ runId: run.id, after: events.at(-1).cursor }))).toEqual([]);
    expect(await collect(client.events.progress({ runId: run.id }))).toMatchObject([
      { progress: { done: 1, total: 2, message: "half" } },
    ]);
    expect(await client.runs.get(run.id)).toMatchObject({ params: { name: "Ada" }, labels: { customer: "acme" } });
    expect(await client.runs.list({ labels: { customer: "acme" } }).toArray()).toMatchObject([{ id: run.id }]);
    expect(await client.logs.read(compose)).toContain("composing for Ada");
    expect(await collect(client.logs.follow(compose))).toMatchObject([{ text: expect.stringContaining("for Ada") }]);
    expect(await client.xcoms.get(compose)).toMatchObject({ value: "Hello, Ada" });
    expect(await client.xcoms.list({ runId: run.id, taskId: "compose" }).toArray()).toMatchObject([
      { preview: '"Hello, Ada"' },
    ]);
    expect(await client.tasks.get(compose)).toMatchObject({ attempts: [{ number: 1, outcome: "SUCCESS" }] });
    expect((await client.tasks.summaries(run)).map((task) => task.state)).toEqual(["SUCCESS", "SUCCESS"]);
    expect((await client.runs.statistics({ labels: { customer: "acme" } })).total).toBe(1);
  });

  test("gives null for an unknown id", async () => {
    const { runs, dags, backfills, assets, connections, variables } = client;
    for (const resource of [runs, dags, backfills, assets, connections, variables])
      expect(await resource.get("nope")).toBeNull();
  });

  test.each([
    ["DAG_NOT_FOUND", () => client.runs.trigger("nope")],
    ["DAG_NOT_FOUND", () => client.dags.versions("nope").page()],
    ["RUN_NOT_FOUND", () => client.runs.wait("nope")],
    ["RUN_NOT_FOUND", () => collect(client.events.watch({ runId: "nope" }))],
    ["INVALID_PARAMS", () => client.runs.trigger("greet", { params: { name: 1 } })],
    ["INVALID_PARAMS", () => client.runs.trigger("empty", { params: { ids: new Set([1]) } })],
    ["INVALID_PARAMS", () => client.runs.trigger("empty", { params: { ratio: Number.NaN } })],
    ["INVALID_INPUT", () => client.runs.trigger("empty", { runAfter: new Date("never") })],
    ["INVALID_INPUT", () => client.runs.trigger("empty", { param: {} })],
    ["INVALID_INPUT", () => client.request("{ nope }")],
    ["INVALID_DAG", () => client.dags.register({ id: "plain" })],
    ["UNAUTHENTICATED", () => clientFor({ ...server, token: "wrong" }).dags.get("greet")],
  ])("throws %s from %s", async (code, call) => {
    const error = await call().catch((error) => error);
    expect(error).toBeInstanceOf(DagwireError);
    expect(error.code).toBe(code);
  });

  test("an idempotency key returns its run, and conflicts with other params", async () => {
    const trigger = (name) => client.runs.trigger("greet", { params: { name }, idempotencyKey: "order-17" });
    const first = await trigger("Ada");
    expect([first.created, await trigger("Ada")]).toMatchObject([true, { id: first.id, created: false }]);
    await expect(trigger("Bob")).rejects.toMatchObject({ code: "CONFLICT" });
  });

  test("pages through a list", async () => {
    const runs = await client.runs.triggerMany("empty", Array(7).fill({ labels: { batch: "seven" } }));
    const options = { dagId: "empty", labels: { batch: "seven" }, order: "CREATED_ASC", pageSize: 3 };
    const ids = (items) => items.map(({ id }) => id);
    const first = await client.runs.list(options).page();

    expect(ids(await collect(client.runs.list(options)))).toEqual(ids(runs));
    expect(ids(await client.runs.list({ ...options, after: first.cursor }).toArray(2))).toEqual(ids(runs.slice(3, 5)));
  });

  test("registers a DAG with its sub-DAGs, then pauses and deletes it", async () => {
    const child = dag("child", {}, (d) => void d.task("nothing", {}));
    const parent = dag(
      "parent",
      { tags: ["family"], owner: "ops", schedule: "0 0 1 1 *" },
      (d) => void d.subDag("call", { dag: child }),
    );

    expect(await client.dags.register(parent)).toMatchObject({ id: "parent", version: { number: 1 } });
    expect((await finish(parent)).state).toBe("SUCCESS");
    expect(await client.dags.list({ tags: ["family"] }).toArray()).toMatchObject([{ id: "parent" }]);
    expect(await client.dags.nextRuns(parent, { count: 2 })).toHaveLength(2);
    expect([await client.dags.tags(), await client.dags.owners()]).toEqual([
      ["demo", "family"],
      ["data", "ops"],
    ]);
    expect([await client.dags.pause(parent), await client.dags.unpause(parent)]).toMatchObject([
      { paused: true },
      { paused: false },
    ]);
    await client.dags.delete(parent);
    expect(await client.dags.get(parent)).toBeNull();
  });

  test("repairs and deletes a failed run", async () => {
    const run = await finish("broken");
    expect(run).toMatchObject({ state: "FAILED", result: null });
    const preview = await client.runs.clear(run, { taskIds: ["explode"], downstream: true, dryRun: true });
    expect(preview.changes.map((change) => change.taskId).sort()).toEqual(["after", "explode"]);

    await client.runs.mark(run, "SUCCESS", { taskIds: ["explode"] });
    expect((await client.runs.wait(run)).state).toBe("SUCCESS");
    expect(await client.runs.delete(run)).toBe(1);
  });

  test("says why a run waits, and answers or cancels it", async () => {
    const [answered, cancelled] = [await waitingRun(client), await waitingRun(client)];
    expect((await client.runs.get(answered)).waitingFor).toContainEqual(expect.objectContaining({ kind: "APPROVAL" }));
    expect(await client.approvals.list().toArray()).toMatchObject([answered.gate, cancelled.gate]);

    await client.approvals.answer(answered.gate, { ok: true });
    await client.runs.cancel(cancelled);
    expect(await client.runs.wait(answered)).toMatchObject({ state: "SUCCESS", result: { ok: true } });
    expect(await client.runs.wait(cancelled)).toMatchObject({ state: "CANCELLED" });
  });

  test("previews a backfill and follows it to its end", async () => {
    const range = { from: "2024-01-02", to: new Date("2024-01-04") };
    await client.dags.unpause("daily");
    expect(await client.backfills.preview("daily", range)).toMatchObject({ total: 3, create: 3 });
    const { id } = await client.backfills.create("daily", range);

    expect((await collect(client.backfills.watch(id))).at(-1)).toMatchObject({
      state: "COMPLETED",
      progress: { succeeded: 3 },
    });
    expect(await client.backfills.list({ dagId: "daily" }).toArray()).toMatchObject([{ id }]);
    expect(await client.assets.get("orders")).toEqual({
      name: "orders",
      lastUpdatedAt: (await client.assets.events({ asset: "orders" }).toArray(1))[0]?.createdAt ?? null,
      producers: ["daily"],
      consumers: [],
    });
  });

  test("a revoked token ends its streams, and a token function is asked for a new one", async () => {
    const first = await client.tokens.create({ name: "first", role: "VIEWER" });
    const second = await client.tokens.createForRun(await finish("empty"));
    const secrets = [first.secret, second.secret];
    const fixed = clientFor({ ...server, token: first.secret });
    const renewing = clientFor({ ...server, token: () => secrets.shift() });
    const stream = fixed.events.watch();
    await Promise.all([stream.ready, renewing.tokens.viewer()]);
    await expect(fixed.dags.pause("greet")).rejects.toMatchObject({ code: "FORBIDDEN" });

    await client.tokens.revoke(first.id);
    await expect(collect(stream)).rejects.toMatchObject({ code: "UNAUTHENTICATED" });
    await eventually(() => expect(renewing.status).toBe("disconnected"));
    expect(await renewing.tokens.viewer()).toMatchObject({ runId: second.runId });
  });

  test("runs raw operations, as text or as a document", async () => {
    const query = "query ($id: ID!) { dag(id: $id) { owner } }";
    for (const document of [query, parse(query)]) {
      expect(await client.request(document, { id: "greet" })).toEqual({ dag: { owner: "data" } });
    }
    const { id } = await client.runs.trigger("empty");
    const results = client.subscribe("subscription ($id: ID!) { runEnded(id: $id) { state } }", { id });
    expect(await collect(results)).toEqual([{ runEnded: { state: "SUCCESS" } }]);
  });
});
