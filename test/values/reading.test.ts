import { type Client, createClient } from "dagwire";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { LIMITS } from "#sdk/contract/index.js";
import { dagwire } from "../cli/support.js";
import { dialects } from "../support/databases.js";
import type { TestServer } from "../support/server.js";
import { startWithRun } from "./support.js";

const SECRET = "hunter2-hunter2";
const VALUES = {
  pieces: { text: 'é"😀\\\n'.repeat(60_000) },
  // Before the value store, a row held its value however long it was.
  inline: { text: "😀é".repeat(400_000) },
  largest: "x".repeat(LIMITS.xcomSize - 2),
};

describe.each(dialects)("values on %s", (dialect) => {
  let server: TestServer;
  let client: Client;
  let task: { runId: string; taskId: string };
  const cli = (...args) => dagwire([...args, "--data", server.data]);

  beforeAll(async () => {
    const started = await startWithRun(dialect);
    server = started.server;
    task = { runId: started.runId, taskId: "make" };
    await server.restart(() =>
      started.write(async ({ batch, pieces, run }) => {
        const sealed = await pieces.write(JSON.stringify({ url: `db://${SECRET}@host` }), [SECRET]);
        const stored = {
          pieces: await pieces.write(JSON.stringify(VALUES.pieces)),
          inline: JSON.stringify(VALUES.inline),
          largest: await pieces.write(JSON.stringify(VALUES.largest)),
          sealed,
          // Its reference is too long for a list to read with the row.
          sealedLate: await pieces.write(JSON.stringify(["x".repeat(13_000_000), SECRET]), [SECRET]),
        };
        for (const [key, value] of Object.entries(stored)) {
          batch.put("xCom", { ...task, mapIndex: -1, key: JSON.stringify(key), value, size: 1, createdAt: 0 });
        }
        batch.put("run", { ...run, params: sealed, result: sealed, assetEvents: sealed });
        batch.put("assetEvent", { id: "1", asset: '"orders"', extra: sealed, createdAt: 0 });
      }),
    );
    client = createClient({ url: server.url, token: server.token });
  });
  afterAll(async () => {
    await client.close();
    await server.stop();
  });

  it.each(["pieces", "inline"])("gives a value that is stored as %s, over HTTP and the socket", async (key) => {
    const { data } = await server.gql(
      `{ xcoms(filter: { key: "${key}" }) { nodes { value again: value masked preview } } }`,
    );
    const preview = [...JSON.stringify(VALUES[key])].slice(0, 200).join("");
    expect(data.xcoms.nodes).toEqual([{ value: VALUES[key], again: VALUES[key], masked: false, preview }]);
    expect(await client.xcoms.get(task, { key })).toMatchObject({ value: VALUES[key], masked: false });
  });

  it("gives the largest value, and answers the calls that share its socket", async () => {
    const [{ value }, ...others] = await Promise.all([
      client.xcoms.get(task, { key: "largest" }),
      client.xcoms.get(task, { key: "pieces" }),
      client.xcoms.get(task),
    ]);
    expect(value === VALUES.largest).toBe(true);
    expect(others.map((xcom) => xcom.value)).toEqual([VALUES.pieces, 1]);
  });

  it("refuses more values than one message should hold", async () => {
    const query = `{ xcoms(filter: { key: "largest" }) { nodes { a: value b: value c: value d: value e: value } } }`;
    await expect(client.request(query)).rejects.toMatchObject({
      code: "LIMIT_EXCEEDED",
      message: expect.stringContaining("256 MiB"),
    });
  });

  it("masks a sealed value wherever it is given, and says so", async () => {
    const shown = { url: "db://***@host" };
    expect(await client.runs.get(task.runId)).toMatchObject({
      ...{ params: shown, result: shown, assetEvents: shown },
      ...{ paramsMasked: true, resultMasked: true, assetEventsMasked: true },
    });
    expect(await client.runs.wait(task.runId)).toMatchObject({ result: shown, resultMasked: true });
    expect(await client.assets.events().toArray()).toMatchObject([{ extra: shown, masked: true }]);
    expect(await client.xcoms.get(task, { key: "sealed" })).toMatchObject({ value: shown, masked: true });
    const late = await client.xcoms.get(task, { key: "sealedLate" });
    expect([late.masked, late.value[1]]).toEqual([true, "***"]);
    const listed = await client.xcoms.list({ runId: task.runId, key: "sealed" }).toArray();
    expect(listed).toMatchObject([{ preview: JSON.stringify(shown), masked: true }]);
  });

  it("does not let a script take a masked value for data", async () => {
    const command = ["tasks", "xcom", task.runId, "make", "--key", "sealed"];
    expect(await cli(...command)).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("--masked") });
    expect(JSON.parse((await cli(...command, "--masked")).stdout)).toEqual({ url: "db://***@host" });
    expect((await cli("runs", "show", task.runId)).stdout).toMatch(/Result: +\S+\*\*\*\S+ \(masked/);
  });
});
