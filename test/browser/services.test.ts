// What the console shows of the features that services use.
import { dag } from "dagwire";
import { expect, test } from "vitest";
import { z } from "zod";
import { button, expectAccessible, link, region, setUpBrowser, setUpDagwire, shows } from "./support.js";

const order = dag("order", { params: z.object({ orderId: z.string() }) }, (d) =>
  d.receive("outcome", {
    key: "orderId",
    messages: { paid: z.object({ amount: z.number() }), declined: z.object({}) },
  }),
);
const sync = dag("sync", {}, (d) => void d.task("copy"));

const openPage = setUpBrowser();
const dagwire = setUpDagwire({ hosted: [order, sync] });

test("a run that waits for a message is sent one, and the list shows where it went", async () => {
  const run = await dagwire.client.runs.trigger(order, { params: { orderId: "o-17" } });
  const page = await openPage(dagwire.linkTo(`/runs/${run.id}`));
  await button(page, "Send a message").click();
  await page.getByLabel("Name").selectOption("paid");
  await page.getByLabel("Payload").fill('{"amount": 5}');
  await button(page, "Send").click();
  await shows(link(region(page, "Graph"), /^outcome/), "Success");
  await button(page, "Clear run").click();
  await page.getByLabel("Wait for new messages").check();
  await button(page, "Clear and run again").click();
  await button(page, "Send a message").waitFor();
  await link(page, "Messages").click();
  await shows(region(page, "Messages"), 'paid o-17 order Delivered to outcome {"amount":5}');
  await expectAccessible(page);
});

test("named schedules are listed with their runs, paused and deleted", async () => {
  const { schedules } = dagwire.client;
  const page = await openPage(dagwire.linkTo("/dags/sync"));
  await schedules.set("sync", "acme", { schedule: "0 6 * * *", timezone: "Asia/Tokyo", params: { plan: "gold" } });
  await schedules.set("sync", "trial", { schedule: "@once" });
  await link(page, "Schedules").click();
  const list = region(page, "Schedules");
  await shows(list, 'acme Daily at 06:00 (Asia/Tokyo) {"plan":"gold"}');
  await expectAccessible(page);
  await page.getByRole("switch", { name: "acme" }).click();
  await shows(list, '{"plan":"gold"} Paused');
  await button(page, "Delete acme").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect.poll(() => list.innerText()).not.toContain("acme");
  await link(list, /^Success/).click();
  await shows(page.getByRole("main"), "Type Schedule trial");
});
