import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { form, MARKUP, markup, orders, say, talker, wide } from "./dags.js";
import { button, expectAccessible, link, region, setUpBrowser, setUpDagwire, shows } from "./support.js";

const openPage = setUpBrowser();
const dagwire = setUpDagwire({ hosted: [orders, talker, markup, form, wide] });

async function failedRun() {
  await dagwire.client.variables.set("warehouse_state", "down");
  const run = await dagwire.client.runs.wait(await dagwire.client.runs.trigger(orders));
  expect(run.state).toBe("FAILED");
  return run;
}

test("on call: find the failure, read why, clear downstream and see it pass", async () => {
  const page = await openPage(dagwire.link);
  await link(page, "nightly_orders").waitFor();
  const run = await failedRun();
  await link(page, "1 failed").click();
  await shows(region(page, "Runs"), /Failed .* nightly_orders/);
  await expectAccessible(page);
  await link(page, "nightly_orders").click();

  await link(page, /^load, .*: Failed$/).click();
  const panel = region(page, "load");
  await shows(panel, "Error: The warehouse refused the connection.");
  await shows(region(page, "Log"), "Loading 1200 rows");
  await expectAccessible(page);

  await dagwire.client.variables.set("warehouse_state", "up");
  await button(panel, "Clear task").click();
  await shows(
    region(page, "Preview of the changes"),
    /^Task Now Afterwards load Failed Pending report Upstream failed Pending$/,
  );
  await expectAccessible(page);
  const { state, startedAt: firstStart } = (await dagwire.client.runs.get(run)) ?? {};
  expect([state, firstStart]).toEqual(["FAILED", expect.any(String)]);
  await button(page, "Clear and run again").click();

  await link(page, /^report, .*: Success$/).waitFor();
  await link(page, /^Run of .*: Success/).waitFor();
  await shows(region(page, "Log"), "Loaded");
  // The run's duration still counts from its first start.
  expect((await dagwire.client.runs.get(run))?.startedAt).toBe(firstStart);
  await link(panel, "Attempts").click();
  await shows(
    region(page, "Attempts"),
    /^Attempt 2 Success .* Version 1 .* Attempt 1 Failed .* refused the connection\.$/,
  );
  await link(panel, "Attempt 1").click();
  await shows(region(page, "Log"), "refused the connection");

  await button(panel, "Clear task").click();
  await button(page, "Clear and run again").click();
  await expect.poll(() => panel.getByLabel("Attempt", { exact: true }).inputValue()).toBe("3");
});

test("marking a failed task previews its effect, and what follows it runs", async () => {
  const run = await failedRun();
  const page = await openPage(dagwire.linkTo(`/runs/${run.id}`));
  await link(page, "load").click();
  await button(page, "Mark task").click();
  await shows(region(page, "Preview of the changes"), "load Failed Success report Upstream failed Pending");
  await page.getByLabel("Downstream").check();
  await shows(region(page, "Preview of the changes"), "load Failed Success report Upstream failed Success");
  await button(page, "Mark as success").click();
  await shows(region(page, "load"), "Marked by admin");
  await shows(link(region(page, "Graph"), /^report/), "Success");
  expect((await dagwire.client.runs.wait(run)).state).toBe("SUCCESS");
});

test("a log follows its task, lets go for a search, and a waiting task says why until the run is cancelled", async () => {
  const run = await dagwire.client.runs.trigger(talker);
  const page = await openPage(dagwire.linkTo(`/runs/${run.id}?task=talk`));
  const log = region(page, "Log");
  await shows(log, "line 2000");
  say("\u001b[32mfresh\u001b[0m output");
  await shows(log, /2001 \d\d:\d\d:\d\d fresh output$/);

  await page.getByLabel("Search the log").fill("(NEEDLE");
  await shows(region(page, "talk"), "1 of 4");
  await shows(log.locator("[aria-current]"), "line 8 (needle)");
  await page.keyboard.press("Enter");
  await shows(log.locator("[aria-current]"), "line 508 (needle)");
  await page.getByLabel("Search the log").fill("line 1008 ");
  await shows(log.locator("[aria-current]"), "line 1008");
  await log.evaluate((element) => element.scrollTo(0, 0));
  await log.locator("[aria-current]").waitFor({ state: "detached" });
  await button(page, "Next match").click();
  await shows(log.locator("[aria-current]"), "line 1008");
  say("later");
  await page.getByLabel("Search the log").fill("");
  await shows(region(page, "talk"), "2,002 lines");
  expect(await log.innerText()).toContain("line 1008");
  await button(page, "Follow the end").click();
  await shows(log, /later$/);
  await log.hover();
  await page.mouse.wheel(0, -2_000);
  await page.getByRole("button", { name: "Follow the end", pressed: false }).waitFor();
  await shows(log, "line 1890");
  await page.mouse.wheel(0, 4_000);
  await page.getByRole("button", { name: "Follow the end", pressed: true }).waitFor();

  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download the log").click()]);
  expect(await readFile(await download.path(), "utf8")).toMatch(/^line 1\n.*\nlater\n$/s);
  expect(download.suggestedFilename()).toBe(`${run.id}-talk-attempt-1.log`);

  await link(region(page, "Graph"), /^listen/).click();
  await shows(region(page, "listen"), "It waits for talk");
  await button(page, "Cancel run").click();
  await button(page.getByRole("dialog"), "Cancel run").click();
  await shows(region(page, "listen"), /^listen Cancelled/);
});

test("the trigger form follows the params schema, and keeps what was typed when the server refuses it", async () => {
  const page = await openPage(dagwire.link);
  await button(page, "Trigger form").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("customer").fill("ab");
  await dialog.getByLabel("region").selectOption("apac");
  await dialog.getByLabel("dryRun").uncheck();
  await dialog.getByLabel("files").fill('["a"');
  await button(dialog, "Trigger").click();
  await shows(dialog.getByRole("alert"), "files is not valid JSON");
  await dialog.getByLabel("files").fill('["a"]');
  await button(dialog, "Trigger").click();
  await shows(dialog.getByRole("alert"), "customer");

  await button(dialog, "Edit as JSON").click();
  await dialog.getByLabel("Params").fill((await dialog.getByLabel("Params").inputValue()).replace('"ab"', '"acme"'));
  await button(dialog, "Edit as a form").click();
  await dialog.getByLabel("Logical date").fill("2026-03-04T05:06");
  await button(dialog, "Trigger").click();
  await page.getByRole("heading", { name: "2026-03-04 05:06:00" }).waitFor();
  const run = await dagwire.client.runs.get(page.url().split("/").at(-1) as string);
  expect(run?.params).toEqual({ customer: "acme", rows: 10, region: "apac", dryRun: false, files: ["a"] });
});

test("markup in descriptions, docs, logs, errors and XComs stays text", async () => {
  const run = await dagwire.client.runs.wait(await dagwire.client.runs.trigger(markup));
  const page = await openPage(dagwire.link);
  for (const path of [
    "/",
    `/runs/${run.id}?task=write`,
    `/runs/${run.id}?task=write&tab=xcoms`,
    "/browse/xcoms?dag=markup",
    "/dags/markup/graph?task=write",
    "/dags/markup/docs",
  ]) {
    const response = await page.goto(dagwire.url + path);
    expect(response?.headers()["content-security-policy"]).not.toContain("unsafe");
    await shows(path.endsWith(`${run.id}?task=write`) ? region(page, "Log") : page.getByRole("main"), MARKUP);
    expect(await page.getByRole("main").locator("img, b, i").count()).toBe(0);
  }
  await shows(region(page, "Docs").locator("strong"), "book");
});

test("large views draw only what is in sight, and the keyboard and paging reach the rest", async () => {
  const run = await dagwire.client.runs.wait(await dagwire.client.runs.trigger(wide));
  const page = await openPage(dagwire.linkTo("/dags/wide"));
  await link(page, /^Run of/).focus();
  expect(await region(page, "Runs by tasks").getByRole("link").count()).toBeLessThan(40);
  for (let row = 0; row < 40; row++) await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await region(page, "step_38").waitFor();
  await page.keyboard.press("Escape");
  await region(page, "step_38").waitFor({ state: "detached" });
  expect(await page.locator(":focus").getAttribute("aria-label")).toMatch(/^step_38,/);

  await page.goto(`${dagwire.url}/dags/wide?run=${run.id}&task=step_300`);
  await link(page, /^step_300,/).waitFor();

  await page.goto(`${dagwire.url}/runs/${run.id}?task=each`);
  await shows(link(region(page, "Graph"), /^each/), "450 mapped");
  expect(await region(page, "Graph").getByRole("link").count()).toBeLessThan(60);
  await button(page, "Fit the graph").click();
  await expect.poll(() => region(page, "Graph").getByRole("link").count()).toBe(402);
  const instances = region(page, "Mapped instances");
  await instances.hover();
  await expect.poll(() => page.mouse.wheel(0, 20_000).then(() => instances.innerText())).toContain("[449]");
  await page.getByLabel("State of the instance").selectOption("Failed");
  await shows(instances.getByRole("link"), /^\[444\]$/);
  await button(page, "Clear task").click();
  await shows(region(page, "Preview of the changes"), /^Task Now Afterwards each\[444\] Failed Pending$/);
  await page.keyboard.press("Escape");
  await link(instances, "[444]").click();
  await shows(region(page, "each[444]"), "Item 444 is malformed.");
});
