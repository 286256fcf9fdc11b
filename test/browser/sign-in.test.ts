import { expect, onTestFinished, test, vi } from "vitest";
import { serveWithProvider } from "../sign-in/provider.js";
import { button, expectAccessible, link, region, setUpBrowser, shows } from "./support.js";

const openPage = setUpBrowser();
const BEGIN = "Continue with single sign-on";

async function setUp(path = "/", options = {}) {
  const served = await serveWithProvider(options);
  const page = await openPage(served.server.url + path, {
    tolerated: new RegExp(`^${served.issuer}/|status of 40[013]`),
  });
  const signIn = async (login: string) => {
    await button(page, BEGIN).click();
    await page.getByLabel("Login").fill(login);
    await page.keyboard.press("Enter");
  };
  return { ...served, page, signIn };
}

test("a person signs in, comes back to the page that they asked for, and signs out for good", async () => {
  const { server, client, page, signIn } = await setUp("/dags/invoice?view=1");
  await button(page, BEGIN).waitFor();
  await expectAccessible(page);
  await signIn("id-clerk");
  await shows(page.getByRole("banner"), "clerk@example.com Operator and Viewer role");
  expect(page.url()).toBe(`${server.url}/dags/invoice?view=1`);
  await button(page, "Trigger").waitFor();
  await page.goto(`${server.url}/dags/payroll`);
  expect(await page.getByRole("switch").isDisabled()).toBe(true);
  expect(await button(page, "Trigger").count()).toBe(0);

  await button(page, "Sign out").click();
  await expect.poll(() => client.tokens.list().toArray()).toEqual([]);
});

test("a person in no mapped group gets nothing", async () => {
  const { client, page, signIn } = await setUp();
  await signIn("id-guest");
  await shows(page.getByRole("alert"), "guest@example.com is in no group that has access");
  expect(await client.tokens.list().toArray()).toEqual([]);
});

test("a replayed code and a forged state sign nobody in", async () => {
  const { server, client, page, signIn } = await setUp();
  const returning = page.waitForResponse(/\/auth\/callback/);
  await signIn("id-admin");
  const [callback, landing] = [(await returning).url(), (await returning).headers().location];
  await button(page, "Sign out").click();

  await page.goto(callback);
  await shows(page.locator("body"), "This sign-in has been used");
  await page.goto(landing);
  await shows(page.getByRole("alert"), "This sign-in has been used");
  await page.context().clearCookies();
  await button(page, BEGIN).click();
  await page.getByLabel("Login").waitFor();
  await page.goto(`${server.url}/auth/callback?code=any&state=forged`);
  await shows(page.locator("body"), "was begun in another browser");
  expect(await client.audit.list({ action: "signIn" }).toArray()).toHaveLength(1);
});

test("a sign-in expires", async () => {
  const { page, signIn } = await setUp();
  await signIn("id-admin");
  await button(page, "Sign out").waitFor();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 12 * 3_600_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  await page.reload();
  await shows(page.getByRole("alert"), "expired");
  await button(page, BEGIN).waitFor();
});

test("an admin makes and revokes tokens", async () => {
  const { server, page, signIn } = await setUp();
  await signIn("id-admin");
  await link(page, "Tokens").click();
  const dialog = page.getByRole("dialog");
  await button(page, "Add a token").click();
  await dialog.getByLabel("Name").fill("billing-service");
  await dialog.getByLabel("Role").selectOption("OPERATOR");
  await dialog.getByLabel("DAGs").fill("invoice, refund");
  await dialog.getByLabel("Outlives my sign-in").check();
  await expectAccessible(page);
  await button(dialog, "Create").click();
  const secret = await dialog.getByLabel("Secret").inputValue();
  const viewer = () => server.gql("{ viewer { role dagIds expiresAt } }", {}, secret);
  expect((await viewer()).data.viewer).toEqual({ role: "OPERATOR", dagIds: ["invoice", "refund"], expiresAt: null });
  await button(dialog, "Close").click();
  await shows(
    region(page, "Tokens"),
    /admin@example.com Sign-in of id-admin Admin .* billing-service Operator on invoice, refund .* Never/,
  );
  await expectAccessible(page);

  await button(page, "Revoke billing-service").click();
  await button(dialog, "Revoke").click();
  await button(page, "Revoke billing-service").waitFor({ state: "detached" });
  expect((await viewer()).status).toBe(401);
  await button(page, "Revoke admin@example.com").click();
  await button(dialog, "Revoke").click();
  await shows(page.getByRole("alert"), "Your sign-in has ended");
});
