import { dag } from "dagwire";
import { describe, expect, test } from "vitest";
import {
  collect,
  connect,
  createToken,
  dialGraphql,
  gated,
  graphqlSocket,
  metric,
  PATIENT,
  quick,
  serve,
  startProxy,
  wide,
} from "../server/support.js";
import { dialects } from "../support/databases.js";

const LIVE = "dagwire_subscriptions";
const RUN_EVENTS =
  "subscription ($id: ID, $after: String) { events(filter: { runId: $id }, after: $after) { events { state } } }";
const later = { runAfter: "2999-01-01" };

describe.each(dialects)("on %s", (dialect) => {
  test("every wait settles with the stored outcome: before the end, after it, and after a restart", async () => {
    const { server, client } = await serve({ dialect, dags: [quick] });
    const wait = () => client.runs.trigger(quick).then((run) => client.runs.wait(run));
    const ended = await Promise.all(Array.from({ length: 50 }, wait));
    expect(ended).toMatchObject(Array(50).fill({ state: "SUCCESS", result: { value: 7 } }));
    expect(await Promise.all(ended.map(({ id }) => client.runs.wait(id)))).toEqual(ended);
    await server.restart();
    expect(await Promise.all(ended.map(({ id }) => client.runs.wait(id)))).toEqual(ended);
  });

  test("a run's stream survives a cut, and a cleared run's goes on to its latest end", async () => {
    const { server, client } = await serve({ dialect, dags: [gated] });
    const run = await client.runs.trigger(gated);
    const answer = async () => {
      await expect.poll(() => client.approvals.list().toArray(), PATIENT).toHaveLength(1);
      await client.approvals.answer({ runId: run.id, taskId: "gate" });
    };
    await answer();
    await client.runs.wait(run);
    await client.runs.clear(run.id);

    const proxy = await startProxy(server.url);
    const watcher = connect(proxy.url, server.token);
    const stream = watcher.events.watch({ runId: run.id });
    const seen = collect(stream);
    const waited = watcher.runs.wait(run);
    await expect.poll(() => metric(server, LIVE), PATIENT).toBe(2);
    proxy.cut();
    await answer();

    expect((await waited).state).toBe("SUCCESS");
    const events = await seen;
    expect(events).toEqual(await client.events.list({ runId: run.id }).toArray());
    expect(events.filter(({ type, state }) => type === "RUN_STATE" && state === "SUCCESS")).toHaveLength(2);

    await server.restart();
    expect(await collect(client.events.watch({ runId: run.id, after: events.at(-1)?.cursor }))).toEqual([]);
  });

  test("deleting a run ends its waiters and its streams", async () => {
    const { server, client } = await serve({ dialect, dags: [quick] });
    const run = await client.runs.trigger(quick, later);
    const outcomes = Promise.allSettled([client.runs.wait(run), collect(client.events.watch({ runId: run.id }))]);
    await expect.poll(() => metric(server, LIVE), PATIENT).toBe(2);
    await client.runs.delete(run);
    expect(await outcomes).toMatchObject(Array(2).fill({ reason: { code: "RUN_NOT_FOUND" } }));
    await expect(client.runs.wait(run)).rejects.toMatchObject({ code: "RUN_NOT_FOUND" });
  });

  test("a malformed cursor, a future one and an unknown run are refused clearly", async () => {
    const { server } = await serve({ dialect });
    const socket = await graphqlSocket(server.url, server.token);
    const refusal = async (variables: object) => {
      const [{ message, extensions }] = (await socket.gql(RUN_EVENTS, variables)).errors;
      return `${extensions.code}: ${message}`;
    };
    expect(await refusal({ after: "12" })).toMatch(/^INVALID_INPUT: .*not an event cursor/);
    expect(await refusal({ after: "ezzzzzzzz" })).toMatch(/^INVALID_INPUT: .*after the latest event/);
    expect(await refusal({ id: "none" })).toMatch(/^RUN_NOT_FOUND/);
    expect(await refusal({ id: "a\0b" })).toMatch(/^(RUN_NOT_FOUND|INVALID_INPUT)/);
    expect(await metric(server, LIVE)).toBe(0);
  });

  test("a log is whole when its task has ended, and can be followed while it grows", async () => {
    let release = () => {};
    const lines = Array.from({ length: 30_000 }, (_, index) => `line ${index} \0 ${"é".repeat(70)}`);
    const talker = dag("talker", {}, (d) => {
      d.task("talk", {
        async run(_, { log }) {
          log.info("first");
          await new Promise<void>((resolve) => {
            release = resolve;
          });
          for (const line of lines) log.info(line);
        },
      });
    });
    const { client } = await serve({ dialect, dags: [talker] });
    const run = await client.runs.trigger(talker);
    const task = { runId: run.id, taskId: "talk" };
    const followed: string[] = [];
    const following = (async () => {
      for await (const { text } of client.logs.follow(task)) {
        followed.push(text);
        if (text.includes("first")) release();
      }
    })();
    await client.runs.wait(run);
    const text = await client.logs.read(task);
    expect(text.match(/line \d+ \0 é+/g)).toEqual(lines);
    await following;
    expect(followed.join("")).toBe(text);
    expect(Math.max(...followed.map(({ length }) => length))).toBeLessThan(1_300_000);
  });
});

test.each(dialects)(
  "a stalled reader delays nobody, and misses nothing when it reads again, on %s",
  async (dialect) => {
    const flood = wide("flood", 2_000);
    const { server, client } = await serve({ dialect });
    await client.dags.register(flood);
    const stalled = await graphqlSocket(server.url, server.token);
    // Each event is sent many times over, so that the socket's buffers fill early.
    const padding = Array.from({ length: 6 }, (_, index) => `padding${index}: runId`).join(" ");
    stalled.start(`subscription { events { events { cursor ${padding} } } }`);
    await stalled.take(({ type }) => type === "next");
    stalled.socket.pause();

    const transitions = () => metric(server, 'dagwire_task_transitions_total{state="SUCCESS"}');
    while ((await transitions()) < 100_000) {
      // It stays alive, so that a slow machine does not take it for a silent socket.
      stalled.socket.ping();
      const runs = await client.runs.triggerMany(flood, Array(5).fill({}));
      await Promise.all(runs.map((run) => client.runs.wait(run)));
    }
    const last = await client.runs.trigger(flood, later);
    const [end] = await client.events.list({ runId: last.id }).toArray();

    stalled.socket.resume();
    const cursors = () =>
      stalled.messages.flatMap(({ payload }) => payload.data.events.events.map(({ cursor }) => cursor));
    await expect
      .poll(() => stalled.messages.at(-1)?.payload.data.events.events.at(-1)?.cursor, PATIENT)
      .toBe(end?.cursor);
    const stored = await client.events.list({ pageSize: 1_000 }).toArray();
    expect(cursors().join()).toBe(stored.map(({ cursor }) => cursor).join());
  },
);

test("revoking a token, or its expiry, closes its sockets and no other", async () => {
  const { server, client } = await serve();
  const revoked = await createToken(server, { role: "VIEWER" });
  const first = await graphqlSocket(server.url, revoked.secret);
  const admin = await graphqlSocket(server.url, server.token);
  await client.tokens.revoke(revoked.id);
  expect(await first.closed).toBe(4403);

  const expiresAt = new Date(Date.now() + 2_000);
  const expiring = await createToken(server, { role: "VIEWER", expiresAt });
  expect(await (await dialGraphql(server.url, expiring.secret)).closed).toBe(4403);
  expect(Date.now()).toBeGreaterThanOrEqual(expiresAt.getTime());
  expect((await admin.gql("{ __typename }")).data).toEqual({ __typename: "Query" });
});
