import { ApolloClient, ApolloLink, gql, HttpLink, InMemoryCache } from "@apollo/client";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { buildClientSchema, getIntrospectionQuery } from "graphql";
import { auditServer } from "graphql-http";
import { createClient } from "graphql-ws";
import { firstValueFrom } from "rxjs";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { collect, dialGraphql, quick, rawSocket, serve } from "../server/support.js";
import { dialects } from "../support/databases.js";
import { startTestServer, type TestServer } from "../support/server.js";

const TRIGGER = 'mutation { runTrigger(dagId: "quick") { run { id } } }';

describe.each(dialects)("on %s", (dialect) => {
  let server: TestServer;
  let authorization: string;
  beforeAll(async () => {
    server = await startTestServer({ dialect, dags: [quick] });
    authorization = `Bearer ${server.token}`;
  });
  afterAll(() => server.stop());

  function stockSocket() {
    const url = `${server.url.replace("http", "ws")}/graphql`;
    const client = createClient({ url, webSocketImpl: WebSocket, connectionParams: { authorization } });
    onTestFinished(() => client.dispose());
    return client;
  }

  test("passes the required checks of the GraphQL over HTTP audit", async () => {
    const results = await auditServer({
      url: `${server.url}/graphql`,
      fetchFn: (url: string, init?: RequestInit) =>
        fetch(url, { ...init, headers: { ...init?.headers, authorization } }),
    });
    const required = results.filter(({ name }) => name.startsWith("MUST"));
    expect(required.length).toBeGreaterThan(10);
    expect(required.filter(({ status }) => status !== "ok").map(({ name }) => name)).toEqual([]);
  });

  test("Apollo Client queries, mutates and subscribes", async () => {
    const apollo = new ApolloClient({
      cache: new InMemoryCache(),
      link: ApolloLink.split(
        ({ operationType }) => operationType === "subscription",
        new GraphQLWsLink(stockSocket()),
        new HttpLink({ uri: `${server.url}/graphql`, headers: { authorization } }),
      ),
    });
    const listed = await apollo.query({ query: gql("{ dags { nodes { id } } }") });
    expect(listed.data).toMatchObject({ dags: { nodes: [{ id: "quick" }] } });

    const { data } = await apollo.mutate<{ runTrigger: { run: { id: string } } }>({ mutation: gql(TRIGGER) });
    const query = gql("subscription ($id: ID!) { runEnded(id: $id) { id state result } }");
    const ended = await firstValueFrom(apollo.subscribe({ query, variables: { id: data?.runTrigger.run.id } }));
    expect(ended.data).toMatchObject({ runEnded: { state: "SUCCESS", result: { value: 7 } } });
  });

  test("the graphql-ws client triggers a run and streams it to its end", async () => {
    const client = stockSocket();
    const [triggered] = await collect(client.iterate<{ runTrigger: { run: { id: string } } }>({ query: TRIGGER }));
    const batches = await collect(
      client.iterate<{ events: { events: { state: string }[] } }>({
        query: "subscription ($id: ID) { events(filter: { runId: $id, types: [RUN_STATE] }) { events { state } } }",
        variables: { id: triggered?.data?.runTrigger.run.id },
      }),
    );
    const states = batches.flatMap(({ data }) => data?.events.events.map(({ state }) => state));
    expect(states).toEqual(["QUEUED", "RUNNING", "SUCCESS"]);
  });

  test("answers the standard introspection query", async () => {
    const { data } = await server.gql(getIntrospectionQuery());
    expect(buildClientSchema(data).getSubscriptionType()?.getFields()).toHaveProperty("events");
  });
});

test("only the health checks and the pages are open to strangers", async () => {
  const { server } = await serve();
  expect((await fetch(`${server.url}/healthz`)).status).toBe(200);
  expect((await fetch(`${server.url}/readyz`)).status).toBe(200);
  for (const path of ["/graphql?query={__typename}", "/metrics"]) {
    const response = await fetch(server.url + path);
    expect(response.status).toBe(401);
    expect(await response.json()).toMatchObject({ errors: [{ extensions: { code: "UNAUTHENTICATED" } }] });
  }
  expect(await (await dialGraphql(server.url, "wrong")).closed).toBe(4403);
});

test("a socket may carry its token in a header", async () => {
  const { server } = await serve();
  const raw = await rawSocket(`${server.url}/graphql`, ["graphql-transport-ws"], {
    authorization: `Bearer ${server.token}`,
  });
  raw.send({ type: "connection_init" });
  expect(await raw.take(() => true)).toEqual({ type: "connection_ack" });
});

test("a subscription over HTTP and a broken body are told what is wrong", async () => {
  const { server } = await serve();
  const { status, errors } = await server.gql("subscription { changes }");
  expect([status, errors?.[0]?.message]).toEqual([400, expect.stringContaining("WebSocket")]);

  const response = await fetch(`${server.url}/graphql`, {
    method: "POST",
    headers: { authorization: `Bearer ${server.token}`, "content-type": "application/json" },
    body: "{",
  });
  expect(response.status).toBe(400);
  expect(await response.json()).toMatchObject({ errors: [{ extensions: { code: "INVALID_INPUT" } }] });
});

describe("other origins", () => {
  const origin = "https://app.example.com";
  async function allowedOrigin(url: string, from: string) {
    const headers = { origin: from, "access-control-request-method": "POST" };
    return (await fetch(`${url}/graphql`, { method: "OPTIONS", headers })).headers.get("access-control-allow-origin");
  }

  test("are refused by default, on both transports", async () => {
    const { server } = await serve();
    expect(await allowedOrigin(server.url, origin)).toBeNull();
    await expect(dialGraphql(server.url, server.token, { origin })).rejects.toThrow("403");
    const own = await dialGraphql(server.url, server.token, { origin: server.url });
    expect(await own.take(() => true)).toEqual({ type: "connection_ack" });
  });

  test("are let in when listed", async () => {
    const { server } = await serve({ cors: [`${origin}/`] });
    expect(await allowedOrigin(server.url, origin)).toBe(origin);
    expect(await allowedOrigin(server.url, "https://other.example.com")).toBeNull();
    const listed = await dialGraphql(server.url, server.token, { origin });
    expect(await listed.take(() => true)).toEqual({ type: "connection_ack" });
  });
});
