import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createClient } from "dagwire";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { dialects } from "../support/databases.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { serve } from "./support.js";

const DAGS = `
import { dag } from "dagwire";
import { bash, http, slack } from "dagwire/operators";

export const greet = dag("greet", {}, (d) => {
  d.task("print", { run: bash(\`printf '<%s>' {{ params.name }} '{{ params.name }}' "{{ params.name }}"\`) });
});

export const incremental = dag("incremental", {}, (d) => ({
  code: d.task("code", {
    async run(_, { params, previousSuccess }) {
      if (params.fail) throw new Error("asked to");
      return (await previousSuccess())?.runId ?? null;
    },
  }),
  shell: d.task("shell", {
    run: bash("echo {{ prev_data_interval_end_success | default('unused') }} {{ (prev_end_date_success or logical_date).year > 2020 }}"),
  }),
}));

export const rotate = dag("rotate", {}, (d) => {
  d.task("write", {
    async run(_, { setVariable, log }) {
      for (const key of ["hidden", "shown"]) await setVariable(key, "new-" + key);
      log("new-hidden new-shown");
    },
  });
});

export const leak = dag("leak", {}, (d) => {
  d.task("throws", {
    run: async (_, context) => {
      const { password } = await context.connection(context.params.id);
      context.log("logged [" + (password ?? "") + "]");
      throw new Error("thrown [" + (password ?? "") + "]");
    },
  });
  const password = "{{ conn[params.id].password or '' }}";
  d.task("shell", { run: bash('echo "env [$WORD]" inline [' + password + "]", { env: { WORD: password } }) });
});

export const alerting = dag("alerting", { onFailure: slack() }, (d) => {
  d.task("work", {
    onFailure: [
      http({ endpoint: "{{ params.url | safe }}/operator", json: { task: "{{ alert.taskId }}" } }),
      async (alert, { params }) => {
        if (!(await fetch(params.url + "/function", { method: "POST", body: alert.event })).ok) throw new Error("refused");
      },
    ],
    run: async (_, { params }) => {
      if (params.hang) await fetch(params.url + "/worker", { method: "POST", body: String(process.ppid) });
      throw new Error("it <broke>");
    },
  });
});
`;

async function all<Item>(items: AsyncIterable<Item>) {
  const found: Item[] = [];
  for await (const item of items) found.push(item);
  return found;
}

describe.each(dialects)("a server with a dags folder, on %s", (dialect) => {
  const patience = { timeout: 45_000, interval: 100 };
  let folder: string;
  let server: TestServer;
  let client: ReturnType<typeof createClient>;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "dagwire-operators-"));
    writeFileSync(join(folder, "dags.ts"), DAGS);
    server = await startTestServer({ dialect, dags: folder, logLevel: "silent" });
    client = createClient(server);
  });

  afterAll(async () => {
    await client?.close();
    await server?.stop();
    rmSync(folder, { recursive: true, force: true });
  });

  test("trigger input is printed as one argument and runs nothing", async () => {
    const marker = join(folder, "marker");
    const name = `O'Neil "x"; touch ${marker} $(touch ${marker}) \`touch ${marker}\``;
    const run = await client.runs.wait(await client.runs.trigger("greet", { params: { name } }));
    expect(await client.logs.read({ runId: run.id, taskId: "print" })).toContain(`<${name}>`.repeat(3));
    expect(existsSync(marker)).toBe(false);
  });

  test("tasks know the latest successful run with an earlier logical date", async () => {
    const runOn = async (day: number, params = {}) =>
      client.runs.wait(await client.runs.trigger("incremental", { logicalDate: `2020-01-0${day}T00:00:00Z`, params }));
    const second = await runOn(2);
    expect(second.result).toEqual({ code: null, shell: "None False" });
    await runOn(1);
    await runOn(5);
    expect((await runOn(3, { fail: true })).state).toBe("FAILED");
    await runOn(4);
    const date = "2020-01-02 00:00:00+00:00";
    expect((await runOn(4)).result).toEqual({ code: second.id, shell: `${date} True` });
  });

  test("what a task writes to a variable that is secret already is masked", async () => {
    await client.variables.set("hidden", "old-value", { secret: true });
    const run = await client.runs.wait(await client.runs.trigger("rotate"));
    expect(await client.logs.read({ runId: run.id, taskId: "write" })).toContain("*** new-shown");
  });

  /** All that the API tells of a run of `leak`. */
  async function leakWith(id: string, password: string) {
    const created = await client.connections.set(id, { type: "generic", password });
    const run = await client.runs.wait(await client.runs.trigger("leak", { params: { id } }));
    const tasks = ["throws", "shell"].map((taskId) => ({ runId: run.id, taskId }));
    return JSON.stringify([
      created,
      run,
      await Promise.all(
        tasks.flatMap((task) => [client.logs.read(task), client.tasks.get(task), client.xcoms.get(task)]),
      ),
      await all(client.events.watch({ runId: run.id })),
      await all(client.audit.list()),
      await all(client.connections.list()),
    ]);
  }

  test("a password appears nowhere, even once it has been quoted", async () => {
    const told = await leakWith("marked", "MARKER'one$two");
    for (const place of ["logged", "thrown", "env", "inline"]) expect(told).toContain(`${place} [***]`);
    expect(told).not.toContain("MARKER");
  });

  test("an empty password leaves the logs as they are", async () => {
    const told = await leakWith("empty", "");
    for (const place of ["logged", "thrown", "env", "inline"]) expect(told).toContain(`${place} []`);
  });

  test("a worker tests connections", async () => {
    const { url } = await serve((response, { headers }) => response.writeHead(headers.authorization ? 200 : 401).end());
    await client.connections.set("api", { type: "http", host: url });
    expect(await client.connections.test("api")).toEqual({ ok: false, message: expect.stringContaining("HTTP 401") });
    await client.connections.set("lenient", { type: "http", host: url, extra: { check_response: false } });
    expect(await client.connections.test("lenient")).toMatchObject({ ok: false });
    await client.connections.set("api", { login: "me", password: "pass-word" });
    expect(await client.connections.test("api")).toMatchObject({ ok: true });
  });

  /** Starts a run that fails, and whose three alerts go to `url`. */
  async function startAlerting(url: string, hang = false) {
    await client.connections.set("slack_default", { type: "slackwebhook", password: `${url}/slack` });
    const run = await client.runs.trigger("alerting", { params: { url, hang } });
    const alerts = () => all(client.alerts.list({ runId: run.id }));
    const delivered = () => expect.poll(alerts, patience).toMatchObject(Array(3).fill({ state: "DELIVERED" }));
    return { run, alerts, delivered };
  }

  test("alerts that cannot be delivered are visible, outlast a restart and leave the run's outcome alone", async () => {
    let status = 500;
    const { url, requests } = await serve((response) => response.writeHead(status).end());
    const { run, alerts, delivered } = await startAlerting(url);
    await expect
      .poll(alerts, patience)
      .toMatchObject(Array(3).fill({ state: "PENDING", error: expect.stringMatching(/500|refused/) }));
    await server.restart(async () => {
      status = 200;
      requests.length = 0;
    });
    await delivered();
    expect(Object.fromEntries(requests.map(({ url, body }) => [url, body]))).toEqual({
      "/operator": '{"task":"work"}',
      "/function": "failure",
      "/slack": expect.stringMatching(/alerting failed.*These tasks failed: work/),
    });
    expect((await alerts()).every(({ tries }) => tries > 1)).toBe(true);
    expect((await client.runs.get(run.id))?.state).toBe("FAILED");
  });

  test("alerts fire when the worker dies under a task", async () => {
    const { url, requests } = await serve((response, request) => request.url === "/worker" || response.end());
    const { delivered } = await startAlerting(url, true);
    await expect.poll(() => requests.length, patience).toBe(1);
    const worker = Number(requests[0]?.body);
    expect([worker > 1, worker === process.pid]).toEqual([true, false]);
    process.kill(worker, "SIGKILL");
    await delivered();
    expect(new Set(requests.map(({ url }) => url))).toEqual(new Set(["/worker", "/operator", "/function", "/slack"]));
  });
});
