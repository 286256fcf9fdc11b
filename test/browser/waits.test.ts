// Whatever waits says why, wherever it is seen.
import { dag, startWorker } from "dagwire";
import { expect, onTestFinished, test } from "vitest";
import { forever } from "./dags.js";
import { button, link, region, setUpBrowser, setUpDagwire, shows } from "./support.js";

const crowded = dag("crowded", { maxActiveRuns: 1 }, (d) => {
  d.task("each", { expand: { item: [1, 2, 3] }, run: forever });
  for (const queue of ["a", "b", "c", "d"]) d.task(`on_${queue}`, { queue, run: forever });
});
const patient = dag("patient", {}, (d) => {
  for (let index = 0; index < 60; index++) d.wait(`nap_${index}`, { for: "1h" });
  d.approval("sign");
});
const pooled = dag("pooled", {}, (d) => {
  d.task("first", { pool: "warehouse", priorityWeight: 2, run: forever });
  d.task("second", { pool: "warehouse", run: forever });
});
const child = dag("child", {}, (d) => void d.task("start"));
const parent = dag("parent", {}, (d) => {
  for (let index = 0; index < 55; index++) d.subDag(`call_${index}`, { dag: child });
});

const openPage = setUpBrowser();
const dagwire = setUpDagwire({ hosted: [child, parent, patient, pooled] });

test("every reason shows beside running tasks, on a mapped task and in the list of runs", async () => {
  const worker = await startWorker({ url: dagwire.url, token: dagwire.token, dags: [crowded], concurrency: 1 });
  onTestFinished(() => worker.stop({ grace: "0s" }));
  const run = await dagwire.client.runs.trigger(crowded);
  const queued = await dagwire.client.runs.trigger(crowded);
  const page = await openPage(dagwire.linkTo(`/runs/${run.id}`));
  const reasons = region(page, "Reasons for waiting");
  await shows(reasons, /each: It waits for a free slot.* on_a: .* on_b: .* on_c: .* on_d: No worker serves/);
  await link(region(page, "Graph"), /^each/).click();
  await shows(reasons, /^each: It waits for a free slot on a worker\. See the workers$/);
  await link(page, "Runs").click();
  await shows(region(page, "Runs"), "at its limit of 1 active run");

  await dagwire.client.runs.cancel(queued);
  await page.goto(`${dagwire.url}/runs/${queued.id}`);
  await shows(link(region(page, "Graph"), /^on_a/), "No instance");
});

test("an approval has its notice behind any number of deferred tasks", async () => {
  const run = await dagwire.client.runs.trigger(patient);
  const page = await openPage(dagwire.linkTo(`/runs/${run.id}`));
  await shows(page.getByRole("main"), "sign waits for an answer");
});

test("a pool shows who holds it, live for a limited token too, and its description can be cleared", async () => {
  await dagwire.client.pools.set("warehouse", { slots: 1, description: "Scarce" });
  const run = await dagwire.client.runs.trigger(pooled);
  const { secret } = await dagwire.client.tokens.create({ name: "team", role: "VIEWER", dagIds: [pooled.id] });
  const page = await openPage(dagwire.linkTo(`/runs/${run.id}`, secret));
  await link(page, "See who holds it").click();
  await shows(region(page, "Holders"), "first pooled");
  await shows(region(page, "Pools"), "warehouse Scarce Up to 1");

  const admin = await openPage(dagwire.linkTo("/browse/pools"));
  await button(admin, "Edit warehouse").click();
  await admin.getByLabel("Description").fill("");
  await button(admin, "Save").click();
  await shows(region(page, "Pools"), "warehouse Up to 1");
});

test("a pool says when it has more holders than it lists", async () => {
  const { client, url, token } = dagwire;
  const wide = dag("wide", { maxActiveTasks: 101 }, (d) => {
    d.task("hold", { pool: "wide", queue: "wide", expand: { item: [...Array(101).keys()] }, run: forever });
  });
  await client.pools.set("wide", { slots: 101 });
  const worker = await startWorker({ url, token, dags: [wide], queues: ["wide"], concurrency: 101 });
  onTestFinished(() => worker.stop({ grace: "0s" }));
  await client.runs.trigger(wide);
  const page = await openPage(dagwire.linkTo("/browse/pools?pool=wide"));
  await shows(region(page, "wide"), "more holders than the 100 that are listed");
});

test("a run lists all its children", async () => {
  const run = await dagwire.client.runs.wait(await dagwire.client.runs.trigger(parent));
  const page = await openPage(dagwire.linkTo(`/runs/${run.id}/details`));
  const children = region(page, "Child runs");
  const lastRow = children.locator('[aria-rowindex="56"]');
  await expect.poll(() => children.evaluate((list) => list.scrollTo(0, 9999)).then(() => lastRow.count())).toBe(1);
});
