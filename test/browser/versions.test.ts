import { expect, test } from "vitest";
import { button, expectAccessible, link, region, setUpBrowser, setUpDagwire, shows } from "./support.js";

const openPage = setUpBrowser();
const dagwire = setUpDagwire({});

const etl = (options: string) => `import { dag } from "dagwire";
import { rate } from "./lib/rate.js";
export default dag("etl", {}, (d) => {
  const extract = d.task("extract", { run: () => rate });
  d.task("load", { ${options}, run: () => 1 });
});
`;

test("a version shows its source and its difference from any other, and can be pinned", async () => {
  const { project, client } = dagwire;
  const reaches = (number: number) =>
    expect.poll(async () => (await client.dags.get("etl"))?.version.number).toBe(number);
  project.write("lib/rate.ts", "export const rate = 1; // <b>old</b>\n");
  project.write("etl.ts", etl("after: extract"));
  await reaches(1);
  project.write("etl.ts", etl("retries: 2"));
  await reaches(2);
  project.write("lib/rate.ts", "export const rate = 2;\n");

  const page = await openPage(dagwire.linkTo("/dags/etl/versions"));
  const [main, dialog, versions] = [page.getByRole("main"), page.getByRole("dialog"), region(page, "Versions")];
  await shows(
    versions,
    /Version 3 current Changed lib\/rate\.ts .* Removed extract → load\. Changed retries\S* of load, etl\.ts/,
  );
  await link(versions, "Version 3").click();
  await shows(region(page, "Changes"), /^lib\/rate\.ts Changed .* -export const rate = 1;.* \+export const rate = 2;$/);
  await page.getByLabel("Compare with version").fill("1");
  await shows(region(page, "Changes"), /^Dependencies - extract → load Option retries.* \+ 2 etl\.ts/);
  await expectAccessible(page);

  await link(versions, "Version 1").click();
  await page.getByLabel("File", { exact: true }).selectOption("lib/rate.ts");
  await shows(region(page, "Source"), "export const rate = 1; // <b>old</b>");
  await button(page, "Pin this version").click();
  await button(dialog, "Pin").click();
  await shows(main, "Pinned to version 1. New runs do not use version 3");
  await shows(versions, /Version 1 pinned First version Brought back on/);
  await button(main, "Lift the pin").click();
  await button(dialog, "Lift the pin").click();
  await reaches(3);

  project.write("etl.ts", 'throw new Error("Half written");');
  await shows(main, /Its file failed to load\. Version 3 stays in service.*Half written/);
});

test("an unfinished run is upgraded after a preview, and each attempt names its version", async () => {
  const { project, client } = dagwire;
  const source = (body: string, more = "") => `import { dag } from "dagwire";
    export default dag("charge", {}, (d) => {
      d.task("pay", { retries: 1, retryDelay: "1h", run: () => { ${body} } });
      ${more}
    });`;
  project.write("charge.ts", source('throw new Error("Bug");'));
  await expect.poll(() => client.dags.get("charge")).not.toBeNull();
  const run = await client.runs.trigger("charge");
  const page = await openPage(dagwire.linkTo(`/runs/${run.id}?task=pay&tab=attempts`));
  await shows(region(page, "pay"), "Up for retry");
  project.write("charge.ts", source("return 1;", 'd.task("receipt");'));
  await button(page, "Upgrade to version 2").click();
  await shows(region(page, "Preview of the changes"), "receipt New to this run");
  await shows(page.getByRole("dialog"), "1 run of charge will move from version 1 to 2.");
  await expectAccessible(page);
  await page.goto(`${dagwire.url}/dags/charge/versions?version=2`);
  await button(page, "Upgrade runs to it").click();
  await shows(region(page, "Preview of the changes"), `receipt In run ${run.id}`);
  await button(page, "Upgrade 1 run").click();
  await shows(page.getByRole("status"), "Upgraded 1 run.");
  await page.goto(`${dagwire.url}/runs/${run.id}?task=pay&tab=attempts`);
  await shows(region(page, "Attempts"), /^Attempt 2 Success .* Version 2 .* Attempt 1 Failed .* Version 1 /);
});
