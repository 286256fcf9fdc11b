import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Client, createClient } from "dagwire";
import { describe, expect, it, onTestFinished } from "vitest";
import { createDatabase, type Dialect, dialects } from "../support/databases.js";
import { startTestServer } from "../support/server.js";
import { dagFile, eventually, isGroupAlive, isRunning, type Project, testCommand, testProject } from "./project.js";

/** Each attempt notes its process and its worker. The very first one then goes on until it is stopped or let go. */
const FILES = {
  "long.ts": `
    import { spawn } from "node:child_process";
    import { appendFileSync, existsSync, readFileSync } from "node:fs";
    import { setTimeout as sleep } from "node:timers/promises";
    import { dag } from "dagwire";
    import { bash } from "dagwire/operators";

    const long = (id, options, spin) => dag(id, {}, (d) => d.task("t", { retryDelay: "0s", ...options, async run(_, { attempt }) {
      const first = !existsSync("attempts");
      // With job control the command gets a group of its own, as it does under GNU timeout.
      if (first) spawn("bash", ["--norc", "-c", "set -m; sleep 600 & echo $! >>apart; wait"]);
      while (!existsSync("apart")) await sleep(10);
      appendFileSync("attempts", process.pid + " " + process.ppid + "\\n");
      while (first && !existsSync("go")) if (!spin) await sleep(10);
      return attempt;
    } }));
    const littering = dag("littering", {}, (d) => d.task("t", { run: bash("touch a; pwd >>" + process.cwd() + "/folders; sleep 600") }));
    export default [littering, long("pooled", { retries: 1, pool: "one" }, true), long("retried", { retries: 1 }), long("once", {})];`,
};

async function firstAttempt(project: Project) {
  await eventually(() => expect(project.lines("attempts")).not.toEqual([]));
  const [group, worker] = (project.lines("attempts")[0] as string).split(" ").map(Number);
  return { group: group as number, worker: worker as number };
}

async function outcomes(client: Client, run: { id: string }) {
  await client.runs.wait(run);
  return (await client.tasks.get({ runId: run.id, taskId: "t" }))?.attempts.map(({ outcome }) => outcome);
}

function testClient(server: { url: string; token: string }) {
  const client = createClient(server);
  onTestFinished(() => client.close());
  return client;
}

async function cluster(dialect: Dialect, workerLease: string) {
  const project = testProject(FILES);
  const server = await startTestServer({ dialect, workerLease });
  onTestFinished(() => server.stop());
  const client = testClient(server);
  await client.pools.set("one", { slots: 1 });
  const addWorker = async () => {
    const worker = testCommand(project, ["worker", "--dags", "dags", "--url", server.url, "--token", server.token]);
    await worker.printed(/The worker is ready/);
    return worker;
  };
  return { project, server, client, addWorker, worker: await addWorker() };
}

describe.each(dialects)("a worker on %s", (dialect) => {
  it("takes its tasks with it when it dies, and their slot is freed", async () => {
    const { project, client, worker, addWorker } = await cluster(dialect, "3s");
    const first = await client.runs.trigger("pooled");
    const { group } = await firstAttempt(project);
    await worker.kill();
    await eventually(() => expect([isGroupAlive(group), isRunning(project.lines("apart")[0])]).toEqual([false, false]));
    await addWorker();
    const second = await client.runs.trigger("pooled");
    expect([await outcomes(client, first), await outcomes(client, second)]).toEqual([["LOST", "SUCCESS"], ["SUCCESS"]]);
  });

  it("leaves no command's working folder behind when it dies", async () => {
    const { project, client, worker } = await cluster(dialect, "3s");
    await client.runs.trigger("littering");
    await eventually(() => expect(project.lines("folders")).toHaveLength(1));
    const [folder] = project.lines("folders");
    expect(existsSync(folder)).toBe(true);
    await worker.kill();
    await eventually(() => expect(existsSync(folder)).toBe(false));
  });

  it("has its tasks killed before they are given away when it is frozen, and works again once thawed", async () => {
    const { project, client, worker, addWorker } = await cluster(dialect, "3s");
    const run = await client.runs.trigger("pooled");
    const { group } = await firstAttempt(project);
    worker.signal("SIGSTOP");
    const other = addWorker();
    for await (const event of client.events.watch({ runId: run.id })) if (event.state === "UP_FOR_RETRY") break;
    expect([isGroupAlive(group), isRunning(project.lines("apart")[0])]).toEqual([false, false]);
    expect(await outcomes(client, run)).toEqual(["LOST", "SUCCESS"]);

    (await other).signal("SIGTERM");
    await (await other).exited;
    worker.signal("SIGCONT");
    expect(await outcomes(client, await client.runs.trigger("pooled"))).toEqual(["SUCCESS"]);
    expect(await outcomes(client, run)).toEqual(["LOST", "SUCCESS"]);
    expect((await client.runs.get(run))?.result).toBe(2);
  });

  it("carries a running task through a restart of the server, and drains on SIGTERM", async () => {
    const { project, server, client, worker } = await cluster(dialect, "30s");
    const run = await client.runs.trigger("once");
    await firstAttempt(project);
    await server.restart();
    worker.signal("SIGTERM");
    await eventually(async () => expect(await client.workers.list()).toMatchObject([{ state: "DRAINING" }]));
    project.write("../go", "");
    expect([await outcomes(client, run), await worker.exited]).toEqual([["SUCCESS"], 0]);
    expect(project.lines("attempts")).toHaveLength(1);
    await eventually(async () => expect(await client.workers.list()).toEqual([]));
  });
});

describe.each(dialects)("dagwire start on %s", (dialect) => {
  it("recovers from the death of its worker and from its own, without waiting for the lease", async () => {
    const project = testProject(FILES);
    const database = dialect === "sqlite" ? undefined : await createDatabase(dialect);
    onTestFinished(() => database?.drop());
    const start = async () => {
      const env = { DAGWIRE_WORKER_LEASE: "1h", DAGWIRE_DATABASE_URL: database?.options.databaseUrl ?? "" };
      const command = testCommand(project, ["start", "--port", "0"], env);
      const [, url = "", token = ""] = await command.printed(/(http:\S+)\/#token=(\S+)\n/);
      await eventually(async () => expect((await fetch(`${url}/readyz`)).status).toBe(200));
      expect(token).toBe(readFileSync(join(project.root, ".dagwire/admin-token"), "utf8").trim());
      return { command, client: testClient({ url, token }) };
    };

    const before = await start();
    const first = await before.client.runs.trigger("retried");
    process.kill((await firstAttempt(project)).worker, "SIGKILL");
    expect(await outcomes(before.client, first)).toEqual(["LOST", "SUCCESS"]);

    project.delete("../attempts");
    const second = await before.client.runs.trigger("retried");
    const { group, worker } = await firstAttempt(project);
    await before.command.kill();
    await eventually(() => expect([group, worker].filter(isGroupAlive)).toEqual([]));
    const { command, client } = await start();
    expect(await outcomes(client, second)).toEqual(["LOST", "SUCCESS"]);
    command.signal("SIGINT");
    expect(await command.exited).toBe(0);
  });
});

describe("the commands", () => {
  it("wait for running tasks at the first signal, and stop at the second", async () => {
    const project = testProject(FILES);
    const command = testCommand(project, ["start", "--port", "0"]);
    const [, url = "", token = ""] = await command.printed(/(http:\S+)\/#token=(\S+)\n/);
    const client = testClient({ url, token });
    await client.runs.trigger("once");
    const { group } = await firstAttempt(project);
    command.signal("SIGTERM");
    await eventually(async () => expect(await client.workers.list()).toMatchObject([{ state: "DRAINING", busy: 1 }]));
    await eventually(() => expect(command.signal("SIGTERM")).toBe(false));
    expect(await command.exited).toBe(1);
    await eventually(() => expect(isGroupAlive(group)).toBe(false));
  });

  it("name a missing folder and a bad token", async () => {
    const project = testProject();
    const server = await startTestServer();
    onTestFinished(() => server.stop());
    const start = testCommand(project, ["start", "--port", "0", "--dags", "nowhere"]);
    const worker = testCommand(project, ["worker", "--dags", "dags", "--url", server.url, "--token", "wrong"]);
    expect([await start.exited, await worker.exited]).toEqual([1, 1]);
    await start.printed(/^error: There is no dags folder at .*nowhere/);
    await worker.printed(/^error: .*token/m);
  });
});

it("a worker that cannot lay out a version's code fails the task, and lives on", async () => {
  const project = testProject({ "d.ts": dagFile("d", "run: () => 1") });
  const server = await startTestServer({ dialect: "sqlite" });
  onTestFinished(() => server.stop());
  const client = testClient(server);
  testCommand(project, ["worker", "--dags", "dags"], {
    DAGWIRE_URL: server.url,
    DAGWIRE_TOKEN: server.token,
    TMPDIR: project.root,
  });
  const run = async () => client.runs.wait(await client.runs.trigger("d"));
  await eventually(async () => expect((await run()).state).toBe("SUCCESS"));

  // A file in a folder's place stands in for a full disk.
  const [cache] = readdirSync(project.root)
    .filter((name) => name.endsWith("code"))
    .map((name) => join(project.root, name));
  const trees = readdirSync(cache)
    .filter((name) => name !== "files" && name !== "compiled")
    .map((name) => join(cache, name));
  for (const tree of trees) {
    rmSync(tree, { recursive: true });
    writeFileSync(tree, "");
  }
  await eventually(async () =>
    expect((await run()).failedTask?.error?.message).toMatch(/^Cannot get the code of this version/),
  );
  for (const tree of trees) rmSync(tree);
  expect((await run()).state).toBe("SUCCESS");
});
