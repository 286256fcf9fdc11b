import { dag } from "dagwire";
import { expect, test } from "vitest";
import { button, link, recordReads, region, setUpBrowser, setUpDagwire, shows } from "./support.js";

const bulky = dag("bulky", {}, (d) => d.task("make", { run: () => "x".repeat(300_000) }));

const openPage = setUpBrowser();
const dagwire = setUpDagwire({ hosted: [bulky] });

test("a large value is read only on request", async () => {
  const run = await dagwire.client.runs.wait(await dagwire.client.runs.trigger(bulky));
  const page = await openPage(dagwire.linkTo(`/runs/${run.id}`));
  await region(page, "Graph").waitFor();
  const reads = recordReads(page);
  await page.reload();
  await link(page, "Params and result").click();
  await button(page, "Trigger with these params").waitFor();
  expect(reads("RunResult")).toBe(0);
  await button(page, "Load all 300,002 characters").click();
  await shows(region(page, "Params and result"), /"x{49999} Download, with 250,002 more characters/);
});
