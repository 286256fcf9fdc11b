import { dag } from "dagwire";
import { expect, test } from "vitest";
import { button, expectAccessible, link, recordReads, region, setUpBrowser, setUpDagwire, shows } from "./support.js";

const bulky = dag("bulky", {}, (d) => d.task("make", { run: () => "x".repeat(300_000) }));

const leaky = dag("leaky", {}, (d) =>
  d.task("fetch", { run: async (_, { variable }) => `key=${await variable("api_key")}` }),
);

const chatty = dag("chatty", {}, (d) => {
  d.task("pack", {
    run: (_, { emit }) => {
      emit("packing");
      emit({ boxes: 2 });
      throw Object.assign(new Error("No tape."), { code: "OUT_OF_STOCK", item: "tape" });
    },
  });
});

const openPage = setUpBrowser();
const dagwire = setUpDagwire({ hosted: [bulky, leaky, chatty] });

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

test("a value that holds a secret says that it is masked, wherever it is shown", async () => {
  await dagwire.client.variables.set("api_key", "hunter-22");
  const run = await dagwire.client.runs.wait(await dagwire.client.runs.trigger(leaky));
  const page = await openPage(dagwire.linkTo(`/runs/${run.id}/details?task=fetch&tab=xcoms`));
  await shows(region(page, "Params and result"), /Result Masked\..* "key=\*\*\*"/);
  await shows(region(page, "XComs"), /return_value Masked\..* "key=\*\*\*"/);
  await expectAccessible(page);
  await page.goto(`${dagwire.url}/browse/xcoms?dag=leaky`);
  await shows(region(page, "XComs"), 'masked "key=***"');
});

test("a task shows its outputs, and its error's code and fields", async () => {
  const run = await dagwire.client.runs.trigger(chatty);
  const page = await openPage(dagwire.linkTo(`/runs/${run.id}?task=pack&tab=outputs`));
  await shows(region(page, "Outputs"), 'Value 2 1 {"boxes":2} 1 1 "packing"');
  await page.getByText("Fields").click();
  await shows(region(page, "Status"), /Error \(OUT_OF_STOCK\): No tape\. Fields { "item": "tape" }/);
});
