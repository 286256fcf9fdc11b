import { dag } from "dagwire";
import { expect, test } from "vitest";
import { z } from "zod";
import { launchFirefox } from "./firefox.js";
import { setUpDagwire } from "./support.js";

const greeting = dag("greeting", { params: z.object({ name: z.string() }) }, (d) => {
  const greet = d.task("greet", {
    run(_, { params, attempt, log }) {
      log(`Hello, ${params.name}`);
      if (attempt === 1) throw new Error("Nobody is home.");
    },
  });
  d.task("leave", { after: greet, run: () => "gone" });
});

const dagwire = setUpDagwire({ hosted: [greeting] });

const DIALOG = "//dialog";
const named = (tag: string, name: string) => `//${tag}[normalize-space()="${name}"]`;
const region = (name: string) => `//*[@aria-label="${name}"]`;
const node = (taskId: string) => `${region("Graph")}//a[starts-with(normalize-space(), "${taskId}")]`;

test("in Firefox, a person signs in, triggers a run, reads its failure and repairs it", async () => {
  const page = await launchFirefox();
  await page.goto(dagwire.link);
  await page.shows("//h1", "DAGs");
  expect(await page.url()).toBe(`${dagwire.url}/`);

  await page.click(named("a", "greeting"));
  await page.shows("//h1", "greeting");
  await page.click(named("button", "Trigger"));
  await page.type(`${DIALOG}//*[self::input or self::textarea]`, "Zoë");
  await page.click(DIALOG + named("button", "Trigger"));
  await page.shows(node("leave"), "Upstream failed");
  await page.shows("//main", "greet failed: Nobody is home.");

  await page.click(node("greet"));
  await page.shows(region("Log"), "Hello, Zoë");
  await page.click(named("button", "Clear task"));
  await page.shows(region("Preview of the changes"), /greet.*leave/);
  await page.click(`${DIALOG + named("button", "Clear and run again")}[not(@disabled)]`);
  await page.shows(node("leave"), "Success");

  await page.reload();
  await page.click(named("a", "greeting"));
  await page.click('//a[starts-with(@aria-label, "leave") and contains(@aria-label, ": Success")]');
  await page.click(named("a", "XComs").replace("//", "//main//"));
  await page.shows(region("XComs"), 'return_value "gone"');
});
