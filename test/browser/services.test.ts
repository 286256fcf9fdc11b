// What the console shows of the features that services use.
import { dag } from "dagwire";
import { test } from "vitest";
import { z } from "zod";
import { button, expectAccessible, link, region, setUpBrowser, setUpDagwire, shows } from "./support.js";

const order = dag("order", { params: z.object({ orderId: z.string() }) }, (d) =>
  d.receive("outcome", {
    key: "orderId",
    messages: { paid: z.object({ amount: z.number() }), declined: z.object({}) },
  }),
);

const openPage = setUpBrowser();
const dagwire = setUpDagwire({ hosted: [order] });

test("a run that waits for a message is sent one, and the list shows where it went", async () => {
  const run = await dagwire.client.runs.trigger(order, { params: { orderId: "o-17" } });
  const page = await openPage(dagwire.linkTo(`/runs/${run.id}`));
  await button(page, "Send a message").click();
  await page.getByLabel("Name").selectOption("paid");
  await page.getByLabel("Payload").fill('{"amount": 5}');
  await button(page, "Send").click();
  await shows(link(region(page, "Graph"), /^outcome/), "Success");
  await link(page, "Messages").click();
  await shows(region(page, "Messages"), 'paid o-17 order Delivered to outcome {"amount":5}');
  await expectAccessible(page);
});
