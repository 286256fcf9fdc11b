import { expect, test } from "vitest";
import { daily } from "./dags.js";
import { button, link, region, setUpBrowser, setUpDagwire, shows } from "./support.js";

const openPage = setUpBrowser();
const dagwire = setUpDagwire({ hosted: [daily] });

test("a backfill says what holds it, and is paused, cancelled, paged through and repaired", async () => {
  const page = await openPage(dagwire.linkTo("/dags/daily/backfills"));
  const [dialog, backfills] = [page.getByRole("dialog"), region(page, "Backfills")];
  const startOnPausedDag = async () => {
    await button(page, "Backfill").click();
    await shows(dialog, "This DAG is paused");
    await dialog.getByLabel("First day").fill("2025-01-01");
    await dialog.getByLabel("Last day").fill("2025-03-01");
    await shows(dialog, "60 intervals");
    await button(dialog, "Start backfill").click();
    await shows(backfills, "DAG paused 0 of 60 done");
  };

  await startOnPausedDag();
  for (const width of [360, 600, 800, 1366]) {
    await page.setViewportSize({ width, height: 768 });
    await shows(backfills, /State .* DAG paused 0 of 60 done(?! 0 of)/);
    const state = backfills.getByText("DAG paused");
    expect(await state.evaluate((text) => text.scrollWidth - text.clientWidth), `cut at ${width}`).toBe(0);
    expect(await backfills.evaluate((table) => table.scrollWidth - table.clientWidth), `wider than ${width}`).toBe(0);
  }
  await button(page, "Cancel the backfill").click();
  await shows(dialog, "Its active runs are cancelled too");
  await button(dialog, "Cancel backfill").click();
  await shows(backfills, "Cancelled");

  await startOnPausedDag();
  await button(page, "Pause the backfill").click();
  await shows(backfills, "Paused 0 of 60 done");
  await page.getByRole("switch").click();
  await button(page, "Resume the backfill").click();
  await shows(backfills, "Completed 60 of 60 done, 1 failed");

  const failure = link(page, /^Run of 2025-03-01.*: Failed/);
  await link(page, "Grid").click();
  await button(page, "Older").click();
  await link(page, /^Run of 2025-01-01/).waitFor();
  await page.goBack();
  await failure.waitFor();
  await button(page, "Older").click();
  await failure.waitFor({ state: "detached" });
  await page.getByLabel("State of the run").selectOption("Failed");
  await failure.click();

  await button(page, "Mark run").click();
  await shows(dialog, /failed ones too.* total Failed Success/);
  await button(dialog, "Mark as success").click();
  await shows(page.getByRole("status"), "Marked the run as success. 1 task instance changed.");
  await button(page, "Clear run").click();
  await shows(dialog, "total Success Pending");
  await button(dialog, "Clear and run again").click();
  await shows(page.getByRole("main"), "total failed: No data.");
  expect(await dialog.count()).toBe(0);
});
