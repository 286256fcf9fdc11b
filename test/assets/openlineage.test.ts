import { once } from "node:events";
import { type Dag, dag } from "dagwire";
import { afterEach, expect, test, vi } from "vitest";
import { z } from "zod";
import { serve } from "../operators/support.js";
import { host, patience } from "./support.js";

afterEach(() => void vi.unstubAllEnvs());

// What the OpenLineage specification (https://openlineage.io/spec, Apache 2.0) requires of a run event and two facets.
const Named = z.strictObject({ namespace: z.string(), name: z.string() });
const facet = (name: string) => ({
  _producer: z.url(),
  _schemaURL: z.literal(`https://openlineage.io/spec/facets/1-0-1/${name}.json#/$defs/${name}`),
});
const RunEvent = z.strictObject({
  eventType: z.enum(["START", "RUNNING", "COMPLETE", "ABORT", "FAIL", "OTHER"]),
  eventTime: z.iso.datetime(),
  producer: z.url(),
  schemaURL: z.literal("https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent"),
  job: Named,
  inputs: z.array(Named).optional(),
  outputs: z.array(Named).optional(),
  run: z.strictObject({
    runId: z.uuid(),
    facets: z.strictObject({
      nominalTime: z.strictObject({
        ...facet("NominalTimeRunFacet"),
        nominalStartTime: z.iso.datetime(),
        nominalEndTime: z.iso.datetime(),
      }),
      parent: z
        .strictObject({ ...facet("ParentRunFacet"), run: z.strictObject({ runId: z.uuid() }), job: Named })
        .optional(),
    }),
  }),
});

const load = dag("load", {}, (d) => {
  const quiet = d.task("quiet", { run: () => {} });
  d.task("store", {
    after: quiet,
    inlets: ["s3://lake/in/orders.csv", "postgres://etl:hunter2@db:5432/shop.public.rates"],
    outlets: ["orders"],
    retries: 1,
    retryDelay: "0s",
    run(_, { attempt }) {
      if (attempt === 1) throw new Error("once");
    },
  });
});

test("a run and its attempts are reported in order, through an outage of the endpoint", async () => {
  let away = true;
  const taken: string[] = [];
  const { url, requests } = await serve((response, { body }) => {
    if (!away) taken.push(body);
    response.writeHead(away ? 503 : 201).end();
  });
  vi.stubEnv("OPENLINEAGE_URL", url);
  vi.stubEnv("OPENLINEAGE_API_KEY", "key");
  vi.stubEnv("OPENLINEAGE_NAMESPACE", "prod");
  const { run } = await host([load]);
  expect((await run("load", "2024-03-01")).state).toBe("SUCCESS");
  await expect.poll(() => requests.length, patience).toBeGreaterThan(0);
  away = false;
  await expect.poll(() => taken.length, patience).toBe(6);

  expect(requests[0]).toMatchObject({ url: "/api/v1/lineage", headers: { authorization: "Bearer key" } });
  const events = taken.map((body) => RunEvent.parse(JSON.parse(body)));
  const ids = [...new Set(events.map(({ run }) => run.runId))];
  expect(events.map(({ job, eventType, run }) => `${job.name} ${ids.indexOf(run.runId)} ${eventType}`)).toEqual([
    "load 0 START",
    "load.store 1 START",
    "load.store 1 FAIL",
    "load.store 2 START",
    "load.store 2 COMPLETE",
    "load 0 COMPLETE",
  ]);
  expect(events[4]).toMatchObject({
    inputs: [
      { namespace: "s3://lake", name: "in/orders.csv" },
      { namespace: "postgres://db:5432", name: "shop.public.rates" },
    ],
    outputs: [{ namespace: "prod", name: "orders" }],
    run: {
      facets: { parent: { run: { runId: ids[0] } }, nominalTime: { nominalStartTime: "2024-03-01T00:00:00.000Z" } },
    },
  });
});

/** Each OpenLineage run, as its job and its events in order. */
async function observe(dags: Dag[]) {
  const { url, requests } = await serve((response) => void response.writeHead(201).end());
  vi.stubEnv("OPENLINEAGE_URL", url);
  const events = () => requests.map(({ body }) => RunEvent.parse(JSON.parse(body)));
  const stories = () => {
    const byRun = new Map<string, string>();
    for (const { run, job, eventType } of events())
      byRun.set(run.runId, `${byRun.get(run.runId) ?? job.name} ${eventType}`);
    return [...byRun.values()].sort();
  };
  return { ...(await host(dags)), events, stories };
}

test("every run has one start and one end, when it is mapped, fails, or is cleared, marked or cancelled", async () => {
  const { client, run, stories } = await observe([
    dag("mapped", {}, (d) => void d.task("each", { expand: { n: [1, 2] }, outlets: ["parts"], run: () => {} })),
    dag("broken", {}, (d) => void d.task("fail", { outlets: ["never"], run: () => Promise.reject(new Error("no")) })),
    dag("slow", {}, (d) => {
      d.task("wait", { outlets: ["never"], run: (_, { signal }) => once(signal, "abort") });
    }),
  ]);
  await client.runs.mark(await run("mapped"), "FAILED");
  const broken = await run("broken");
  await client.runs.clear(broken);
  await client.runs.wait(broken);
  const slow = await client.runs.trigger("slow");
  await expect
    .poll(() => client.tasks.get({ runId: slow.id, taskId: "wait" }), patience)
    .toMatchObject({ state: "RUNNING" });
  await client.runs.cancel(slow);
  await client.runs.cancel(await client.runs.trigger("mapped", { runAfter: "2099-01-01" }));

  await expect
    .poll(stories, patience)
    .toEqual([
      "broken START FAIL",
      "broken START FAIL",
      "broken.fail START FAIL",
      "broken.fail START FAIL",
      "mapped START ABORT",
      "mapped START COMPLETE",
      "mapped START FAIL",
      "mapped.each START COMPLETE",
      "mapped.each START COMPLETE",
      "slow START ABORT",
      "slow.wait START ABORT",
    ]);
});

test("datasets are named by OpenLineage's conventions", async () => {
  const cases = [
    ["postgres://db:6432/shop/public/orders", "postgres://db:6432", "shop.public.orders"],
    ["postgresql://etl:pass/word@DB/shop/public/rates?sslmode=require", "postgres://db:5432", "shop.public.rates"],
    ["mysql://db/shop/orders", "mysql://db:3306", "shop.orders"],
    ["trino://[::1]/lake/raw/orders", "trino://[::1]:8080", "lake.raw.orders"],
    ["snowflake://org-account/SHOP/PUBLIC/ORDERS", "snowflake://org-account", "SHOP.PUBLIC.ORDERS"],
    ["bigquery://project/shop/orders", "bigquery", "project.shop.orders"],
    ["arn:aws:glue:eu-west-1:123:table/shop/orders", "arn:aws:glue:eu-west-1:123", "table/shop/orders"],
    ["kafka://broker/orders", "kafka://broker:9092", "orders"],
    ["s3a://lake/in/a b.csv", "s3://lake", "in/a b.csv"],
    ["s3://lake", "s3://lake", "/"],
    ["gcs://lake/é.csv", "gs://lake", "é.csv"],
    ["abfss://raw@shop.dfs.core.windows.net/in/a", "abfss://raw@shop.dfs.core.windows.net", "in/a"],
    ["hdfs://node:8020/in/a", "hdfs://node:8020", "/in/a"],
    ["file:///in/a", "file", "/in/a"],
    ["file://nas/in/a", "file://nas", "/in/a"],
    ["https://key@example.com/v1/rates?token=abc", "https://example.com", "v1/rates"],
    ["jdbc:mysql://etl:hunter2@db/shop", "dagwire", "jdbc:mysql://db/shop"],
    ["plain name", "dagwire", "plain name"],
  ] as const;
  const inlets = [...cases.map(([asset]) => asset), "s3://lake/"];
  const { run, events } = await observe([dag("read", {}, (d) => void d.task("all", { inlets, run: () => {} }))]);
  await run("read");
  await expect.poll(events, patience).toHaveLength(4);
  expect(events()[1]?.inputs).toEqual(cases.map(([, namespace, name]) => ({ namespace, name })));
});
