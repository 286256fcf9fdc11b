import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { dag } from "dagwire";
import { httpHook } from "dagwire/hooks";
import { http, httpSensor, slack } from "dagwire/operators";
import { runDag } from "dagwire/testing";
import { describe, expect, test } from "vitest";
import type { JsonObject } from "#sdk/contract/index.js";
import { isolateFromEnvironment } from "../network.js";
import { runOperator, serve } from "../support.js";

isolateFromEnvironment();

const through = (url: string) => ({
  connections: {
    http_default: {
      type: "http",
      host: `${url}/api`,
      login: "me",
      password: "s3cret-word",
      extra: { "X-Api-Key": "k3y-value", timeout: 30 },
    },
  },
});

describe("http", () => {
  test("posts to an endpoint of the connection, with values kept as text", async () => {
    const { url, requests } = await serve((response) => response.end("done é"));
    const name = 'a/b?c="d"&e';
    const request = {
      endpoint: "/users/{{ params.name }}",
      query: { q: "{{ params.name }}", n: [1, 2] },
      json: { name: "{{ params.name }}", n: "{{ params.n | native }}" },
    };
    const task = await runOperator(http(request), { ...through(url), params: { name, n: 5 } });
    expect(task.value).toBe("done é");
    expect(requests).toMatchObject([
      {
        method: "POST",
        url: `/api/users/${encodeURIComponent(name)}?${new URLSearchParams({ q: name })}&n=1&n=2`,
        headers: {
          authorization: `Basic ${btoa("me:s3cret-word")}`,
          "x-api-key": "k3y-value",
          "content-type": "application/json",
        },
        body: JSON.stringify({ name, n: 5 }),
      },
    ]);
    expect(requests[0]?.headers).not.toHaveProperty("timeout");
  });

  test("quotes a body in the language of its content type", async () => {
    const { url, requests } = await serve((response) => response.writeHead(204).end());
    const body = '{"name": "{{ params.name }}"}';
    const operator = http({
      endpoint: url,
      body,
      headers: { "Content-Type": "application/json" },
      responseFilter: (reply) => [reply.json()],
    });
    expect((await runOperator(operator, { params: { name: '", "admin": "1' } })).value).toEqual([null]);
    expect(JSON.parse(requests[0]?.body ?? "")).toEqual({ name: '", "admin": "1' });
  });

  test("keeps every digit of the integers in a reply, in the operator and the hook", async () => {
    const text = '{"ids": [9007199254740991, 9007199254740993, -1234567890123456789], "n": [0.1, 0.10000000000000001]}';
    const { url } = await serve((response) => response.end(text));
    const exact = {
      ids: [9007199254740991, "9007199254740993", "-1234567890123456789"],
      n: [0.1, 0.1],
    };
    const reading = dag("reading", {}, (d) => {
      d.task("operator", { run: http({ endpoint: url, responseFilter: (reply) => reply.json() }) });
      d.task("hook", {
        run: async (_, context) => (await (await httpHook(context)).request({ endpoint: url })).json(),
      });
    });
    const { tasks } = await runDag(reading);
    expect([tasks.operator?.value, tasks.hook?.value]).toEqual([exact, exact]);
  });

  test("fails with the status and the reply, on a failed check, and when nothing answers", async () => {
    const { url } = await serve((response, request) => {
      if (request.url === "/drop") response.destroy();
      else response.writeHead(request.url === "/" ? 200 : 503).end("try later");
    });
    const failure = async (options: Parameters<typeof httpSensor>[0]) =>
      (await runOperator(http(options))).error?.message;
    expect(await failure({ endpoint: `${url}/a?key=1` })).toBe(`POST ${url}/a gave HTTP 503: try later`);
    expect(await failure({ endpoint: url, responseCheck: ({ text }) => text === "ok" })).toContain("responseCheck");
    expect(await failure({ endpoint: `${url}/drop` })).toMatch(/^POST .* failed: other side closed/);
  });

  test("credentials follow a redirect on their own host and no further", async () => {
    const other = await serve((response) => response.end("arrived"));
    const home = await serve((response, _, count) =>
      response.writeHead(302, { location: count === 1 ? "/next" : other.url }).end(),
    );
    const task = await runOperator(http({ json: { a: 1 }, headers: { "X-Own": "1" } }), through(home.url));
    expect(task.value).toBe("arrived");
    expect(home.requests[1]).toMatchObject({
      method: "GET",
      body: "",
      headers: { "x-api-key": "k3y-value", "x-own": "1" },
    });
    expect(Object.keys(other.requests[0]?.headers ?? {}).filter((name) => /^(x-|auth)/.test(name))).toEqual([]);
  });

  test("a body is not redirected to another host", async () => {
    const other = await serve((response) => response.end());
    const home = await serve((response) => response.writeHead(307, { location: other.url }).end());
    expect((await runOperator(http({ form: { password: "x" } }), through(home.url))).error?.message).toContain(
      "redirects the request's body",
    );
    expect(other.requests).toEqual([]);
  });

  test("pages by fields and by links, and a link to another host gets no credentials", async () => {
    const other = await serve((response) => response.end('{"n": 4}'));
    const nexts = [{ query: { page: 2 } }, { endpoint: "/api/items?page=3" }, { endpoint: `${other.url}/more` }];
    const home = await serve((response, _, n) => response.end(JSON.stringify({ n, next: nexts[n - 1] })));
    const operator = http({
      method: "GET",
      endpoint: "items",
      query: { key: "k", page: 1 },
      headers: { "X-Own": "1" },
      paginate: (reply) => reply.json<{ next?: object }>().next,
      responseFilter: (reply) => reply.json<{ n: number }>().n,
    });
    expect((await runOperator(operator, through(home.url))).value).toEqual([1, 2, 3, 4]);
    expect(home.requests.map(({ url }) => url)).toEqual([
      "/api/items?key=k&page=1",
      "/api/items?key=k&page=2",
      "/api/items?page=3&key=k",
    ]);
    expect(other.requests[0]?.url).toBe("/more");
    expect(Object.keys(other.requests[0]?.headers ?? {}).filter((name) => /^(x-|auth)/.test(name))).toEqual([]);
  });

  test("a timeout closes the request", async () => {
    let closed = false;
    const { url } = await serve((response) => response.on("close", () => (closed = true)).write("part"));
    expect((await runOperator(http({ endpoint: url }), {}, { executionTimeout: "2s" })).state).toBe("FAILED");
    await expect.poll(() => closed, { timeout: 10_000 }).toBe(true);
  });

  test("the connection's timeout survives garbage collection", async () => {
    setFlagsFromString("--expose-gc");
    const { url } = await serve(() => runInNewContext("gc")());
    const connections = { http_default: { type: "http", host: url, extra: { timeout: 1 } } };
    const task = await runOperator(http({}), { connections });
    expect(task.error?.message).toBe(`POST ${url}/ failed: the timeout of 1 s has passed.`);
  });

  test("the sensor waits through 404 and a failed check, and fails on another error", async () => {
    const { url, requests } = await serve((response, _, n) =>
      response.writeHead([404, 200, 200][n - 1] ?? 500).end(String(n)),
    );
    const sensor = httpSensor({ endpoint: url, responseCheck: ({ text }) => text === "3" });
    expect((await runOperator(sensor)).state).toBe("SUCCESS");
    expect(requests.map(({ method }) => method)).toEqual(["GET", "GET", "GET"]);
    expect((await runOperator(sensor)).error?.message).toContain("HTTP 500");
  });

  test("follows Airflow's settings among the extras, and sends none as a header", async () => {
    const { url, requests } = await serve((response, request) =>
      (request.url === "/gone" ? response.writeHead(410) : response.writeHead(302, { location: "/loop" })).end("body"),
    );
    const get = (endpoint: string, extra: JsonObject) =>
      runOperator(http({ method: "GET", endpoint }), {
        connections: { http_default: { type: "http", host: url, extra } },
      });
    expect((await get("loop", { allow_redirects: "False" })).value).toBe("body");
    expect((await get("loop", { max_redirects: 2 })).error?.message).toContain("more than 2 times");
    expect(requests).toHaveLength(4);
    const settings = { check_response: false, cert: "/a.pem", verify: true, proxies: {}, trust_env: false };
    const unchecked = await get("gone", settings);
    expect([unchecked.value, unchecked.log]).toEqual(["body", expect.not.stringContaining("WARN")]);
    expect(Object.keys(requests[4]?.headers ?? {}).filter((name) => /cert|check|verify|prox|trust/.test(name))).toEqual(
      [],
    );
  });

  test("names a reply that is not JSON", async () => {
    const { url } = await serve((response) => response.end("<html>"));
    const task = await runOperator(http({ endpoint: url, responseFilter: (response) => response.json() }));
    expect(task.error?.message).toContain("is not JSON");
  });

  test("text is in the reply's charset, and is refused where that would garble it", async () => {
    const { url } = await serve((response, request) => {
      response.statusCode = request.url === "/broken" ? 500 : 200;
      response.setHeader("content-type", request.url === "/named" ? "text/csv; charset=ISO-8859-1" : "text/csv");
      response.end(Buffer.from("café", "latin1"));
    });
    expect((await runOperator(http({ endpoint: `${url}/named` }))).value).toBe("café");
    expect((await runOperator(http({ endpoint: url }))).error?.message).toContain("is not UTF-8 text");
    expect((await runOperator(http({ endpoint: `${url}/broken` }))).error?.message).toContain("HTTP 500: caf");
    const responseFilter = (response) => new TextDecoder("latin1").decode(response.bytes());
    expect((await runOperator(http({ endpoint: url, responseFilter, logResponse: true }))).value).toBe("café");
  });

  test("the hook leaves out empty fields, keeps every cookie, and sends no request that it cannot read", async () => {
    const { url, requests } = await serve((response) => response.setHeader("set-cookie", ["s=1", "t=2"]).end());
    const send = (request: object) =>
      runOperator(
        (async (_, context) =>
          (await (await httpHook(context)).request({ endpoint: url, ...request })).headers) as never,
      );
    const sent = await send({ method: "POST", query: { a: null, b: undefined, c: 0 }, form: { d: null, e: "" } });
    expect(sent.value["set-cookie"]).toBe("s=1, t=2");
    expect((await send({ method: "POST", data: "x" })).error?.message).toContain("data");
    expect((await send({ method: "POST", body: { a: 1 } })).error?.message).toContain("body");
    expect((await send({ json: {} })).error?.message).toContain("Set method");
    expect(requests).toMatchObject([{ url: "/?c=0", body: "e=" }]);
  });

  test("a function task gets the same client as a hook", async () => {
    const { url } = await serve((response, request) =>
      response.end(JSON.stringify([request.url, request.headers["x-api-key"]])),
    );
    const hooked = dag("hooked", {}, (d) =>
      d.task("call", {
        run: async (_, context) => (await (await httpHook(context, "http_default")).request({ endpoint: "a" })).json(),
      }),
    );
    expect((await runDag(hooked, through(url))).result).toEqual(["/api/a", "k3y-value"]);
  });
});

describe("slack", () => {
  const webhook = (url: string) => ({
    connections: { slack_default: { type: "slackwebhook", password: `${url}/T0/B0/hook-secret` } },
  });

  test("posts text and blocks in which a value cannot mention anyone, and waits out a rate limit", async () => {
    const { url, requests } = await serve((response, _, n) =>
      (n === 1 ? response.writeHead(429, { "retry-after": "1" }) : response).end("ok"),
    );
    const blocks = [
      { type: "section", text: { type: "mrkdwn", text: "*{{ params.v }}*" } },
      { type: "header", text: { type: "plain_text", text: "{{ params.v }}" } },
    ];
    const task = await runOperator(slack({ text: "<!here> {{ params.v }}", blocks }), {
      ...webhook(url),
      params: { v: "<!channel>" },
    });
    expect([task.state, requests.length, requests[1]?.url]).toEqual(["SUCCESS", 2, "/T0/B0/hook-secret"]);
    expect(JSON.parse(requests[1]?.body ?? "")).toEqual({
      text: "<!here> &lt;!channel&gt;",
      blocks: [
        { type: "section", text: { type: "mrkdwn", text: "*&lt;!channel&gt;*", verbatim: true } },
        { type: "header", text: { type: "plain_text", text: "<!channel>" } },
      ],
    });
  });

  test("delivers an alert as Airflow's users write them, with attachments and a link to the log", async () => {
    const { url, requests } = await serve((response) => response.end("ok"));
    const onFailure = slack({
      text: "{{ ti.task_id }} {{ ti.state }} after {{ ti.max_tries }} retry <{{ ti.log_url }}|log>",
      attachments: [{ color: "danger", fields: [{ title: "Error", value: "{{ exception }}", short: false }] }],
      iconEmoji: ":fire:",
    });
    const failing = dag("failing", {}, (d) => {
      d.task("load", { onFailure, retries: 1, run: () => Promise.reject(new Error("<!channel>")) });
    });
    const { id } = await runDag(failing, { ...webhook(url), sendAlerts: true });
    expect(JSON.parse(requests[0]?.body ?? "")).toEqual({
      text: `load failed after 1 retry <http://127.0.0.1:4800/runs/${id}?task=load|log>`,
      attachments: [{ color: "danger", fields: [{ title: "Error", value: "&lt;!channel&gt;", short: false }] }],
      icon_emoji: ":fire:",
    });
  });

  test("an alert's default text links to the task's log, or to the run", async () => {
    const { url, requests } = await serve((response) => response.end("ok"));
    const failing = dag("failing", { onFailure: slack({}) }, (d) => {
      d.task("load", { onFailure: slack({}), run: () => Promise.reject(new Error("no")) });
    });
    const { id } = await runDag(failing, { ...webhook(url), sendAlerts: true });
    expect(requests.map(({ body }) => JSON.parse(body).text.split("\n").at(-1)).sort()).toEqual([
      `Details: http://127.0.0.1:4800/runs/${id}`,
      `Log: http://127.0.0.1:4800/runs/${id}?task=load`,
    ]);
  });

  test("the timeout is for each try, and not for the wait after a rate limit", async () => {
    const { url, requests } = await serve((response, _, n) => {
      if (n === 1) response.writeHead(429, { "retry-after": "2" }).end();
    });
    const connections = { slack_default: { type: "slackwebhook", password: url, extra: { timeout: "1" } } };
    const task = await runOperator(slack({ text: "hello" }), { connections });
    expect([task.error?.message, requests.length]).toEqual([expect.stringContaining("timeout of 1 s"), 2]);
  });

  test("does not take an API token for a webhook", async () => {
    const { url, requests } = await serve((response) => response.end("ok"));
    const connections = { slack_default: { type: "slack", host: url, password: "xoxb-made-up" } };
    const task = await runOperator(slack({ text: "hello" }), { connections });
    expect([task.error?.message, requests]).toEqual([expect.stringContaining("holds an API token"), []]);
  });

  test("reports Slack's reason without the webhook's secret", async () => {
    const { url } = await serve((response) => response.writeHead(410).end("channel_is_archived"));
    const task = await runOperator(slack({ text: "hello" }), webhook(url));
    expect(task.error?.message).toContain("HTTP 410: channel_is_archived. Use a webhook whose channel");
    expect(JSON.stringify(task)).not.toContain("hook-secret");
  });
});
