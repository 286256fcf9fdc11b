import { expect, test } from "vitest";
import { button, EXAMPLES, expectAccessible, link, region, setUpBrowser, setUpDagwire, shows } from "./support.js";

const openPage = setUpBrowser();
const dagwire = setUpDagwire({ dags: EXAMPLES });

test("a newcomer signs in, triggers train_models, sees the branch skip and reads a log", async () => {
  const page = await openPage(dagwire.link);
  await page.getByRole("heading", { name: "DAGs" }).waitFor();
  expect(page.url()).toBe(`${dagwire.url}/`);
  await expectAccessible(page);

  await page.keyboard.press("/");
  await page.keyboard.type("train");
  await shows(page.getByRole("row"), /^Active DAG .* Actions train_models example [^_]*Daily at 00:00 \(UTC\)[^_]*$/);
  await link(page, "train_models").click();

  // The DAG is paused, so that the run is seen to change and not merely found finished.
  await page.getByRole("switch").click();
  await expect.poll(async () => (await dagwire.client.dags.get("train_models"))?.paused).toBe(true);
  await button(page, "Trigger").click();
  const dialog = page.getByRole("dialog");
  expect(await dialog.getByLabel("threshold").inputValue()).toBe("8");
  await dialog.getByLabel("threshold").fill("0");
  await expectAccessible(page);
  await button(dialog, "Trigger").click();

  const graph = region(page, "Graph");
  await shows(link(graph, /^inaccurate/), "Pending");
  await shows(page.getByRole("main"), /Queued.*paused/);
  await dagwire.client.dags.unpause("train_models");
  await shows(link(graph, /^inaccurate/), "Skipped");
  await shows(link(graph, /^accurate/), "Success");
  await expectAccessible(page);

  await link(graph, /^accurate/).click();
  await shows(region(page, "Log"), /accurate on \d{4}-\d\d-\d\d/);
  await expectAccessible(page);
  await link(page, "Arguments").click();
  await shows(region(page, "Rendered arguments"), /echo accurate on \S*\d{4}-/);

  await link(page, "Params and result").click();
  await page.reload();
  await shows(region(page, "Params and result"), /"threshold": 0.*"scores": \[/);
  await shows(region(page, "Rendered arguments"), "echo accurate");
});

test("groups and mapped tasks fold in the graph", async () => {
  const page = await openPage(dagwire.linkTo("/dags/groups/graph"));
  const nodes = region(page, "Graph").getByRole("link");
  await expect.poll(() => nodes.count()).toBe(5);
  await button(page, "emea").click();
  await expect.poll(() => nodes.count()).toBe(3);
  await page.getByLabel("Find a task").fill("emea.rep");
  await page.keyboard.press("Enter");
  await shows(region(page, "emea.report"), "Kind Sub-DAG");
  await expect.poll(() => nodes.count()).toBe(5);

  const place = async () => (await link(page, /^start/).boundingBox()) ?? { x: 0, y: 0, width: 0 };
  const fitted = await place();
  await button(page, "Zoom in").click({ clickCount: 2 });
  const zoomed = await place();
  expect(zoomed.width).toBeGreaterThan(fitted.width * 1.4);
  const { x = 0, y = 0 } = (await region(page, "Graph").boundingBox()) ?? {};
  await page.mouse.move(x + 5, y + 5);
  await page.mouse.down();
  await page.mouse.move(x + 65, y + 5, { steps: 3 });
  await page.mouse.up();
  await expect.poll(async () => (await place()).x - zoomed.x).toBeCloseTo(60, -1);

  const run = await dagwire.client.runs.trigger("mapping");
  await page.goto(`${dagwire.url}/runs/${run.id}`);
  await shows(link(page, /^convert/), "4 mapped");
  await button(page, "Instances of convert").click();
  await link(page, /^users\.json/).click();
  await link(region(page, "convert[3]"), "XComs").click();
  await shows(region(page, "XComs"), "return_value 9");
  await expectAccessible(page);
});

test("an approval appears by itself, and its answer lets the run go on", async () => {
  const page = await openPage(dagwire.linkTo("/approvals"));
  await shows(page.getByRole("main"), "Nothing waits for an answer");
  const run = await dagwire.client.runs.trigger("approval");
  await button(page, "Answer").click();
  await shows(page.getByRole("dialog"), "Release this build?");
  await page.getByRole("checkbox", { name: "release" }).check();
  await button(page, "Send answer").click();
  await shows(page.getByRole("main"), "Nothing waits for an answer");
  await dagwire.client.runs.wait(run);
  await page.goto(`${dagwire.url}/runs/${run.id}/gantt`);
  await link(page, /^release: Success/).waitFor();
  await expectAccessible(page);
});

test("a backfill is previewed, shows its progress, and its runs follow the chosen time zone", async () => {
  const page = await openPage(dagwire.linkTo("/dags/daily_totals"));
  await page.getByRole("switch", { checked: false }).click();
  await button(page, "Backfill").click();
  await page.getByLabel("First day").fill("2024-06-05");
  await page.getByLabel("Last day").fill("2024-06-01");
  await page.getByRole("dialog").getByRole("alert").waitFor();
  expect(await button(page, "Start backfill").isDisabled()).toBe(true);
  await page.getByLabel("Last day").fill("2024-06-07");
  await shows(page.getByRole("dialog"), "3 intervals: 3 new runs");
  await button(page, "Start backfill").click();
  await shows(region(page, "Backfills"), "Completed 3 of 3 done");
  await expectAccessible(page);

  await region(page, "Backfills").getByRole("link").click();
  await shows(region(page, "Runs"), "2024-06-05 06:30:00");
  await page.getByLabel("Time zone").focus();
  await page.getByLabel("Time zone").selectOption("Pacific/Honolulu");
  await page.getByLabel("To", { exact: true }).fill("2024-06-04");
  await shows(region(page, "Runs").getByRole("link"), /^2024-06-04 20:30:00 UTC−10$/);
  await page.reload();
  await shows(region(page, "Runs").getByRole("link"), /^2024-06-04 20:30:00 UTC−10$/);
});
