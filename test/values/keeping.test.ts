import { readFileSync } from "node:fs";
import { join } from "node:path";
import { dag } from "dagwire";
import { startServer } from "dagwire/server";
import { describe, expect, it, onTestFinished } from "vitest";
import { dagwire, folderWith } from "../cli/support.js";
import { connect, serve } from "../server/support.js";
import { emptyDatabase, open } from "../store/support.js";
import { until } from "../support/cluster.js";
import { dialects } from "../support/databases.js";

const SECRET = "hunter2-hunter2";
const LARGE = "é😀".repeat(200_000);

const both = dag("both", {}, (d) => {
  d.task("large", { run: () => LARGE });
  d.task("sealed", { run: async (_, { variable }) => `key=${await variable("key")}` });
});

async function runOn(dialect) {
  const { server, client } = await serve({ dialect, dags: [both] });
  await client.variables.set("key", SECRET, { secret: true });
  const run = await client.runs.wait(await client.runs.trigger("both"));
  return { server, client, runId: run.id };
}

async function expectValues(options, runId) {
  const server = await startServer({ port: 0, databaseUrl: "", logLevel: "error", ...options });
  onTestFinished(() => server.stop());
  const { xcoms } = connect(server.url, server.token);
  expect(await xcoms.get({ runId, taskId: "large" })).toMatchObject({ value: LARGE, masked: false });
  expect(await xcoms.get({ runId, taskId: "sealed" })).toMatchObject({ value: "key=***", masked: true });
  await server.stop();
}

it("a backup holds large and sealed values", async () => {
  const { server, runId } = await runOn("sqlite");
  const data = folderWith({ "encryption.key": readFileSync(join(server.data, "encryption.key")) });
  const file = join(data, "backup.db");
  expect(await dagwire(["db", "backup", file, "--data", server.data])).toMatchObject({ code: 0 });
  expect(await dagwire(["db", "restore", file, "--data", data])).toMatchObject({ code: 0 });
  await expectValues({ data }, runId);
});

it.runIf(dialects.includes("postgresql"))("a move to PostgreSQL takes them along", async () => {
  const { server, runId } = await runOn("sqlite");
  const { databaseUrl } = await emptyDatabase("postgresql");
  await server.restart(async () => {
    const moved = await dagwire(["db", "move", "--data", server.data], { env: { DAGWIRE_DATABASE_URL: databaseUrl } });
    expect(moved).toMatchObject({ code: 0 });
    await expectValues({ data: server.data, databaseUrl }, runId);
    server.settings.databaseUrl = databaseUrl;
  });
});

describe.each(dialects)("on %s", (dialect) => {
  it("pruning lets go of the pieces of the runs and asset events that it deletes, and of no others", async () => {
    const { server, client, runId } = await runOn(dialect);
    const event = await client.assets.post("orders", { extra: LARGE.slice(0, 9_000) });
    const before = new Date(Date.parse(event.createdAt) + 1);
    await until("a later instant", () => Date.now() > before.getTime());
    const kept = await client.runs.wait(await client.runs.trigger("both"));
    const owners = async () => {
      let uses = [];
      await server.restart(async () => {
        const store = await open({ ...server.settings, file: join(server.data, "dagwire.db") });
        uses = await store.reads.pieceUse.groupBy({ by: ["owner"], orderBy: { owner: "asc" } });
        await store.close();
      });
      return uses.map(({ owner }) => owner);
    };
    expect(await owners()).toEqual([runId, event.id, kept.id]);
    expect(await client.runs.prune({ before })).toMatchObject({ runs: 1 });
    expect(await owners()).toEqual([kept.id]);
    expect((await client.xcoms.get({ runId: kept.id, taskId: "large" })).value).toBe(LARGE);
  });
});
