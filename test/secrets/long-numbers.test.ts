import { dag } from "dagwire";
import { expect, test } from "vitest";
import { dagwire } from "../cli/support.js";
import { graphqlSocket, serve } from "../server/support.js";

const ID = "1234567890123456789";
const REFUSAL = "has a number of 19 digits";
const producer = dag("producer", {}, (d) => void d.task("load", { outlets: ["orders"] }));

test.each([
  ["an asset event", (json) => `assetEventPost(asset: "orders", extra: ${json})`],
  ["a connection's extra", (json) => `connectionSet(id: "shop", input: { type: "http", extra: ${json} })`],
  ["a run's params", (json) => `runTrigger(dagId: "producer", input: { params: ${json} })`],
])("a long id in %s is refused, however it is sent", async (_, call) => {
  const { server, client } = await serve({ dags: [producer] });
  const query = `mutation ($value: JSON) { ${call("$value")} { userErrors { message } } }`;
  const payload = (id) => `{"query": ${JSON.stringify(query)}, "variables": {"value": {"id": ${id}}}}`;
  const post = (id) =>
    fetch(`${server.url}/graphql`, {
      method: "POST",
      headers: { authorization: `Bearer ${server.token}`, "content-type": "application/json" },
      body: payload(id),
    });
  const before = await client.audit.list().toArray();

  const response = await post(ID);
  expect([response.status, await response.text()]).toEqual([400, expect.stringContaining(REFUSAL)]);
  const socket = await graphqlSocket(server.url, server.token);
  socket.socket.send(`{"id": "long", "type": "subscribe", "payload": ${payload(ID)}}`);
  expect(JSON.stringify(await socket.take(({ id }) => id === "long"))).toContain(REFUSAL);
  expect(
    JSON.stringify(await server.gql(`mutation { ${call(`{ id: ${ID} }`)} { userErrors { message } } }`)),
  ).toContain(REFUSAL);
  expect(await client.audit.list().toArray()).toEqual(before);

  for (const kept of [`"${ID}"`, "1234567890123456800", "1.5e300"]) {
    expect(Object.values((await (await post(kept)).json()).data)).toEqual([{ userErrors: [] }]);
  }
});

test.each([`{"id": ${ID}}`, `{"id": ${ID}00000001}`])("the command line refuses %s", async (json) => {
  const { server } = await serve();
  expect(
    await dagwire(["connections", "set", "shop", "--type", "http", "--extra", json, "--data", server.data]),
  ).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/--extra has a number of \d+ digits.*put it in quotes/),
  });
});
