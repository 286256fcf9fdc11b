// Against a loopback server that follows Qubole's published API.
import { qubole } from "dagwire/operators";
import { describe, expect, test } from "vitest";
import { connectionChecks } from "#src/operators/services/checks.js";
import { attempt } from "./support/attempt.js";
import { type Answer, serve } from "./support/scripted-server.js";

describe("Qubole", () => {
  const SUBMIT = "POST /api/v1.2/commands";
  const STATUS = "GET /api/v1.2/commands/7";
  const KILL = "PUT /api/v1.2/commands/7";
  const status = (name: string): Answer => [200, { id: 7, status: name, progress: 0 }];
  async function start(routes: Record<string, Answer[]>) {
    const server = await serve(() => ({
      [SUBMIT]: [status("waiting")],
      [`${STATUS}/logs`]: [[200, "map 100%\n"]],
      ...routes,
    }));
    return { ...server, connection: { type: "qubole", host: `${server.host}/api`, password: "token" } };
  }

  test("submits a command, waits through passing faults, and returns its log and results", async () => {
    const { connection, to } = await start({
      [STATUS]: [[503], status("running"), status("done")],
      [`${STATUS}/results?inline=true`]: [[449], [200, { inline: true, results: "1\r\n" }]],
    });
    const task = attempt(connection, { runId: "run", params: { name: "it's" } });
    const operator = qubole("SELECT '{{ params.name }}'", { label: "big", fetchResults: true });
    expect(await task.run(operator)).toEqual({ id: 7, text: "1\r\n" });
    expect(task.log()).toContain("map 100%");
    expect(to(SUBMIT)[0].headers["x-auth-token"]).toBe("token");
    expect(JSON.parse(to(SUBMIT)[0].body)).toEqual({
      command_type: "HiveCommand",
      query: "SELECT 'it\\'s'",
      label: "big",
      tags: ["etl", "load", "run"],
    });
  });

  test("a failed command fails the task, and the retry submits a new one", async () => {
    const { connection, to } = await start({ [STATUS]: [status("error")] });
    const checkpoint = {};
    for (const _ of [1, 2])
      await expect(attempt(connection, { checkpoint }).run(qubole("x"))).rejects.toThrow("status error");
    expect(to(SUBMIT)).toHaveLength(2);
  });

  test("the retry of a lost attempt re-attaches", async () => {
    const { connection, to } = await start({ [STATUS]: [status("running"), status("done")] });
    expect(await attempt(connection, { checkpoint: { value: 7 } }).run(qubole("x"))).toEqual({ id: 7 });
    expect(to(SUBMIT)).toEqual([]);
  });

  test("cancelling kills the command", async () => {
    const { connection, to } = await start({
      [STATUS]: [status("running")],
      [KILL]: [[200, { kill_succeeded: true }]],
    });
    const task = attempt(connection);
    const outcome = task.run(qubole("x"));
    await expect.poll(task.log).toContain("running");
    task.cancel();
    await expect(outcome).rejects.toThrow("Cancelled by the test.");
    expect(to(KILL).map(({ body }) => body)).toEqual(['{"status":"kill"}']);
  });

  test("a clean-up kills the command of a lost attempt, and submits none", async () => {
    const { connection, to } = await start({ [STATUS]: [status("running"), status("cancelled")], [KILL]: [[200, {}]] });
    for (const checkpoint of [{}, { value: 7 }, { value: 7 }]) {
      await attempt(connection, { checkpoint, cleanUp: true }).run(qubole("x"));
    }
    expect([to(KILL).length, to(SUBMIT).length]).toEqual([1, 0]);
  });

  test("a submission that may have been taken is not repeated", async () => {
    const { connection, to } = await start({ [SUBMIT]: [[504, "timed out"]] });
    await expect(attempt(connection).run(qubole("x"))).rejects.toThrow("HTTP 504: timed out");
    expect(to(SUBMIT)).toHaveLength(1);
  });

  test("the connection test reports a refused token", async () => {
    const { connection } = await start({
      "GET /api/v1.2/commands?per_page=1": [
        [200, { commands: [] }],
        [401, "Invalid Token"],
      ],
    });
    const check = () => attempt(connection).call((context) => connectionChecks.qubole(context, "service"));
    await check();
    await expect(check()).rejects.toThrow("HTTP 401: Invalid Token");
  });
});
