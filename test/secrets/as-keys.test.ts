import { readFileSync } from "node:fs";
import { join } from "node:path";
import { dag } from "dagwire";
import { expect, test } from "vitest";
import { z } from "zod";
import { serve } from "../server/support.js";

const SECRET = "open-sesame-marker";
const Counts = z.record(z.string(), z.number());
const fetch = (d, shape = (secret) => secret) =>
  d.task("fetch", { run: async (_, { variable }) => shape(await variable("api_key")) });
const using = (use) => (d) =>
  void d.task("use", { run: async (_, context) => use(await context.variable("api_key"), context) });
const child = dag("child", { params: z.object({ counts: Counts }) }, (d) => void d.task("t"));

test.each([
  ["an XCom's key", {}, using((secret, { xcom }) => xcom.push(secret, 1)), "The key holds a secret"],
  ["a variable's key", {}, using((secret, { setVariable }) => setVariable(secret, "1")), "The key holds a secret"],
  [
    "a key of a result that does not fit",
    { result: Counts },
    (d) => fetch(d, (secret) => ({ [secret]: "x" })),
    "schema: ***",
  ],
  [
    "a key of params that do not fit",
    {},
    (d) => void d.subDag("call", { dag: child, inputs: { counts: fetch(d, (secret) => ({ [secret]: "x" })) } }),
    "counts.***",
  ],
  [
    "an error's cookie",
    {},
    using(() => Promise.reject(Object.assign(new Error("Refused."), { headers: { Cookie: SECRET.toUpperCase() } }))),
    '"Cookie":"***"',
  ],
])("a secret in %s is neither shown nor stored", async (_, options, fill, shown) => {
  const { server, client } = await serve({ dags: [dag("leaks", options, fill)] });
  await client.variables.set("api_key", SECRET);
  const { id, state } = await client.runs.wait(await client.runs.trigger("leaks"));
  const { data } = await server.gql(
    `{ run(id: "${id}") { error taskInstances { nodes { error { message fields } } } } }`,
  );
  expect([state, JSON.stringify(data)]).toEqual(["FAILED", expect.stringContaining(shown)]);
  await server.restart(async () => {
    expect(readFileSync(join(server.data, "dagwire.db"), "latin1").toLowerCase().includes(SECRET)).toBe(false);
  });
});
