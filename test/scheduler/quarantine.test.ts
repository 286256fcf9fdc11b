import { join } from "node:path";
import { createClient, dag, startWorker } from "dagwire";
import Database from "libsql";
import { describe, expect, onTestFinished, test } from "vitest";
import { until } from "../support/cluster.js";
import { dialects } from "../support/databases.js";
import { runSql } from "../support/postgres.js";
import { startTestServer } from "../support/server.js";

const healthy = dag("healthy", {}, (d) => d.task("t", { run: () => "fine" }));
const timed = dag("timed", { maxActiveRuns: 1 }, (d) => {
  const review = d.approval("review");
  return d.task("poison", { after: d.wait("pause", { after: review, for: "50ms" }), run: () => "done" });
});
const ticking = dag("ticking", { schedule: { every: "1s" }, paused: true }, (d) => d.task("tick"));

async function open(dialect, dags = [healthy, timed]) {
  const server = await startTestServer({ dialect, dags, logLevel: "silent" });
  const client = createClient({ url: server.url, token: server.token });
  onTestFinished(() => client.close().then(server.stop));
  const { databaseUrl } = server.settings;
  const sql = async (text: string) => {
    if (databaseUrl)
      await runSql(databaseUrl, `SET search_path = ${new URL(databaseUrl).searchParams.get("schema")}; ${text}`);
    else new Database(join(server.data, "dagwire.db"), { timeout: 5_000 }).exec(text);
  };
  /** Has the database refuse such rows, every time, until the function that it gives is called. */
  const refuse = async (table: string, condition: string) => {
    if (databaseUrl) {
      await sql(
        `ALTER TABLE "${table}" ADD CONSTRAINT poisoned CHECK (NOT (${condition.replaceAll("NEW.", "")})) NOT VALID`,
      );
      return () => sql(`ALTER TABLE "${table}" DROP CONSTRAINT poisoned`);
    }
    await sql(
      `CREATE TRIGGER poisoned BEFORE INSERT ON "${table}" WHEN ${condition} BEGIN SELECT RAISE(ABORT, 'poisoned'); END`,
    );
    return () => sql("DROP TRIGGER poisoned");
  };
  const reasonOf = (run) =>
    until(
      "a quarantine",
      async () => (await client.runs.get(run)).waitingFor.find(({ kind }) => kind === "QUARANTINED")?.message,
    );
  const waiting = async () => {
    const run = await client.runs.trigger("timed");
    await until(
      "the approval",
      async () => (await client.tasks.get({ runId: run.id, taskId: "review" }))?.state === "DEFERRED",
    );
    return run;
  };
  const answer = (run) => client.approvals.answer({ runId: run.id, taskId: "review" }, true);
  const resultOf = async (run) => (await client.runs.wait(await run)).result;
  return { server, client, sql, refuse, reasonOf, waiting, answer, resultOf };
}

describe.each(dialects)("on %s", (dialect) => {
  test("a run whose timer cannot be stored is set aside, through restarts, until it is cleared", async () => {
    const { server, client, refuse, reasonOf, waiting, answer, resultOf } = await open(dialect);
    const bad = await waiting();
    const mend = await refuse(
      "TaskInstance",
      `NEW."runId" = '${bad.id}' AND NEW."taskId" = 'poison' AND NEW."state" <> 'NONE'`,
    );
    await answer(bad);
    expect(await reasonOf(bad)).toMatch(/Clear it to try again.*poisoned/);

    // It holds no slot, so its own DAG goes on too.
    const next = await waiting();
    await answer(next);
    expect([await resultOf(next), await resultOf(client.runs.trigger("healthy"))]).toEqual(["done", "fine"]);
    await server.restart();
    expect(await reasonOf(bad)).toMatch(/poisoned/);
    const metrics = await fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${server.token}` } });
    expect(await metrics.text()).toMatch(/^dagwire_quarantined\S*run\S* 1$/m);

    await mend();
    await client.runs.clear(bad, { onlyFailed: true });
    expect(await resultOf(bad)).toBe("done");
    expect((await client.tasks.get({ runId: bad.id, taskId: "review" })).attempts).toHaveLength(1);
  });

  test("runs that cannot even be loaded stop nothing else, and can be cancelled or deleted", async () => {
    const { server, client, sql, reasonOf, waiting, resultOf } = await open(dialect);
    const spoil = async () => {
      const run = await waiting();
      await server.restart(() =>
        sql(`UPDATE "TaskInstance" SET "deferral" = '{' WHERE "runId" = '${run.id}' AND "taskId" = 'review'`),
      );
      expect(await reasonOf(run)).toMatch(/JSON/);
      return run;
    };
    const [cancelled, deleted] = [await spoil(), await spoil()];
    expect(await resultOf(client.runs.trigger("healthy"))).toBe("fine");
    await client.runs.cancel(cancelled);
    expect((await client.runs.wait(cancelled)).state).toBe("CANCELLED");
    await client.runs.delete([deleted.id]);
    expect(await client.runs.get(deleted)).toBeNull();
  });

  test.each(["another run", "its own next attempt"])(
    "an attempt that is given up keeps %s waiting until it has stopped",
    async (who) => {
      const seen = [];
      let stop = () => {};
      const slow = (_, { signal }) => {
        if (seen.push("start") > 1) return;
        signal.addEventListener("abort", () => seen.push("abort"));
        return new Promise((resolve) => (stop = () => resolve(seen.push("stop"))));
      };
      const pooled = dag("pooled", {}, (d) => d.task("slow", { pool: "narrow", run: slow }));
      const { server, client, sql, reasonOf, resultOf } = await open(dialect, [healthy]);
      const worker = await startWorker({ url: server.url, token: server.token, dags: [pooled], logLevel: "silent" });
      onTestFinished(() => worker.stop());
      await client.pools.set("narrow", { slots: who === "another run" ? 1 : 2 });
      const bad = await client.runs.trigger("pooled");
      await until("the start", () => seen.length > 0);
      await server.restart(() => sql(`UPDATE "TaskInstance" SET "deferral" = '{'`));
      await reasonOf(bad);
      await until("the abort", () => seen.length > 1);
      await sql(`UPDATE "TaskInstance" SET "deferral" = NULL`);

      if (who === "another run") await client.runs.trigger("pooled");
      else await client.runs.clear(bad);
      for (let runs = 0; runs < 3; runs++) await resultOf(client.runs.trigger("healthy"));
      stop();
      await until("the next start", () => seen.length > 3);
      expect(seen).toEqual(["start", "abort", "stop", "start"]);
    },
  );

  test("a schedule whose runs cannot be stored is set aside, can be paused, and goes on when unpaused", async () => {
    const { client, refuse, resultOf } = await open(dialect, [healthy, ticking]);
    const mend = await refuse("Run", `NEW."type" = 'SCHEDULED'`);
    await client.dags.unpause("ticking");
    expect(await until("a quarantine", async () => (await client.dags.get("ticking")).quarantine)).toMatch(/poisoned/);
    expect(await resultOf(client.runs.trigger("healthy"))).toBe("fine");
    expect((await client.dags.pause("ticking")).paused).toBe(true);

    await mend();
    await client.dags.unpause("ticking");
    await until(
      "a scheduled run",
      async () => (await client.runs.list({ dagIds: ["ticking"], states: ["SUCCESS"] }).toArray()).length,
    );
    expect((await client.dags.get("ticking")).quarantine).toBeNull();
  });

  test("a new DAG whose first run cannot be stored is registered, and then set aside", async () => {
    const { client, server, refuse } = await open(dialect, [healthy]);
    await refuse("Run", `NEW."type" = 'SCHEDULED'`);
    const overdue = dag("overdue", { schedule: "@daily", startDate: "2020-01-01" }, (d) => d.task("t"));
    const worker = await startWorker({ url: server.url, token: server.token, dags: [overdue] });
    onTestFinished(() => worker.stop());
    expect(await until("a quarantine", async () => (await client.dags.get("overdue")).quarantine)).toMatch(/poisoned/);
  });

  test("dates at the ends of the range stop no pass, and one beyond it is refused by itself", async () => {
    const far = dag("far", { schedule: "@daily", startDate: "9999-12-31" }, (d) => d.task("t"));
    const early = dag("early", { schedule: "@yearly" }, (d) => d.wait("w", { until: "0001-01-01" }));
    const { client, resultOf } = await open(dialect, [far, early, healthy]);
    expect(await client.dags.nextRuns("far")).toEqual([]);
    for (const logicalDate of ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z"]) {
      expect((await client.runs.wait(await client.runs.trigger("early", { logicalDate }))).state).toBe("SUCCESS");
    }
    expect(() => dag("zero", {}, (d) => d.wait("w", { until: "0000-01-01" }))).toThrow(/between the years 1 and 9999/);
    expect(await resultOf(client.runs.trigger("healthy"))).toBe("fine");
  });
});
