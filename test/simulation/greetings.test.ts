// Races between a worker's connections and the lead, too rare for a quick set of seeds to meet.
import { expect, onTestFinished, test } from "vitest";
import { PROTOCOL_VERSION } from "#sdk/contract/index.js";
import { DISCONNECTED_LEASE_MS, openStore } from "#src/store/index.js";
import { Database } from "./database.js";
import { Server } from "./nodes.js";
import { HOSTED } from "./releases.js";
import { World } from "./world.js";

const HELLO = {
  type: "hello",
  protocol: PROTOCOL_VERSION,
  workerId: "w",
  name: "w",
  concurrency: 1,
  queues: [],
  assignmentIds: [],
};

async function calmServer() {
  const world = Object.assign(new World(1), { stormy: false });
  const real = await openStore({ file: ":memory:" });
  onTestFinished(() => real.close());
  await real.reads.lease.count();
  const database = new Database(world, real);
  const server = new Server(world, "server", database, { published() {} });
  onTestFinished(() => server.kill());
  const pass = async (ms) => {
    const until = world.now + ms;
    world.after(ms, () => {});
    while (world.now < until) await world.step();
  };
  const connect = () => {
    const heard = [];
    const send = (messages) => heard.push(...messages.map(({ type }) => type));
    const port = server.scheduler.connectWorker({ actor: "a", dagIds: null, send, close: () => heard.push("closed") });
    const say = async (message) => {
      port.receive([message]);
      await pass(10);
      return heard.splice(0);
    };
    return { say };
  };
  while (!server.serving) await pass(10);
  return { world, server, database, pass, connect };
}

test("a leader that may have been replaced renews no worker's lease", async () => {
  const { server, database, pass, connect } = await calmServer();
  const ping = { type: "ping", sentAt: 0 };
  const worker = connect();
  expect(await worker.say(HELLO)).toEqual(["welcome"]);
  expect(await worker.say(ping)).toEqual(["pong"]);

  database.goDown(DISCONNECTED_LEASE_MS + 500);
  await pass(DISCONNECTED_LEASE_MS);
  expect(server.serving).toBe(true);
  expect(await worker.say(ping)).toEqual([]);
  expect(await connect().say({ ...HELLO, workerId: "other" })).toEqual(["closed"]);

  await pass(2_000);
  expect(await worker.say(ping)).toEqual(["pong"]);
});

test("a leader that has just been replaced still gives a reason for a run that it did not start", async () => {
  const { world, server, database, pass } = await calmServer();
  server.freeze(600_000);
  const successor = new Server(world, "successor", database, { published() {} });
  onTestFinished(() => successor.kill());
  while (!successor.serving) await pass(100);
  const caller = { actor: "a" };
  const registered = successor.scheduler.register(HOSTED[0], caller);
  await pass(1_000);
  await registered;
  const triggered = successor.scheduler.trigger([{ dagId: "diamond" }], caller);
  await pass(1_000);
  const [{ run }] = await triggered;
  expect([server.scheduler.leading, run.state]).toEqual([true, "RUNNING"]);
  expect(await server.scheduler.whyRunWaits(run)).toMatchObject([{ message: expect.stringContaining("Ask again") }]);
});

test("a connection whose greeting never came renews no lease", async () => {
  const { connect } = await calmServer();
  expect(await connect().say({ type: "ping", sentAt: 0 })).toEqual([]);
});

test("a greeting that arrives after that of the worker's next connection is turned away", async () => {
  const { connect } = await calmServer();
  const [earlier, later] = [connect(), connect()];
  expect(await later.say(HELLO)).toEqual(["welcome"]);
  expect(await earlier.say(HELLO)).toEqual(["closed"]);
  expect(await later.say({ type: "ping", sentAt: 0 })).toEqual(["pong"]);
});
