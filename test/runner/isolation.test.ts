import { existsSync } from "node:fs";
import { type Client, createClient } from "dagwire";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { startTestServer, type TestServer } from "../support/server.js";
import { type Command, createProject, eventually, isGroupAlive, isRunning, spawnCommand } from "./project.js";

const TASKS = `
  import { execSync, spawn } from "node:child_process";
  import { appendFileSync, existsSync, writeSync } from "node:fs";
  import { setTimeout as sleep } from "node:timers/promises";
  import { dag } from "dagwire";
  import { bash } from "dagwire/operators";

  const root = process.cwd();
  const note = (name, text = process.pid) => appendFileSync(root + "/" + name, text + "\\n");
  const until = async (name) => { while (!existsSync(root + "/" + name)) await sleep(10); };
  const one = (id, run, options = {}) => dag(id, {}, (d) => d.task("t", { run, ...options }));
  const mapped = (id, length, run) =>
    dag(id, {}, (d) => d.task("t", { expand: { n: Array.from({ length }, (_, n) => n) }, run }));
  const two = (id, first, second) =>
    dag(id, {}, (d) => {
      const a = d.task("a", { run: first });
      return { a, t: d.task("t", { after: a, run: second }) };
    });
  const state = () => ({ pid: process.pid, cwd: process.cwd(), set: process.env.SET, home: process.env.KEPT });

  export default [
    one("prints", (_, { log }) => {
      console.log("one"); console.error("two"); log("three"); writeSync(1, "four\\n");
      execSync("echo five; echo six >&2", { stdio: "inherit" });
      process.stdout.write("é\\u2028");
      return "\\u2028";
    }),
    one("dies_talking", () => { for (let n = 0; n < 20000; n++) console.log("line", n); process.kill(process.pid, "SIGKILL"); }),
    mapped("talkers", 50, ({ n }) => { if (n % 2) writeSync(1, "task " + n + "\\n"); }),
    mapped("instant", 2000, () => process.pid),
    mapped("together", 6, async () => { note("together"); await until("go"); return process.pid; }),
    one("environment", () => Object.keys(process.env).filter((name) => name.startsWith("DAGWIRE_"))),
    one("secret", async (_, { connection, mask }) => {
      const { password } = await connection("db");
      mask("marker-own"); console.log("marker-own");
      process.stdout.write(password.slice(0, 4)); await sleep(100); console.log(password.slice(4));
      execSync("echo $PW", { stdio: "inherit", env: { PW: (await connection("env")).password } });
      throw new Error("bad password " + password);
    }),
    one("rendered", bash("echo $PW; exit 1", { env: { PW: "{{ conn.db.password }}" } })),
    one("echoes", bash("echo $PW", { env: { PW: "{{ conn.db.password }}" } })),
    one("coincides", bash("echo marker-stored")),
    one("litters", bash("mkdir -p a/b; touch a/b/c; pwd >>" + root + "/litters")),
    one("litters_and_dies", bash("touch a; pwd >>" + root + "/litters_and_dies; kill -KILL $PPID")),
    two("restores", () => { const before = state(); process.env.SET = "1"; delete process.env.KEPT; process.chdir("/"); return before; }, state),
    two("stray",
      () => { until("next").then(() => { console.log("late words"); note("thrown"); throw new Error("late error"); }); return process.pid; },
      async () => { note("next"); await until("thrown"); await sleep(50); return process.pid; }),
    one("uncaught", () => { setTimeout(() => { throw new Error("from a timer"); }); return new Promise(() => {}); }),
    one("unhandled", () => { Promise.reject(new Error("never awaited")); }),
    one("exits", () => process.exit(0)),
    one("spins", () => { note("spins"); for (;;); }, { executionTimeout: "0.2s" }),
    one("hoards", () => { for (const all = []; ; ) all.push(new Array(1e6).fill(1.5)); }),
    one("leaves_async", () => { spawn("sleep", ["600"]); return process.pid; }),
    one("leaves_sync", () => { execSync("sleep 600 &", { stdio: "ignore" }); return process.pid; }),
    one("leaves_group", bash("set -m; sleep 600 >/dev/null 2>&1 & echo $!")),
    one("devices", () => {
      appendFileSync("/dev/stdout", "one\\n");
      execSync("set -e; echo two >/dev/stderr; echo three | tee /dev/stdout", { stdio: "inherit" });
    }),
    one("half_failed", () => { note("half_failed"); return Promise.all([sleep(600000), Promise.reject(new Error("half"))]); }),
    one("polite", async (_, { signal, onEnd }) => {
      onEnd(async () => { await sleep(50); note("cleaned"); });
      spawn("sh", ["-c", "trap '' TERM; sleep 600"]);
      note("polite");
      await sleep(600000, null, { signal });
    }),
  ];`;

const project = createProject({ "tasks.ts": TASKS });
let server: TestServer;
let client: Client;
let worker: Command;

beforeAll(async () => {
  server = await startTestServer();
  client = createClient(server);
  worker = spawnCommand(project, ["worker", "--dags", "dags"], {
    DAGWIRE_URL: server.url,
    DAGWIRE_TOKEN: server.token,
    DAGWIRE_ADMIN_TOKEN: "x",
    DAGWIRE_DATABASE_URL: "x",
    DAGWIRE_ENCRYPTION_KEY: "x",
    DAGWIRE_CONN_ENV: "http://me:marker-env@localhost",
    DAGWIRE_VAR_X: "x",
    KEPT: "yes",
    NODE_OPTIONS: "--max-old-space-size=128",
  });
  await worker.printed(/The worker is ready/);
  await client.connections.set("db", { type: "postgres", password: "marker-stored" });
});

afterAll(async () => {
  await worker?.kill();
  await client?.close();
  await server?.stop();
  project.remove();
});

async function run<Result>(dagId: string) {
  const { id, state, result } = await client.runs.wait(await client.runs.trigger(dagId));
  const key = { runId: id, taskId: "t" };
  return { key, state, result: result as Result, task: () => client.tasks.get(key), log: () => client.logs.read(key) };
}

describe("the pool", () => {
  it("serves thousands of instant tasks with a few processes", async () => {
    const { result } = await run<number[]>("instant");
    expect(result).toHaveLength(2000);
    expect(new Set(result).size).toBeLessThanOrEqual(8);
  });

  it("restores the environment and the working directory between tasks", async () => {
    const { result } = await run<{ a: object; t: object }>("restores");
    expect(result.a).toMatchObject({ cwd: project.root, home: "yes" });
    expect(result.t).toEqual(result.a);
  });

  it.each([
    ["litters", "SUCCESS"],
    ["litters_and_dies", "FAILED"],
  ])("removes a command's working folder: %s", async (dagId, state) => {
    expect((await run(dagId)).state).toBe(state);
    const [folder] = project.lines(dagId);
    expect(folder).toContain("dagwire-");
    await eventually(() => expect(existsSync(folder)).toBe(false));
  });

  it("gives each long task a process of its own", async () => {
    const running = run<number[]>("together");
    await eventually(() => expect(project.lines("together")).toHaveLength(6));
    project.write("../go", "");
    expect(new Set((await running).result).size).toBe(6);
  });
});

describe("output", () => {
  it("holds all that a task and its commands write, in order", async () => {
    const { log, result } = await run("prints");
    expect(await log()).toBe("one\ntwo\nthree\nfour\nfive\nsix\né\u2028");
    expect(result).toBe("\u2028");
  });

  it("can be opened by name", async () => {
    const { state, log } = await run("devices");
    expect([state, await log()]).toEqual(["SUCCESS", "one\ntwo\nthree\nthree\n"]);
  });

  it("keeps the last line of a task that is killed", async () => {
    const lines = Array.from({ length: 20_000 }, (_, n) => `line ${n}\n`).join("");
    const log = await (await run("dies_talking")).log();
    expect(log.startsWith(lines)).toBe(true);
    expect(log.slice(lines.length)).toContain("was ended by SIGKILL");
  });

  it("goes to the attempt that wrote it", async () => {
    const { key } = await run("talkers");
    for (let mapIndex = 0; mapIndex < 50; mapIndex++) {
      expect(await client.logs.read({ ...key, mapIndex })).toBe(mapIndex % 2 ? `task ${mapIndex}\n` : "");
    }
  });
});

describe("secrets", () => {
  it("are not in a task's environment", async () => {
    expect((await run("environment")).result).toEqual(["DAGWIRE_URL"]);
  });

  it("are masked in the log and the error", async () => {
    const { log, task } = await run("secret");
    expect(await log()).toMatch(/^\*\*\*\n\*\*\*\n\*\*\*\nERROR Error: bad password \*\*\*\n/);
    expect(JSON.stringify([await log(), await task(), worker.output])).not.toContain("marker-");
  });

  it("are masked for readers in the value of a command that was given them, and of no other", async () => {
    expect([(await run("echoes")).result, (await run("coincides")).result]).toEqual(["***", "marker-stored"]);
  });

  it("are masked in an operator's rendered arguments", async () => {
    const { log, task } = await run("rendered");
    expect((await task())?.attempts[0]?.renderedArguments).toMatchObject({ env: { PW: "***" } });
    expect(await log()).toMatch(/^\*\*\*$/m);
  });
});

describe("a task that misbehaves", () => {
  it.each([
    ["uncaught", "from a timer"],
    ["unhandled", "never awaited"],
    ["exits", "exited with code 0"],
    ["spins", "timed out"],
    ["hoards", "out of memory"],
  ])("fails alone: %s", async (dagId, message) => {
    const [bad, good] = await Promise.all([run(dagId), run("prints")]);
    expect([bad.state, good.state]).toEqual(["FAILED", "SUCCESS"]);
    expect((await bad.task())?.error?.message).toContain(message);
  });

  it("does not pass a late error or late output on to the next task in its process", async () => {
    const { state, result, log } = await run<{ a: number; t: number }>("stray");
    expect([state, result.t, await log()]).toEqual(["SUCCESS", result.a, ""]);
    await worker.printed(/stray\.a .* wrote: late words\n.*stray\.a .* threw: Error: late error/);
    expect(isGroupAlive(result.a)).toBe(false);
  });

  it.each(["leaves_async", "leaves_sync"])(
    "has what it left running killed before it counts as ended: %s",
    async (id) => {
      const { state, result } = await run<number>(id);
      expect([state, isGroupAlive(result)]).toEqual(["SUCCESS", false]);
    },
  );

  it("has a command killed that it moved to another process group", async () => {
    const { state, result } = await run<string>("leaves_group");
    expect([state, isRunning(result)]).toEqual(["SUCCESS", false]);
  });

  it("has its unfinished work stopped when it fails", async () => {
    expect((await run("half_failed")).state).toBe("FAILED");
    expect(isGroupAlive(Number(project.lines("half_failed")[0]))).toBe(false);
  });

  it("may clean up when it is cancelled, and then its whole group is killed", async () => {
    const started = await client.runs.trigger("polite");
    await eventually(() => expect(project.lines("polite")).toHaveLength(1));
    await client.runs.cancel(started);
    await eventually(() => expect(isGroupAlive(Number(project.lines("polite")[0]))).toBe(false));
    expect(project.lines("cleaned")).toHaveLength(1);
  });
});
