import { dag } from "dagwire";
import { describe, expect, onTestFinished, test } from "vitest";
import { toRow } from "#src/store/index.js";
import { dagwire } from "../cli/support.js";
import { connect, metric, quick, serve } from "../server/support.js";
import { dialects } from "../support/databases.js";
import { startWithRun } from "../values/support.js";

const failing = dag("failing", {}, (d) => void d.task("only", { run: () => Promise.reject(new Error("no")) }));

describe.each(dialects)("on %s", (dialect) => {
  test("each DAG's last success and failures are measured, and the times outlast a restart", async () => {
    const { server, client } = await serve({ dialect, dags: [quick, failing] });
    const endOf = async (id) =>
      Date.parse((await client.runs.get(await client.runs.wait(await client.runs.trigger(id)))).endedAt);
    await endOf("quick");
    const [succeeded, failed] = [await endOf("quick"), await endOf("failing")];
    expect(await metric(server, 'dagwire_dag_failures_total{dag="failing"}')).toBe(1);
    expect(await metric(server, 'dagwire_dag_failures_total{dag="quick"}')).toBe(0);
    await server.restart();
    expect(await metric(server, 'dagwire_dag_last_success_timestamp_seconds{dag="quick"}')).toBe(succeeded / 1000);
    expect(await metric(server, 'dagwire_dag_last_success_timestamp_seconds{dag="failing"}')).toBe(0);
    expect(await metric(server, 'dagwire_dag_last_failure_timestamp_seconds{dag="failing"}')).toBe(failed / 1000);
  });

  test("quarantine and import errors are counted, and no number of DAGs gives over 1,000 series a metric", async () => {
    const { server, runId, write } = await startWithRun(dialect);
    onTestFinished(() => server.stop());
    await server.restart(() =>
      write(async ({ store, batch, run }) => {
        const first = toRow("dag", await store.reads.dag.findFirst());
        const quarantine = JSON.stringify("It broke.");
        for (let key = 2; key <= 1_010; key++) batch.insert("dag", { ...first, key, id: `dag${key}` });
        batch.insert("dag", { ...first, key: 2_000, id: "aside", quarantine });
        batch.insert("run", { ...run, id: "aside", quarantine });
        batch.insert("importError", {
          id: "1",
          source: '"elsewhere"',
          file: '"a.ts"',
          message: '"Typo"',
          createdAt: 0,
        });
      }),
    );
    const totals = { dags: 1_011, quarantined_dags: 1, quarantined_runs: 1, import_errors: 1 };
    for (const [name, value] of Object.entries(totals))
      expect(await metric(server, `dagwire_${name}`), name).toBe(value);
    const reply = await fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${server.token}` } });
    expect((await reply.text()).match(/^dagwire_dag_failures_total/gm)).toHaveLength(1_000);

    const client = connect(server.url, server.token);
    expect(await client.runs.list({ quarantined: true }).toArray()).toMatchObject([
      { id: "aside", quarantine: "It broke." },
    ]);
    expect(await client.runs.list({ quarantined: false }).toArray()).toMatchObject([{ id: runId, quarantine: null }]);
    const listed = await dagwire(["runs", "list", "--quarantined", "--data", server.data]);
    expect(listed.stdout).toMatch(/^RUN.*\naside .*\(quarantined\).*\n$/);
  });
});
