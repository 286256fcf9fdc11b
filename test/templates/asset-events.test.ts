import { createClient } from "dagwire";
import { bash } from "dagwire/operators";
import { describe, expect, onTestFinished, test } from "vitest";
import { FolderWorker } from "#src/runner/folder-worker.js";
import { folderWith, runOperator } from "../operators/support.js";
import { createToken } from "../server/support.js";
import { type Dialect, dialects } from "../support/databases.js";
import { startTestServer } from "../support/server.js";

const PRODUCER = `
export const producer = dag("producer", {}, (d) => {
  d.task("load", { outlets: ["s3://lake/orders"], run: () => 1 });
});`;

/** A DAG that waits for the orders and for `go`, with a task for each template. */
const consumer = (templates: Record<string, string>) => `
import { dag } from "dagwire";
import { defineOperator } from "dagwire/operators";
const show = defineOperator({ kind: "show", templated: { text: "text" }, execute: ({ text }) => text });
export const consumer = dag("consumer", { schedule: { assets: ["s3://lake/orders", "go"] } }, (d) => {
  for (const [id, text] of Object.entries(${JSON.stringify(templates)})) d.task(id, { run: show({ text }) });
});`;

async function start(dialect: Dialect, source: string) {
  const { folder } = folderWith({ "dags.ts": source });
  const server = await startTestServer({ dialect, dags: folder, logLevel: "silent" });
  const client = createClient(server);
  onTestFinished(() => client.close().then(() => server.stop()));
  let started = 0;
  return {
    server,
    client,
    produce: async (logicalDate?: string) => client.runs.wait(await client.runs.trigger("producer", { logicalDate })),
    /** Lets the consumer run, and gives what each of its tasks rendered, or else its error. */
    async consume() {
      await client.assets.post("go");
      const runs = () => client.runs.list({ dagIds: ["consumer"] }).toArray();
      await expect.poll(runs).toHaveLength(++started);
      const { id: runId } = await client.runs.wait((await runs())[0]);
      const outcomes: Record<string, unknown> = {};
      for await (const { taskId, error } of client.tasks.list({ runId }))
        outcomes[taskId] = error?.message ?? (await client.xcoms.get({ runId, taskId }))?.value;
      return outcomes;
    },
  };
}

const FIRST = "(triggering_asset_events.values() | first | first)";
const ORDERS = "triggering_asset_events.for_asset(uri='s3://lake/orders')";

test("a run that no asset caused has no events", async () => {
  const task = await runOperator(bash(`echo {{ triggering_asset_events | length }} {{ ${ORDERS} }}`));
  expect(task.value).toBe("0 []");
  expect((await runOperator(bash("echo {{ triggering_asset_events }}"))).error?.message).toContain("not supported");
});

describe.each(dialects)("triggering_asset_events on %s", (dialect) => {
  test("describes each asset's events and where they came from", async () => {
    const { client, produce, consume } = await start(
      dialect,
      consumer({
        assets:
          "{% for asset, events in triggering_asset_events.items() %}{{ asset.uri }}={{ events | length }}/{{ triggering_asset_events[asset] | length }} {% endfor %}",
        source: `{% set e = ${FIRST} %}{{ [e.asset.name, e.source_dag_id, e.source_task_id, e.source_run_id, e.extra] }}`,
        run: `{% set r = ${FIRST}.source_dag_run %}{{ r.data_interval_start }} {{ r.run_type }} {{ r.state }} {{ r.end_date >= r.start_date }}`,
        outside: `{% set e = ${ORDERS} | last %}{{ e.extra.rows }} {{ e.source_dag_id }} {{ e.source_dag_run }} {{ e.timestamp.timestamp() }}`,
        named:
          "{{ 'go' in triggering_asset_events }} {{ triggering_asset_events['go'] | length }} {{ dag_run.run_type }}",
        refused: `{{ ${FIRST}.source_map_index | default(-1) }}`,
      }) + PRODUCER,
    );
    const source = await produce("2020-01-02T00:00:00Z");
    await client.assets.post("unrelated");
    const posted = await client.assets.post("s3://lake/orders", { extra: { rows: 5 } });
    const outcomes = await consume();
    expect(outcomes).toEqual({
      assets: "s3://lake/orders=2/2 go=1/1 ",
      source: `['s3://lake/orders', 'producer', 'load', '${source.id}', {}]`,
      run: "2020-01-02 00:00:00+00:00 manual success True",
      outside: expect.stringMatching(/^5 None None /),
      named: "True 1 asset_triggered",
      refused: expect.stringContaining("source_map_index of an asset event is not supported"),
    });
    const seconds = Number(String(outcomes.outside).split(" ").at(-1));
    expect(seconds).toBe(new Date(posted.createdAt).getTime() / 1000);
  });

  test("holds all that the run gathered, in order and across a restart, and nothing of another run", async () => {
    const extras = `{{ ${ORDERS} | map(attribute='extra.n') | join(',') }}`;
    const { server, client, consume } = await start(dialect, consumer({ extras }));
    const numbers = Array.from({ length: 205 }, (_, n) => n);
    for (const n of numbers) {
      // The read waits until the client has connected again, which a post would not survive.
      if (n === 3) await server.restart().then(() => client.assets.list().page());
      await client.assets.post("s3://lake/orders", { extra: { n } });
    }
    expect(await consume()).toEqual({ extras: numbers.join() });
    await client.assets.post("s3://lake/orders", { extra: { n: 999 } });
    expect(await consume()).toEqual({ extras: "999" });
  });

  test("gives up to 10,000 events, and is refused beyond that", async () => {
    const { client, consume } = await start(dialect, consumer({ count: `{{ ${ORDERS} | length }}` }));
    const post = async (count: number) => {
      for (let left = count; left > 0; left -= 100)
        await Promise.all(Array.from({ length: Math.min(left, 100) }, () => client.assets.post("s3://lake/orders")));
    };
    // The event that lets the consumer run counts too.
    await post(9_999);
    expect(await consume()).toEqual({ count: "9999" });
    await post(10_000);
    expect(await consume()).toEqual({ count: expect.stringContaining("more asset events than a task may read") });
  });

  test("is refused once one of the events has been pruned", async () => {
    const { client, consume } = await start(dialect, consumer({ count: `{{ ${ORDERS} | length }}` }));
    const { createdAt } = await client.assets.post("s3://lake/orders");
    const before = new Date(new Date(createdAt).getTime() + 20);
    await expect.poll(Date.now).toBeGreaterThan(before.getTime());
    await client.assets.post("s3://lake/orders");
    await client.runs.prune({ before });
    expect(await consume()).toEqual({ count: expect.stringContaining("have been pruned") });
  });

  test("tells a worker with a limited token nothing of other DAGs", async () => {
    const { server, client, produce, consume } = await start(dialect, `import { dag } from "dagwire";${PRODUCER}`);
    const { folder } = folderWith({ "dags.ts": consumer({ source: `{{ ${FIRST}.source_dag_id }}` }) });
    const { secret } = await createToken(server, { role: "WORKER", dagIds: ["consumer"] });
    const worker = new FolderWorker({ dags: folder, notice() {} });
    onTestFinished(() => worker.stop(0));
    await worker.connect({ url: server.url, token: secret }).registered;

    await client.assets.post("s3://lake/orders");
    expect(await consume()).toEqual({ source: "None" });
    await produce();
    const { source } = await consume();
    expect(source).toContain("a DAG outside those that this worker's token is limited to");
    expect(source).not.toContain("producer");
  });
});
