import { setTimeout } from "node:timers/promises";
import { dag } from "dagwire";
import { describe, expect, test } from "vitest";
import { LIMITS, PROTOCOL_VERSION, WORKER_PATH } from "#sdk/contract/index.js";
import { createToken, type Message, quick, rawSocket, serve } from "../server/support.js";
import { dialects } from "../support/databases.js";
import type { TestServer } from "../support/server.js";

const other = dag("other", {}, (d) => {
  d.task("only", { run: () => 1 });
});

const hello = (workerId: string) => ({
  type: "hello",
  protocol: PROTOCOL_VERSION,
  workerId,
  name: workerId,
  concurrency: 4,
  queues: ["default"],
  assignmentIds: [],
});
const ofType = (wanted: string) => (message: Message) => message.type === wanted;

function dial(server: TestServer, token = server.token) {
  return rawSocket(server.url + WORKER_PATH, [], { authorization: `Bearer ${token}` });
}

/** A worker that hosts one DAG and holds the task of a new run of it. */
async function holdTask(server: TestServer, { id, manifest }: typeof quick | typeof other, token?: string) {
  const worker = await dial(server, token);
  const catalog = {
    type: "catalog",
    id: 1,
    hosted: [id],
    definitions: [{ manifest }],
    operators: {},
    importErrors: [],
  };
  worker.send([hello(id), catalog]);
  await worker.take(ofType("registered"));
  await server.gql(`mutation { runTrigger(dagId: "${id}") { created } }`);
  const { run, tasks } = await worker.take(ofType("start"));
  const { assignmentId } = tasks[0];
  return {
    ...worker,
    assignmentId,
    task: { runId: run.runId, taskId: "only" },
    async log(seq: number, text: string, to = assignmentId) {
      worker.send([{ type: "log", assignmentId: to, attempt: 1, seq, text }]);
      expect(await worker.take(ofType("logAck"))).toEqual({ type: "logAck", chunks: [[to, seq]] });
    },
    ask(request: object, as = assignmentId) {
      worker.send([{ type: "request", id: 1, assignmentId: as, request }]);
      return worker.take(ofType("reply"));
    },
    async finish() {
      worker.send([{ type: "finished", assignmentId, elapsedMs: 1, outcome: { status: "success" } }]);
      await worker.take(ofType("ack"));
    },
  };
}

test.each([
  ["text that is not JSON", "{", "must be JSON"],
  ["a frame that is not an array", "{}", "array"],
  ["a start without hello", JSON.stringify([{ type: "drain" }]), "first message"],
  ["another protocol", JSON.stringify([{ type: "hello", protocol: PROTOCOL_VERSION + 1 }]), "speaks protocol"],
  ["a malformed message", JSON.stringify([hello("w"), { type: "ping" }]), "sentAt"],
])("refuses %s", async (_, frame, words) => {
  const { server } = await serve({ logLevel: "silent" });
  const worker = await dial(server);
  worker.socket.send(frame);
  await worker.closed;
  expect(worker.messages).toEqual([
    { type: "refused", code: "INVALID_INPUT", message: expect.stringContaining(words) },
  ]);
});

test("refuses an unknown token and a role that may not work, and drops a revoked worker", async () => {
  const { server, client } = await serve({ logLevel: "silent" });
  const refusal = async (token: string) => (await (await dial(server, token)).take(ofType("refused"))).code;
  expect(await refusal("wrong")).toBe("UNAUTHENTICATED");
  expect(await refusal((await createToken(server, { role: "OPERATOR" })).secret)).toBe("FORBIDDEN");

  const { id, secret } = await createToken(server, { role: "WORKER" });
  const worker = await holdTask(server, quick, secret);
  await client.tokens.revoke(id);
  await worker.closed;
  expect(await worker.take(ofType("refused"))).toMatchObject({ code: "UNAUTHENTICATED" });
});

test("a late report of a task's start does not shorten it, and a start that it was told stays", async () => {
  const { server, client } = await serve();
  const endLate = async (worker, asks = false) => {
    await setTimeout(300);
    worker.send([{ type: "started", assignmentId: worker.assignmentId, elapsedMs: 0 }]);
    const told = asks && (await worker.ask({ op: "times" })).value.task.startedAt;
    worker.send([
      { type: "finished", assignmentId: worker.assignmentId, elapsedMs: 250, outcome: { status: "success" } },
    ]);
    await worker.take(ofType("ack"));
    return { told, task: await client.tasks.get(worker.task) };
  };
  expect((await endLate(await holdTask(server, quick))).task.durationMs).toBeGreaterThanOrEqual(250);
  const { told, task } = await endLate(await holdTask(server, other), true);
  expect(Date.parse(task.startedAt)).toBe(told);
});

describe.each(dialects)("on %s", (dialect) => {
  test("connections and variables are served only to an open attempt of this worker", async () => {
    const { server, client } = await serve({ dialect });
    await client.connections.set("warehouse", { type: "postgres", password: "made-up" });
    const worker = await holdTask(server, quick);
    const stranger = await holdTask(server, other);

    expect((await worker.ask({ op: "connection", id: "warehouse" })).value).toMatchObject({ password: "made-up" });
    expect((await worker.ask({ op: "variableGet", key: "colour" })).value).toBeNull();
    await worker.ask({ op: "variableSet", key: "colour", value: "green" });
    expect((await worker.ask({ op: "variableGet", key: "colour" })).value).toEqual({ value: "green", secret: false });

    const closed = { error: { code: "ATTEMPT_CLOSED" } };
    expect(await stranger.ask({ op: "connection", id: "warehouse" }, worker.assignmentId)).toMatchObject(closed);
    await worker.finish();
    expect(await worker.ask({ op: "connection", id: "warehouse" })).toMatchObject(closed);
    expect(await worker.ask({ op: "variableSet", key: "colour", value: "red" })).toMatchObject(closed);
  });

  test("a log takes repeated and late chunks once, and none from a token of another DAG", async () => {
    const { server, client } = await serve({ dialect });
    const worker = await holdTask(server, quick);
    const limited = await holdTask(
      server,
      other,
      (await createToken(server, { role: "WORKER", dagIds: ["other"] })).secret,
    );
    await worker.log(0, "a");
    await worker.log(0, "a");
    await limited.log(1, "foreign", worker.assignmentId);
    await worker.finish();
    await worker.log(1, "b");
    expect(await client.logs.read(worker.task)).toBe("ab");
  });

  test.each([
    ["large", 6, "x".repeat(400_000), [3, 3]],
    ["small", 4_100, 'é"\0\ud800😀\n', [4_096, 4]],
  ])("a log of %s chunks comes in pages that join up", async (_, count, filler, chunksPerPage) => {
    const { server } = await serve({ dialect });
    const worker = await holdTask(server, quick);
    const texts = Array.from({ length: count }, (_, seq) => seq + filler);
    worker.send(texts.map((text, seq) => ({ type: "log", assignmentId: worker.assignmentId, attempt: 1, seq, text })));
    await worker.finish();
    const query = `query($task: TaskInstanceKey!, $after: String) {
      taskInstance(task: $task) { attempts { log(after: $after) { text cursor hasMore } } } }`;
    let after: string | undefined;
    for (const chunks of chunksPerPage) {
      const [{ log }] = (await server.gql(query, { task: worker.task, after })).data.taskInstance.attempts;
      expect(log).toMatchObject({ text: texts.splice(0, chunks).join(""), hasMore: texts.length > 0 });
      after = log.cursor;
    }
  });
});

test("a log is cut at its limit, and says so", async () => {
  const { server, client } = await serve();
  const worker = await holdTask(server, quick);
  const chunk = "x".repeat(LIMITS.logSize / 10);
  for (let seq = 0; seq < 13; seq++) await worker.log(seq, chunk);
  await worker.finish();
  const text = await client.logs.read(worker.task);
  expect(text.length / LIMITS.logSize).toBeCloseTo(1.03, 2);
  expect(text.slice(-200)).toMatch(/x\n\[The log passed its limit.*\]\n$/);
});
