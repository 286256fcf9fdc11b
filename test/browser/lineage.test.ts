import { dag, startWorker } from "dagwire";
import { expect, onTestFinished, test } from "vitest";
import { button, expectAccessible, link, region, setUpBrowser, setUpDagwire, shows } from "./support.js";

const step = (id: string, inlets: string[], outlets: string[]) =>
  dag(id, {}, (d) => void d.task("work", { inlets, outlets, run: () => 1 }));
const dags = [
  step("ingest", [], ["raw"]),
  // It reads what it writes, as a task that merges into a table does.
  step("refine", ["raw", "orders"], ["orders"]),
  step("mail", ["orders"], []),
  step("apart", [], ["weather"]),
];

const openPage = setUpBrowser();
const dagwire = setUpDagwire({ hosted: dags });

test("an asset's lineage runs from its sources to its readers, and follows their updates", async () => {
  const page = await openPage(dagwire.linkTo("/browse/assets?asset=orders"));
  await link(page, "See its lineage").click();
  const graph = region(page, "Lineage");
  await shows(link(graph, /^raw/), "raw Never updated · ingest");
  const lefts = await Promise.all(
    [/^raw/, /^orders/, /^mail/].map(async (name) => (await link(graph, name).boundingBox())?.x ?? NaN),
  );
  expect(lefts.slice(1).map((left, index) => left > (lefts[index] as number))).toEqual([true, true]);
  expect(await link(graph, /^weather/).count()).toBe(0);
  await expectAccessible(page);

  await dagwire.client.runs.trigger("ingest", { logicalDate: "2024-03-01T12:00:00Z" });
  await shows(link(graph, /^raw/), /raw (now|\d+s ago) · ingest/);
  await link(graph, /^raw/).click();
  await shows(region(page, "Updates"), /ingest for 2024-03-01/);
  await button(page, "Only one asset's lineage").click();
  await link(graph, /^weather/).click();
  await shows(region(page, "weather"), "No updates yet");
});

test("a limited token's assets follow their updates", async () => {
  const { secret } = await dagwire.client.tokens.create({ name: "team", role: "VIEWER", dagIds: ["apart"] });
  const page = await openPage(dagwire.linkTo("/browse/assets", secret));
  await shows(region(page, "Assets"), "weather apart – –");
  await dagwire.client.runs.trigger("apart");
  await shows(region(page, "Assets"), /weather apart – (now|\d+s ago)/);
});

test("a limited token is not told that an asset was never updated", async () => {
  const { client } = dagwire;
  await client.runs.wait(await client.runs.trigger("refine"));
  const { secret } = await client.tokens.create({ name: "mail", role: "VIEWER", dagIds: ["mail"] });
  const page = await openPage(dagwire.linkTo("/browse/assets?view=lineage&asset=orders", secret));
  await shows(link(region(page, "Lineage"), /^orders/), "No update you can see");
  await shows(region(page, "orders"), "No updates that you can see");
});

test("a lineage that does not fit opens at its top", async () => {
  const zones = Array.from({ length: 40 }, (_, index) => `zone_${index}`);
  const worker = await startWorker({ url: dagwire.url, token: dagwire.token, dags: [step("many", zones, ["atlas"])] });
  onTestFinished(() => worker.stop());
  const page = await openPage(dagwire.linkTo("/browse/assets?view=lineage"));
  const graph = region(page, "Lineage");
  await shows(graph, "zone_");
  expect(await graph.evaluate(({ scrollTop }) => scrollTop)).toBe(0);
});
