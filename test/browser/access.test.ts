import { expect, onTestFinished, test } from "vitest";
import { startTestServer } from "../support/server.js";
import { form, orders } from "./dags.js";
import { button, expectAccessible, link, region, setUpBrowser, setUpDagwire, shows } from "./support.js";

const openPage = setUpBrowser();
const dagwire = setUpDagwire({ hosted: [orders] });

test("a pasted token signs in, a wrong one says why, and signing out forgets it", async () => {
  const page = await openPage(`${dagwire.url}/runs`);
  await expectAccessible(page);
  const { secret } = await dagwire.client.tokens.create({ name: "fleet", role: "WORKER" });
  for (const [token, problem] of [
    ["wrong", "refused this token"],
    [secret, "for a worker"],
  ] as const) {
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
    await shows(page.getByRole("alert"), problem);
  }
  await page.getByLabel("Token").fill(` ${dagwire.token} `);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Runs", exact: true }).waitFor();
  await page.reload();
  await button(page, "Sign out").click();
  await page.reload();
  await page.getByLabel("Token").waitFor();
  expect(await page.evaluate("JSON.stringify(localStorage)")).not.toContain(dagwire.token);
});

test("a viewer gets no controls, and is signed out when the token is revoked", async () => {
  const run = await dagwire.client.runs.wait(await dagwire.client.runs.trigger(orders));
  const { id, secret } = await dagwire.client.tokens.create({ name: "reader", role: "VIEWER" });
  const page = await openPage(dagwire.linkTo("/dags/nightly_orders", secret));
  expect(await page.getByRole("switch").isDisabled()).toBe(true);
  expect(await button(page, "Trigger").count()).toBe(0);
  await shows(page.getByRole("navigation", { name: "Sections" }), /Workers$/);

  await page.goto(`${dagwire.url}/runs/${run.id}?task=load`);
  await shows(region(page, "Log"), "Loading");
  expect(await page.getByRole("button", { name: /^(Clear|Mark)/ }).count()).toBe(0);
  await page.goto(`${dagwire.url}/admin/audit`);
  await shows(page.getByRole("main"), "Your token cannot open Audit log");

  await dagwire.client.tokens.revoke(id);
  await shows(page.getByRole("alert"), "expired or been revoked");
});

test("a revoked token signs out only its own tab, and signing out leaves nothing in any", async () => {
  const { id, secret } = await dagwire.client.tokens.create({ name: "guest", role: "VIEWER" });
  const admin = await openPage(dagwire.link);
  await button(admin, "Sign out").waitFor();
  const guest = await admin.context().newPage();
  await guest.goto(dagwire.linkTo("/", secret));
  await button(guest, "Sign out").waitFor();
  await dagwire.client.tokens.revoke(id);
  await shows(guest.getByRole("alert"), "expired or been revoked");

  await guest.getByLabel("Token").fill(dagwire.token);
  await guest.keyboard.press("Enter");
  await button(guest, "Sign out").waitFor();
  const run = await dagwire.client.runs.wait(await dagwire.client.runs.trigger(orders));
  await admin.locator(`a[href*="${run.id}"]`).click();
  await button(admin, "Mark run").click();
  await button(admin, "Mark as success").click();
  await shows(admin.getByRole("status"), "Marked");
  await button(admin, "Sign out").click();
  await guest.getByLabel("Token").waitFor();
  await admin.getByLabel("Token").fill(dagwire.token);
  await admin.keyboard.press("Enter");
  await button(admin, "Sign out").waitFor();
  expect(await admin.getByRole("status").innerText()).toBe("");
});

test("while the server is away a notice shows and nothing is done, and the view is live again afterwards", async () => {
  const server = await startTestServer({ dags: [form] });
  onTestFinished(server.stop);
  const page = await openPage(`${server.url}/dags/form#token=${server.token}`, {
    tolerated: /WebSocket connection .* failed/,
  });
  await shows(page.getByRole("main"), "No runs yet");
  await button(page, "Trigger").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("customer").fill("offline");
  await server.restart(async () => {
    await shows(dialog, "The server is out of reach");
    expect(await button(dialog, "Trigger").isDisabled()).toBe(true);
    await page.keyboard.press("Enter");
    await page.keyboard.press("Escape");
    await button(page, "Trigger").click();
    await shows(page.getByRole("status"), "nothing was done");
    await button(page, "Dismiss").click();
    await page.getByRole("switch").click();
    await shows(page.getByRole("status"), "nothing was done");
    await shows(page.getByRole("alert"), "Disconnected");
    await shows(page.getByRole("main"), "No runs yet");
  });
  await server.gql('mutation { runTrigger(dagId: "form", input: { params: { customer: "acme" } }) { created } }');
  await link(page, /^start, .*: Success$/).waitFor();
  expect(await page.getByRole("alert").count()).toBe(0);
  const { data } = await server.gql('{ dag(id: "form") { paused runs { totalCount } } }');
  expect(data.dag).toEqual({ paused: false, runs: { totalCount: 1 } });
});

test("the explorer says why a subscription failed", async () => {
  const page = await openPage(`${dagwire.url}/explorer`, { tolerated: /status of 401/ });
  await page.evaluate(`localStorage.setItem("graphiql:query", 'subscription { runEnded(id: "nothing") { id } }')`);
  for (const [token, reason] of [
    [dagwire.token, "RUN_NOT_FOUND"],
    ["wrong", /"message": ".*token/],
  ] as const) {
    await page.getByLabel("Token").fill(token);
    await button(page, "Connect").click();
    await page.getByRole("button", { name: /^Execute query/ }).click();
    await shows(region(page, "Result Window"), reason);
    await page.reload();
  }
});
