// Qubole, and the answers of Trino's gateways that a real Trino never gives, against loopback servers.
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { qubole, sql } from "dagwire/operators";
import { describe, expect, onTestFinished, test } from "vitest";
import { connectionChecks } from "#src/operators/services/checks.js";
import { attempt } from "./support/attempt.js";
import { listen } from "./support/programs.js";

type Answer = [status: number, body?: unknown, headers?: Record<string, string>];

/** Gives each route's answers in turn, and then repeats its last. */
async function serve(routesAt: (url: string) => Record<string, Answer[]>) {
  const requests: { route: string; body: string; headers: Record<string, unknown>; at: number }[] = [];
  const server = createServer(async (request, response) => {
    const route = `${request.method} ${request.url}`;
    requests.push({ route, body: await readText(request), headers: request.headers, at: performance.now() });
    const answers = routes[route] ?? [[404]];
    const [status, body = "", headers] = (answers.length > 1 ? answers.shift() : answers[0]) as Answer;
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  });
  const host = `http://127.0.0.1:${await listen(server)}`;
  const routes = routesAt(host);
  onTestFinished(() => void server.close().closeAllConnections());
  return { host, requests, routes, to: (route: string) => requests.filter((request) => request.route === route) };
}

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

describe("Trino's protocol", () => {
  const SUBMIT = "POST /v1/statement";
  const select = (host: string, type = "trino") =>
    attempt({ type, host, login: "etl", password: "pw" }).run(sql("SELECT n", { connection: "service" }));

  test("rides out a busy gateway, and follows empty pages", async () => {
    const { host, to } = await serve((url) => ({
      [SUBMIT]: [[502], [429, "", { "retry-after": "1" }], [200, { nextUri: `${url}/1` }]],
      "GET /1": [[503], [504], [200, { nextUri: `${url}/2`, columns: [{ name: "n", type: "bigint" }] }]],
      "GET /2": [[200, '{"data": [[1], [9007199254740993]]}']],
    }));
    expect(await select(host, "presto")).toEqual([{ n: 1 }, { n: "9007199254740993" }]);
    const [, limited, accepted] = to(SUBMIT);
    expect(accepted.at - limited.at).toBeGreaterThan(900);
    expect(accepted.headers).toMatchObject({ "x-presto-user": "etl", authorization: `Basic ${btoa("etl:pw")}` });
  });

  test("asks again after a 200 with no body", async () => {
    const { host, to } = await serve((url) => ({
      [SUBMIT]: [[200, { nextUri: `${url}/1` }]],
      "GET /1": [[200], [200, { columns: [{ name: "n", type: "bigint" }], data: [[1]] }]],
    }));
    expect(await select(host)).toEqual([{ n: 1 }]);
    expect(to("DELETE /1")).toEqual([]);
  });

  test("acts as the user that SET SESSION AUTHORIZATION names, until it is reset", async () => {
    const { host, to } = await serve(() => ({
      [SUBMIT]: [
        [200, {}, { "x-trino-set-authorization-user": "ann" }],
        [200, {}, { "x-trino-reset-authorization-user": "true" }],
        [200, {}],
      ],
    }));
    const script = "SET SESSION AUTHORIZATION ann; RESET SESSION AUTHORIZATION; SELECT 1";
    await attempt({ type: "trino", host, login: "etl" }).run(sql(script, { connection: "service" }));
    const users = to(SUBMIT).map(({ headers }) => `${headers["x-trino-original-user"]} as ${headers["x-trino-user"]}`);
    expect(users).toEqual(["etl as etl", "etl as ann", "etl as etl"]);
    expect(to(SUBMIT)[0].headers["x-trino-client-capabilities"]).toContain("SESSION_AUTHORIZATION");
  });

  test("any other status fails the task and ends the query", async () => {
    const { host, to } = await serve((url) => ({
      [SUBMIT]: [[200, { nextUri: `${url}/1` }]],
      "GET /1": [[500, "broken"]],
    }));
    await expect(select(host)).rejects.toThrow("HTTP 500: broken");
    expect(to("DELETE /1")).toHaveLength(1);
  });

  test("the password does not follow a page to another origin", async () => {
    const other = await serve(() => ({ "GET /1": [[200, {}]] }));
    const { host } = await serve(() => ({ [SUBMIT]: [[200, { nextUri: `${other.host}/1` }]] }));
    await select(host);
    expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });
});
