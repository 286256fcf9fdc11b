import { describe, expect, it, onTestFinished } from "vitest";
import { cleanEnv } from "../cli/support.js";
import { Member } from "../support/cluster.js";
import { dialects } from "../support/databases.js";
import { startWithRun } from "../values/support.js";

const RUNS = 1_500;
/** Results that were stored in their rows, as before the value store. */
const INLINE_RUNS = 20;
const RESULT = JSON.stringify("x".repeat(4_000_000));
const HEAP_MB = 256;

async function fill({ store, batch, pieces, run, task }) {
  const result = await pieces.write(RESULT);
  const error = JSON.stringify({ message: "e".repeat(15_000) });
  for (let index = 0; index < RUNS; index++) {
    batch.insert("run", { ...run, id: `copy${index}`, result: index < INLINE_RUNS ? RESULT : result });
    for (const mapIndex of [0, 1, 2]) batch.insert("taskInstance", { ...task, runId: `copy${index}`, mapIndex, error });
  }
  const chunk = { runId: run.id, taskId: "make", mapIndex: -1, attempt: 1, part: 9, createdAt: 0 };
  await store.appendLogs([{ ...chunk, seq: 0, text: JSON.stringify("l".repeat(1_000_000)) }]);
}

async function read(url, token, runId) {
  const post = (query) =>
    fetch(`${url}/graphql`, {
      method: "POST",
      headers: { "content-type": "application/json", authorization: `Bearer ${token}` },
      body: JSON.stringify({ query }),
    });
  const refusalOf = async (query) => (await (await post(query)).json()).errors?.[0].extensions.code;

  let bytes = 0;
  const halves = ["CREATED_ASC", "CREATED_DESC"].map(async (order) => {
    const { body } = await post(`{ runs(first: ${RUNS / 2}, order: ${order}) { nodes { id result } } }`);
    for await (const part of body) bytes += part.length;
  });
  await Promise.all(halves);
  // The one real run is among them, with a small result.
  expect(Math.floor(bytes / RESULT.length)).toBe(RUNS - 1);

  const tasks = (first) => `t${first}: taskInstances(first: ${first}) { nodes { taskId } }`;
  expect(await refusalOf(`{ runs(first: 1000) { nodes { ${tasks(8)} ${tasks(9)} } } }`)).toBe("LIMIT_EXCEEDED");
  const logs = Array.from({ length: 90 }, (_, index) => `l${index}: log(after: "l1-${index}") { text }`).join(" ");
  const everyLog = `{ taskInstance(task: { runId: "${runId}", taskId: "make" }) { attempts { ${logs} } } }`;
  for (const code of await Promise.all(Array.from({ length: 4 }, () => refusalOf(everyLog)))) {
    expect(["LIMIT_EXCEEDED", "RATE_LIMITED"]).toContain(code);
  }
  expect(await refusalOf(`{ runs(first: 1000) { nodes { ${tasks(1)} } } }`)).toBeUndefined();
}

describe.each(dialects)("with a small heap, on %s", (dialect) => {
  it("streams gigabytes of results, refuses what it would have to hold, and lives", { timeout: 240_000 }, async () => {
    const { server, runId, write } = await startWithRun(dialect);
    onTestFinished(() => server.stop());
    await server.restart(async () => {
      await write(fill);
      const { databaseUrl } = server.settings;
      const env = { ...cleanEnv, DAGWIRE_DATABASE_URL: databaseUrl, NODE_OPTIONS: `--max-old-space-size=${HEAP_MB}` };
      const args = ["server", "--port", "0", "--data", server.data];
      const member = await new Member("server", () => ({ args, env, cwd: server.data })).start();
      try {
        await read(member.url, server.token, runId);
      } finally {
        await member.end("SIGTERM");
        expect(member.crashes, member.output).toBe(0);
      }
    });
  });
});
