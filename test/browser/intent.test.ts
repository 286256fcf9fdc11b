// The console does what the person meant: forms, clicks and the place in a list.
import { dag } from "dagwire";
import { expect, test } from "vitest";
import { z } from "zod";
import { button, expectAccessible, link, region, setUpBrowser, setUpDagwire, shows } from "./support.js";

const params = z.object({ query: z.string().default("one\ntwo"), title: z.string(), owner: z.email().nullable() });
const report = dag("report", { params }, (d) => void d.approval("sign", { answer: z.enum(["ship", "hold"]) }));
const monthly = dag(
  "monthly",
  { schedule: "0 1 1 * *", timezone: "Asia/Tokyo", startDate: "2025-01-01", paused: true },
  (d) => void d.task("close"),
);
const many = Array.from({ length: 120 }, (_, index) => dag(`item_${100 + index}`, {}, (d) => void d.task("start")));

const openPage = setUpBrowser();
const dagwire = setUpDagwire({ hosted: [report, monthly, ...many] });

test("forms give exactly what was typed", async () => {
  const page = await openPage(dagwire.linkTo("/dags/report"));
  const dialog = page.getByRole("dialog");
  await button(page, "Trigger").click();
  await shows(dialog, /query title required owner required/);
  await dialog.getByLabel("query").selectText();
  await page.keyboard.type("select 1");
  await dialog.getByLabel("title").fill("pasted\nlines");
  await dialog.getByLabel("owner is null").check();
  await dialog.getByLabel("owner", { exact: true }).fill("ada");
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await shows(dialog.getByRole("alert"), /owner.*valid email/);
  await page.keyboard.type("@example.com");
  await page.keyboard.press("Enter");

  await button(page, "Answer").click();
  await dialog.getByLabel("Answer").selectOption("hold");
  await button(dialog, "Send answer").click();
  const run = await dagwire.client.runs.wait(page.url().split("/").at(-1) as string);
  expect((await dagwire.client.runs.get(run))?.params).toEqual({
    query: "select 1",
    title: "pasted\nlines",
    owner: "ada@example.com",
  });
  expect(await dagwire.client.xcoms.get({ runId: run.id, taskId: "sign" })).toMatchObject({
    value: { answer: "hold" },
  });
});

test("a backfill takes whole days, lists its dates in the DAG's zone, and previews an overlap as refused", async () => {
  const page = await openPage(dagwire.linkTo("/dags/monthly"));
  const dialog = page.getByRole("dialog");
  await button(page, "Backfill").click();
  await expectAccessible(page);
  expect(await dialog.getByRole("alert").count()).toBe(0);
  await dialog.getByLabel("First day").fill("2025-02-01");
  await dialog.getByLabel("Last day").fill("2025-03-01");
  await shows(region(page, "Intervals"), "2025-02-01 01:00:00 UTC+9 New run 2025-03-01 01:00:00 UTC+9 New run");
  await button(dialog, "Start backfill").click();
  await shows(region(page, "Backfills"), /2025-02-01 \S+ UTC\+9 to 2025-03-01/);

  await button(page, "Backfill").click();
  await dialog.getByLabel("First day").fill("2025-03-01");
  await dialog.getByLabel("Last day").fill("2025-05-01");
  await shows(dialog.getByRole("alert"), /backfill/i);
  expect(await button(dialog, "Start backfill").isDisabled()).toBe(true);
});

test("no click acts on a row that has moved under the pointer", async () => {
  const page = await openPage(dagwire.linkTo("/?status=active&q=item_10"));
  const switchOf = (id: string) => page.getByRole("switch", { name: id });
  const press = async (clickCount: number) => {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
  };
  await switchOf("item_100").click();
  await switchOf("item_100").waitFor({ state: "detached" });
  await press(2);

  await dagwire.client.dags.pause("item_101");
  await switchOf("item_101").waitFor({ state: "detached" });
  await press(1);
  await shows(page.getByRole("status"), "The list moved");

  await switchOf("item_105").click();
  await switchOf("item_105").waitFor({ state: "detached" });
  await page.getByLabel("Status").selectOption("Paused");
  await shows(region(page, "DAGs").getByRole("link"), /^item_100 item_101 item_105$/);
});

test("Back returns to the place in a list, and a search goes to its start", async () => {
  const page = await openPage(dagwire.link);
  const list = region(page, "DAGs");
  const top = () => list.evaluate((element) => element.scrollTop);
  await expect.poll(() => list.evaluate((element) => element.scrollTo(0, 4000)).then(top)).toBe(4000);
  await link(page, "item_180").click();
  await shows(page.getByRole("main"), "No runs yet");
  await page.goBack();
  await expect.poll(top).toBe(4000);
  await page.getByLabel("Search DAGs").fill("item");
  await expect.poll(top).toBe(0);
});
