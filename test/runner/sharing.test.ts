import { createClient } from "dagwire";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { startTestServer } from "../support/server.js";
import { createProject, eventually, isRunning, spawnCommand } from "./project.js";

const project = createProject({
  "dags.ts": `
    import { appendFileSync, existsSync } from "node:fs";
    import { setTimeout as sleep } from "node:timers/promises";
    import { dag } from "dagwire";
    import { bash, http } from "dagwire/operators";

    const root = process.cwd();
    const one = (id, run, options = {}) => dag(id, {}, (d) => d.task("t", { run, ...options }));
    const shared = { isolation: "shared" };
    const waitFor = (name) => "until [ -e " + root + "/" + name + " ]; do sleep 0.05; done";
    const noting = (name, text) => "echo " + text + " >>" + root + "/" + name;
    let arrived = 0;

    export default [
      one("crowd", async ({ n }) => {
        console.log("this is", n);
        for (arrived++; arrived < 300; ) await sleep(50);
        return process.pid;
      }, { ...shared, expand: { n: Array.from({ length: 300 }, (_, n) => n) } }),
      one("patient", async () => {
        appendFileSync("patient", process.pid + "\\n");
        while (!existsSync("patient-go")) await sleep(20);
        return "undisturbed";
      }, shared),
      one("exits", () => process.exit(3), shared),
      one("throws_later", () => new Promise(() => setTimeout(() => { throw new Error("from a timer"); })), shared),
      one("overdue", (_, { signal }) => sleep(600_000, null, { signal }), { ...shared, executionTimeout: "100ms" }),

      one("neighbour", bash([noting("neighbour", "$PPID"), waitFor("neighbour-go"), "echo undisturbed"].join("; "))),
      one("leaves", bash("timeout 600 sleep 600 >/dev/null 2>&1 & " + noting("leaves", "$! $PPID"))),
      one("kills_group", bash("trap 'kill 0' EXIT; sleep 600 &")),
      one("slow", bash(noting("slow", "$$") + "; sleep 600"), { executionTimeout: "300ms" }),
      one("checked", http({ endpoint: process.env.DAGWIRE_URL + "/readyz", method: "GET", responseCheck: () => process.exit(4) })),
      one("endless", bash("timeout 600 sleep 600 & " + noting("endless", "$!") + "; wait")),
    ];`,
});

let server: Awaited<ReturnType<typeof startTestServer>>;
let client: ReturnType<typeof createClient>;
let worker: ReturnType<typeof spawnCommand>;

beforeAll(async () => {
  server = await startTestServer();
  client = createClient(server);
  worker = spawnCommand(project, ["worker", "--dags", "dags"], {
    DAGWIRE_URL: server.url,
    DAGWIRE_TOKEN: server.token,
  });
  await worker.printed(/is ready/);
});

afterAll(async () => {
  await worker.kill();
  await client.close();
  await server.stop();
  project.remove();
});

async function errorOf(dagId: string) {
  const { id: runId } = await client.runs.wait(await client.runs.trigger(dagId));
  return (await client.tasks.get({ runId, taskId: "t" }))?.error?.message;
}

const firstLine = (name: string) =>
  eventually(() => project.lines(name)[0] ?? Promise.reject(new Error(`No ${name}.`)));

describe("tasks that may share a process", () => {
  it("all run at once in one, far past the worker's concurrency, each with its own log", async () => {
    const { id: runId, result } = await client.runs.wait(await client.runs.trigger("crowd"));
    expect([result.length, new Set(result).size]).toEqual([300, 1]);
    expect(await client.logs.read({ runId, taskId: "t", mapIndex: 217 })).toBe("this is 217\n");
  });

  it("fail alone", async () => {
    const patient = await client.runs.trigger("patient");
    await firstLine("patient");
    expect(await Promise.all(["exits", "throws_later", "overdue"].map(errorOf))).toEqual([
      "process.exit(3) was called in a shared process.",
      "from a timer",
      expect.stringContaining("timed out"),
    ]);
    project.write("../patient-go", "");
    expect((await client.runs.wait(patient)).result).toBe("undisturbed");
  });
});

describe("built-in operators", () => {
  it("share a process, and yet each is stopped and cleaned up after alone", async () => {
    const neighbour = await client.runs.trigger("neighbour");
    const parent = await firstLine("neighbour");
    expect(await errorOf("leaves")).toBeUndefined();
    const [leftover, itsParent] = project.lines("leaves")[0].split(" ");
    expect([itsParent, process.platform === "linux" && isRunning(leftover)]).toEqual([parent, false]);

    await errorOf("kills_group");
    // The author's own function gets a process to itself.
    expect(await errorOf("checked")).toContain("exited with code 4");
    expect(await errorOf("slow")).toContain("timed out");
    expect(project.lines("slow").filter(isRunning)).toEqual([]);
    project.write("../neighbour-go", "");
    expect((await client.runs.wait(neighbour)).result).toBe("undisturbed");
  });

  it.runIf(process.platform === "linux")("die with their worker", async () => {
    await client.runs.trigger("endless");
    const pid = await firstLine("endless");
    expect(isRunning(pid)).toBe(true);
    await worker.kill();
    await eventually(() => expect(isRunning(pid)).toBe(false));
  });
});
