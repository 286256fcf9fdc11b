import { once } from "node:events";
import { request } from "node:http";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { REQUEST_LIMITS } from "#src/api/transport/limits.js";
import {
  createToken,
  dialGraphql,
  graphqlSocket,
  metric,
  PATIENT,
  quick,
  rawSocket,
  serve,
} from "../server/support.js";
import { startTestServer, type TestServer } from "../support/server.js";

const times = (count: number, text: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => text(index)).join(" ");
const aliases = (count: number) => `{ ${times(count, (index) => `a${index}: __typename`)} }`;
const nested = (levels: number) =>
  `{ run(id: "none") { ${"parent { ".repeat(levels - 2)} id ${"}".repeat(levels - 2)} } }`;
const LISTS = "query ($n: Int! = 1000) { dags(first: $n) { nodes { runs(first: $n) { nodes { id state type } } } } }";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ dags: [quick] });
});
afterAll(() => server.stop());

describe.each(["HTTP", "WebSocket"])("over %s", (transport) => {
  async function ask(query: string, variables?: Record<string, unknown>) {
    return (transport === "HTTP" ? server : await graphqlSocket(server.url, server.token)).gql(query, variables);
  }

  test.each([
    ["depth", nested(REQUEST_LIMITS.queryDepth + 1), "deeper"],
    ["aliases", aliases(REQUEST_LIMITS.queryAliases + 1), "aliases"],
    ["fields", `{ ${"__typename ".repeat(REQUEST_LIMITS.querySelections + 1)} }`, "fields"],
    [
      "fragments that multiply",
      `{ ...F0 } ${times(40, (n) => `fragment F${n} on Query { ...F${n + 1} ...F${n + 1} }`)} fragment F40 on Query { __typename }`,
      "fields",
    ],
    ["tokens", `{ dags(filter: { ids: [${'"a" '.repeat(REQUEST_LIMITS.queryTokens)}] }) { totalCount } }`, "tokens"],
    ["repeats", `{ ${'dag(id: "a") { id } '.repeat(REQUEST_LIMITS.queryRepeats + 1)} }`, "repeats `dag`"],
    ["merging", `{ ${"pools { name } ".repeat(999)} }`, "repeats too many"],
    ["nested values", `{ dags(filter: ${"[".repeat(40_000)}) { totalCount } }`, "nests"],
    ["cost, by a variable's default", LISTS, "could return"],
  ])("refuses a query past the limit on %s", async (_, query, words) => {
    const { data, errors } = await ask(query);
    expect(data).toBeUndefined();
    expect(errors).toMatchObject([{ message: expect.stringContaining(words), extensions: { code: "LIMIT_EXCEEDED" } }]);
  });

  test("serves queries at the limits, and weighs each by its own variables", async () => {
    expect((await ask(nested(REQUEST_LIMITS.queryDepth))).errors).toBeUndefined();
    expect((await ask(aliases(REQUEST_LIMITS.queryAliases))).errors).toBeUndefined();
    expect((await ask(LISTS, { n: 200 })).errors).toBeUndefined();
    expect((await ask(LISTS, { n: 1_000 })).errors[0].extensions.code).toBe("LIMIT_EXCEEDED");
  });

  test("a refused mutation changes nothing", async () => {
    const pools = times(
      REQUEST_LIMITS.queryAliases + 1,
      (n) => `p${n}: poolSet(name: "refused", input: { slots: 1 }) { __typename }`,
    );
    expect((await ask(`mutation Many { ${pools} }`)).errors[0].extensions.code).toBe("LIMIT_EXCEEDED");
    expect((await ask("{ pools { name } }")).data.pools).not.toContainEqual({ name: "refused" });
  });

  test("takes 1,000 triggers written out in one call", async () => {
    const runs = times(
      1_000,
      (n) => `{ dagId: "quick", input: { runAfter: "2999-01-01", idempotencyKey: "${transport}${n}" } }`,
    );
    const { data } = await ask(`mutation { runsTrigger(runs: [${runs}]) { results { run { id state } } } }`);
    expect(data.runsTrigger.results).toHaveLength(1_000);
  });

  test.each([
    ["{ dags {", undefined, "Syntax Error"],
    ["{ nothing }", undefined, "nothing"],
    ["{ ...A } fragment A on Query { ...A }", undefined, "within itself"],
    [LISTS, { n: "many" }, "$n"],
  ])("explains the faulty request %s", async (query, variables, words) => {
    const { errors } = await ask(query, variables);
    expect(errors[0]).toMatchObject({ message: expect.stringContaining(words), extensions: { code: "INVALID_INPUT" } });
  });
});

test("an oversized body is refused by its length, before it is sent", async () => {
  const headers = {
    authorization: `Bearer ${server.token}`,
    "content-type": "application/json",
    "content-length": REQUEST_LIMITS.bodyBytes + 1,
  };
  const sending = request(`${server.url}/graphql`, { method: "POST", headers });
  sending.flushHeaders();
  const [response] = await once(sending, "response");
  const [body] = await once(response, "data");
  sending.destroy();
  expect([response.statusCode, JSON.parse(body).errors[0].extensions.code]).toEqual([413, "LIMIT_EXCEEDED"]);
});

test("an oversized message closes its socket, and a stranger's limit is far lower", async () => {
  const known = await graphqlSocket(server.url, server.token);
  known.socket.send(Buffer.alloc(REQUEST_LIMITS.bodyBytes + 1));
  expect(await known.closed).toBe(1009);

  const stranger = await rawSocket(`${server.url}/graphql`, ["graphql-transport-ws"]);
  stranger.send({ type: "connection_init", payload: { filler: "x".repeat(1_000_000) } });
  expect(await stranger.closed).toBe(1006);
});

test("a socket holds 20,000 subscriptions, and one more once another has ended", async () => {
  const { data } = await server.gql(
    'mutation { runTrigger(dagId: "quick", input: { runAfter: "2999-01-01" }) { run { id } } }',
  );
  const wait = `subscription { runEnded(id: "${data.runTrigger.run.id}") { state } }`;
  const socket = await graphqlSocket(server.url, server.token);
  for (let count = 0; count < REQUEST_LIMITS.subscriptionsPerSocket; count++) socket.start(wait);
  expect((await socket.gql("subscription { changes }")).errors[0].extensions.code).toBe("LIMIT_EXCEEDED");
  expect((await socket.gql("{ __typename }")).data).toEqual({ __typename: "Query" });

  socket.send({ id: "1", type: "complete" });
  await expect.poll(() => metric(server, "dagwire_subscriptions"), PATIENT).toBe(19_999);
  expect((await socket.gql("subscription { changes }")).data).toEqual({ changes: [] });
});

test("failed sign-ins are limited on both transports, and never lock out a valid token", async () => {
  const { server } = await serve();
  for (let count = 0; count < REQUEST_LIMITS.failedSignInsPerMinute; count++) {
    expect((await server.gql("{ __typename }", {}, `wrong${count}`)).status).toBe(401);
  }
  expect(await server.gql("{ __typename }", {}, "wrong")).toMatchObject({
    status: 429,
    errors: [{ extensions: { code: "RATE_LIMITED" } }],
  });
  expect(await (await dialGraphql(server.url, "wrong")).closed).toBe(4429);

  const { secret } = await createToken(server, { role: "VIEWER" });
  expect((await server.gql("{ __typename }", {}, secret)).status).toBe(200);
});
