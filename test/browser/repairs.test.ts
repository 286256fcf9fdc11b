import { dag } from "dagwire";
import { expect, test } from "vitest";
import { forever } from "./dags.js";
import { button, expectAccessible, link, region, setUpBrowser, setUpDagwire, shows } from "./support.js";

function fail(): void {
  throw new Error("No data.");
}

const tally = dag("tally", {}, (d) => {
  const parts = [d.task("east", { run: fail }), d.task("west", { run: fail })];
  d.task("count", { after: parts, triggerRule: "all_done", run: () => 0 });
});
const cluster = dag("cluster", {}, (d) => {
  const create = d.task("create", { setup: true, run: () => 1 });
  const work = d.task("work", { after: create, run: forever });
  d.task("release", { after: [create, work], teardown: true, run: forever });
});
const order = dag("order", {}, (d) => {
  const stock = d.task("reserve", { run: () => 1, undo: () => {} });
  d.task("charge", { after: stock, run: fail });
});
const refund = dag("refund", {}, (d) => {
  d.task("ship", { after: d.task("charge", { run: () => 1, undo: forever }), run: fail });
});
const history = dag("history", { schedule: "@daily", startDate: "2025-01-01", endDate: "2025-01-09" }, (d) => {
  d.task("report", { run: () => 1 });
  d.task("charge", { run: () => 1 });
});

const openPage = setUpBrowser();
const dagwire = setUpDagwire({ hosted: [tally, cluster, order, refund, history] });

test("a clear names stale results, and does what its preview listed or nothing", async () => {
  const { client } = dagwire;
  const run = await client.runs.wait(await client.runs.trigger(tally));
  const page = await openPage(dagwire.linkTo(`/runs/${run.id}`));
  const [dialog, preview] = [page.getByRole("dialog"), region(page, "Preview of the changes")];
  await button(page, "Clear run").click();
  await shows(region(page, "Stale tasks"), "1 task will keep a result made from old values: count");
  await expectAccessible(page);
  await dialog.getByLabel("Tasks with stale results").check();
  await shows(preview, "count Success Pending");

  await client.runs.mark(run, "SUCCESS", { taskIds: ["east"] });
  await button(dialog, "Clear and run again").click();
  await dialog.getByRole("alert").waitFor();
  expect((await client.tasks.get({ runId: run.id, taskId: "west" }))?.attempt).toBe(1);
  await expect.poll(() => preview.innerText()).not.toContain("east");
  await button(dialog, "Clear and run again").click();
  await shows(page.getByRole("status"), "2 task instances changed");
});

test("a run that is being cancelled says so, and its teardowns stop only by name", async () => {
  const run = await dagwire.client.runs.trigger(cluster);
  const page = await openPage(dagwire.linkTo(`/runs/${run.id}`));
  const [main, dialog] = [page.getByRole("main"), page.getByRole("dialog")];
  await shows(link(page, /^work/), "Running");
  await button(main, "Cancel run").click();
  await button(dialog, "Cancel run").click();
  await shows(main, /UTC Cancelling .* ends when its teardowns and undos have finished/);
  await shows(link(page, /^release/), "Running");
  expect(await button(main, "Cancel run").count()).toBe(0);
  const list = await openPage(dagwire.linkTo("/"));
  await link(list, /^Cancelling, /).waitFor();
  await link(list, "cluster").click();
  await link(list, /^Run of .*: Cancelling/).waitFor();
  await button(main, "Stop teardowns").click();
  await button(dialog, "Stop teardowns").click();
  await shows(main, "UTC Cancelled");
});

test("a failed run that is being undone says so, and can be stopped", async () => {
  const run = await dagwire.client.runs.trigger(refund);
  const page = await openPage(dagwire.linkTo(`/runs/${run.id}`));
  const main = page.getByRole("main");
  await shows(main, "This run ends as failed");
  await button(main, "Stop teardowns").click();
  await button(page.getByRole("dialog"), "Stop teardowns").click();
  await shows(main, "UTC Failed");
  await main.getByText("This run ends as failed").waitFor({ state: "detached" });
});

test("a task that was undone says so, and a clear lists it", async () => {
  const run = await dagwire.client.runs.wait(await dagwire.client.runs.trigger(order));
  const page = await openPage(dagwire.linkTo(`/runs/${run.id}`));
  await link(region(page, "Graph"), "reserve Undone").click();
  await link(page, "See its undo").click();
  await shows(region(page, "reserve.undo"), "Success");
  await button(page, "Clear run").click();
  await shows(region(page, "Preview of the changes"), "reserve It was undone Success Pending");
});

test("a run that was cancelled in the queue can be cleared", async () => {
  const run = await dagwire.client.runs.trigger(tally, { runAfter: "2999-01-01" });
  await dagwire.client.runs.cancel(run);
  const page = await openPage(dagwire.linkTo(`/runs/${run.id}`));
  await button(page, "Clear run").click();
  await shows(region(page, "Preview of the changes"), "east New to this run – Pending");
  await button(page, "Clear and run again").click();
  await shows(page.getByRole("status"), "3 task instances changed");
});

test("a backfill can run only some tasks", async () => {
  const page = await openPage(dagwire.linkTo("/dags/history"));
  await button(page, "Backfill").click();
  await page.getByLabel("First day").fill("2025-01-02");
  await page.getByLabel("Last day").fill("2025-01-02");
  await page.getByLabel("Only some tasks").check();
  await page.getByRole("checkbox", { name: "report" }).check();
  await button(page, "Start backfill").click();
  await shows(region(page, "Backfills"), "Completed 1 of 1 done report");
  await link(page, "Grid").click();
  await link(page, /^report, 2025-01-02.*: Success$/).waitFor();
  await link(page, /^charge, 2025-01-02.*: Skipped$/).waitFor();
});
