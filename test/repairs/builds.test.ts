// A service's rolling deploy, with real workers.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { dag, startWorker } from "dagwire";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { dagwire } from "../cli/support.js";
import { clientFor, eventually } from "../client/support.js";
import { startTestServer } from "../support/server.js";

test("runs stay on their build, old callers are served while it lives, and a stranded run says what to do", async () => {
  const server = await startTestServer();
  const workers = [];
  onTestFinished(async () => {
    await Promise.all(workers.map((worker) => worker.stop()));
    await server.stop();
  });
  const client = clientFor(server);
  // The builds' functions have the same text, and differ only in what they close over.
  async function deploy(build, shape) {
    const order = dag("order", { params: z.object(shape) }, (d) => {
      const first = d.task("first", { run: () => build });
      return d.task("last", {
        inputs: { first },
        after: d.approval("gate", { after: first }),
        run: ({ first }) => [first, build],
      });
    });
    workers.push(await startWorker({ url: server.url, token: server.token, dags: [order], build }));
  }
  async function waiting(params) {
    const { id } = await client.runs.trigger("order", { params });
    for await (const _ of client.events.watch({ runId: id, taskId: "gate", states: ["DEFERRED"] })) break;
    return id;
  }
  const approve = (runId) => client.approvals.answer({ runId, taskId: "gate" }, true);
  const finish = async (runId) => (await approve(runId).then(() => client.runs.wait(runId))).result;

  await deploy("old", {});
  const [early, stranded] = [await waiting({}), await waiting({})];
  await deploy("new", { region: z.string() });
  expect(await finish(early)).toEqual(["old", "old"]);
  expect(await finish(await waiting({}))).toEqual(["old", "old"]);
  expect(await finish(await waiting({ region: "eu" }))).toEqual(["new", "new"]);

  await workers.shift().stop();
  await eventually(async () => expect(await client.workers.list()).toHaveLength(1));
  await expect(client.runs.trigger("order", { params: {} })).rejects.toMatchObject({ code: "INVALID_PARAMS" });
  await approve(stranded);
  await eventually(async () => {
    const [{ message }] = (await client.runs.get(stranded)).waitingFor;
    expect(message).toContain(`dagwire runs upgrade ${stranded} --params`);
  });
  const env = { DAGWIRE_URL: server.url, DAGWIRE_TOKEN: server.token };
  const { stdout } = await dagwire(["runs", "upgrade", stranded, "--params", '{"region":"eu"}'], { env });
  expect(stdout).toContain("Moved 1 run to version 2.");
  expect(stdout).toContain('The stored value of "first" is still to be read');
  expect((await client.runs.wait(stranded)).result).toEqual(["old", "new"]);
});

test("a run whose build has crashed says that it will move by itself, and does", async () => {
  const server = await startTestServer({ workerLease: "5s" });
  const client = clientFor(server);
  const sockets = [];
  const link = createServer((near) => {
    const far = connect(Number(new URL(server.url).port), "127.0.0.1");
    for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  }).listen(0, "127.0.0.1");
  await once(link, "listening");
  const workers = [];
  onTestFinished(async () => {
    await Promise.all(workers.map((worker) => worker.stop()));
    await server.stop();
  });
  async function deploy(build, url) {
    const order = dag("order", {}, (d) => d.task("last", { after: d.approval("gate", {}), run: () => build }));
    workers.push(await startWorker({ url, token: server.token, dags: [order], build }));
  }

  await deploy("old", `http://127.0.0.1:${link.address().port}`);
  const { id: runId } = await client.runs.trigger("order");
  for await (const _ of client.events.watch({ runId, taskId: "gate", states: ["DEFERRED"] })) break;
  await deploy("new", server.url);
  link.close();
  for (const socket of sockets) socket.destroy();
  await eventually(async () =>
    expect((await client.workers.list()).map(({ state }) => state)).toContain("DISCONNECTED"),
  );
  await client.approvals.answer({ runId, taskId: "gate" }, true);
  const [{ message }] = (await client.runs.get(runId)).waitingFor;
  expect(message).toMatch(/when its lease ends, the run moves to version 2 by itself, if that is safe\.$/);
  expect((await client.runs.wait(runId)).result).toBe("new");
});
