import { expect, test } from "vitest";
import { button, expectAccessible, link, region, setUpBrowser, setUpDagwire, shows } from "./support.js";

const openPage = setUpBrowser();
const dagwire = setUpDagwire({});

const producer = (task: string) => `import { dag } from "dagwire";
  export default dag("producer", { tags: ["sales"] }, (d) => d.task("${task}", { outlets: ["orders"], run: () => 42 }));
  export const other = dag("other", {}, (d) => void d.task("start"));`;

test("on a new server every section says what to do next, in the dark theme too", async () => {
  const page = await openPage(dagwire.link);
  await page.getByLabel("Theme").selectOption("dark");
  await page.reload();
  await shows(page.getByRole("main"), "No DAGs yet Save a file");
  expect(await page.evaluate("getComputedStyle(document.body).backgroundColor")).toBe("rgb(22, 23, 27)");
  const sections = {
    Runs: "No runs yet",
    Assets: "No assets yet",
    XComs: "No XComs yet",
    Messages: "No messages yet",
    Pools: "No pools yet",
    Workers: "Active",
    Connections: "No connections yet",
    Variables: "No variables yet",
    "Audit log": "Nothing has been changed yet",
  };
  for (const [name, text] of Object.entries(sections)) {
    await link(page, name).click();
    await shows(page.getByRole("main"), text);
    await expectAccessible(page);
  }
  await page.goto(`${dagwire.url}/runs/unknown`);
  await shows(page.getByRole("main"), "There is no such run");
});

test("a file's import error, its DAGs, versions, durations and assets appear as they happen", async () => {
  const page = await openPage(dagwire.link);
  await page.emulateMedia({ colorScheme: "dark" });
  dagwire.project.write("producer.ts", 'throw new Error("Half written");');
  await shows(page.getByRole("main"), /1 file failed to load.*producer\.ts.*Half written/);
  await expectAccessible(page);
  dagwire.project.write("producer.ts", producer("load"));
  await link(page, "sales").click();
  await shows(page.getByRole("row"), /Actions producer sales[^A-Z]*When triggered[^A-Z]*No runs\s*$/);
  await region(page, "Import errors").waitFor({ state: "detached" });

  await link(page, "producer").click();
  await link(page, "Durations").click();
  await dagwire.client.runs.trigger("producer");
  await shows(region(page, "Durations by task"), /Whole run [\d.]+m?s .* load [\d.]+m?s/);
  await expectAccessible(page);
  await link(page, "Versions").click();
  dagwire.project.write("producer.ts", producer("copy"));
  await shows(region(page, "Versions"), /Version 2 current Added copy\. Removed load\b.* Version 1 First version/);
  await dagwire.client.runs.wait(await dagwire.client.runs.trigger("producer"));
  await page.goto(`${dagwire.url}/dags/producer/durations?task=copy`);
  await link(page, /: No instance$/).waitFor();
  await link(page, "Grid").click();
  await link(page, /^load, .*: Success$/).waitFor();
  await link(page, /^copy, .*: No instance$/).waitFor();
  await expectAccessible(page);

  await link(page, "Assets").click();
  await link(page, "orders").click();
  await button(page, "Post an update").click();
  await page.getByLabel("Extra").fill('{"rows": 3}');
  await button(page, "Post update").click();
  await shows(region(page, "Updates"), /Posted {"rows":3} .* producer/);

  await page.goto(`${dagwire.url}/browse/assets?asset=nothing`);
  await shows(region(page, "nothing"), "There is no such asset");
  await page.goto(`${dagwire.url}/?tag=nothing`);
  await shows(page.getByLabel("Tag").locator(":checked"), "nothing (unknown)");

  dagwire.project.write("producer.ts", producer("copy").replace(/export default.*/, ""));
  await page.goto(`${dagwire.url}/dags/producer`);
  await shows(page.getByRole("main"), "removed");
  expect(await button(page, "Trigger").count()).toBe(0);
});

test("pools, connections and variables are added, edited and deleted, and secrets stay hidden", async () => {
  const page = await openPage(dagwire.linkTo("/browse/pools"));
  const dialog = page.getByRole("dialog");
  const save = async (action: string, fields: Record<string, string>) => {
    await button(page, action).click();
    for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label, { exact: true }).fill(value);
    await button(dialog, "Save").click();
  };

  await save("Add a pool", { Name: "warehouse", Slots: "4" });
  await shows(region(page, "Pools"), "warehouse 0 of 4");
  await save("Add a pool", { Name: "warehouse", Slots: "9" });
  await shows(dialog.getByRole("alert"), "exists already");
  await page.keyboard.press("Escape");
  await save("Edit warehouse", { Slots: "6" });
  await button(page, "Delete warehouse").click();
  await button(dialog, "Delete").click();
  await shows(page.getByRole("main"), "No pools yet");

  await link(page, "Connections").click();
  await save("Add a connection", {
    Id: "db",
    Type: "postgres",
    Host: "127.0.0.1",
    Password: "hunter-22",
    Extra: '{"sslmode":"require"}',
  });
  await save("Edit db", { Port: "6543" });
  await shows(region(page, "Connections"), "db postgres 127.0.0.1:6543");
  expect(await dagwire.client.connections.get("db")).toMatchObject({ hasPassword: true, extraKeys: ["sslmode"] });

  await link(page, "Variables").click();
  await save("Add a variable", { Key: "api_key", Value: "hunter-22" });
  await save("Add a variable", { Key: "region", Value: "emea" });
  await shows(region(page, "Variables"), /api_key Secret .* region emea/);
  await expectAccessible(page);

  await link(page, "Audit log").click();
  await shows(region(page, "Audit log"), /variableSet .* connectionSet .* poolDelete/);
  expect(await page.content()).not.toContain("hunter-22");
  await page.setViewportSize({ width: 375, height: 700 });
  await link(page, "poolSet").first().click();
  await shows(region(page, "Entry"), /Who \w+ Detail .*"slots": 6.*"before": .*4/);
});

test("a narrow screen gets a menu, and nothing scrolls sideways", async () => {
  const page = await openPage(dagwire.link);
  await page.setViewportSize({ width: 375, height: 700 });
  await button(page, "Menu").click();
  await link(page, "Workers").click();
  await shows(region(page, "Workers"), "Active");
  expect(
    await page.evaluate(
      "[...document.querySelectorAll('html, main, section')].filter((box) => box.scrollWidth > box.clientWidth).length",
    ),
  ).toBe(0);
  await expectAccessible(page);
});
