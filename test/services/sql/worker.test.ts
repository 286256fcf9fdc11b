// Hooks and operators in a real worker's task processes.
import { createClient } from "dagwire";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type Postgres, runSql, startPostgres } from "../../support/postgres.js";
import { startTestServer } from "../../support/server.js";
import { dagsFolder } from "../support/dags.js";
import { installed, Programs } from "../support/programs.js";

const programs = new Programs();
let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
  programs.onStop(postgres.stop);
});
afterAll(() => programs.stop());

async function host(body: string, options: object = {}) {
  const server = await startTestServer({ dags: dagsFolder(programs, "job", body, options), concurrency: 1 });
  onTestFinished(() => server.stop());
  const client = createClient({ url: server.url, token: server.token });
  onTestFinished(() => client.close());
  await client.connections.set("shop", { uri: postgres.url });
  await client.connections.set("local", { type: "sqlite", host: ":memory:" });
  const jdbc = { host: "jdbc:h2:mem:", extra: { driver_path: installed("/usr/share/java/h2.jar") } };
  await client.connections.set("legacy", { type: "jdbc", ...jdbc });
  return async () => client.runs.wait(await client.runs.trigger("job"));
}

test("a warm process keeps its session and its JVM from one run to the next", async () => {
  const run = await host(`async (_, context) => [
    await (await sqlHook(context, "shop")).query("SELECT pg_backend_pid() AS session"),
    await (await sqlHook(context, "local")).query("SELECT 1 AS n"),
    await (await sqlHook(context, "legacy")).query("CREATE ALIAS put FOR 'java.lang.System.setProperty'; SELECT put('seen', 'yes') AS seen"),
  ]`);
  const first = await run();
  expect(first).toMatchObject({
    state: "SUCCESS",
    result: { value: [[{ session: expect.any(Number) }], [{ n: 1 }], [{ SEEN: null }]] },
  });
  expect((await run()).result).toEqual({ value: [first.result.value[0], [{ n: 1 }], [{ SEEN: "yes" }]] });
});

test("a timeout stops the statement on the server", async () => {
  const run = await host('sql("SELECT pg_sleep(600)", { connection: "shop" })', { executionTimeout: "8s" });
  const sleeping = async () =>
    (await runSql(postgres.url, "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'")).rowCount;
  const ended = run();
  await expect.poll(sleeping).toBe(1);
  expect((await ended).state).toBe("FAILED");
  expect(await sleeping()).toBe(0);
});
