import { dag } from "dagwire";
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
