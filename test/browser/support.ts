import { fileURLToPath } from "node:url";
import axe from "axe-core";
import { type Dag, startWorker } from "dagwire";
import { type Client, createClient } from "dagwire/client";
import type { Browser, Locator, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { createProject, spawnCommand } from "../runner/project.js";
import { launchChromium } from "./chromium.js";

export const EXAMPLES = fileURLToPath(new URL("../../dags", import.meta.url));

/** One browser for the file's tests. Each page fails its test if it logs an error or asks another host for anything. */
export function setUpBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  return async function openPage(address: string, { tolerated }: { tolerated?: RegExp } = {}) {
    // A test that serves TLS has a certificate of its own making.
    const context = await browser.newContext({
      viewport: { width: 1366, height: 768 },
      timezoneId: "UTC",
      ignoreHTTPSErrors: true,
    });
    context.setDefaultTimeout(30_000);
    const page = await context.newPage();
    const faults: string[] = [];
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on(
      "request",
      (request) => new URL(request.url()).origin === new URL(address).origin || faults.push(request.url()),
    );
    onTestFinished(async () => {
      const unexpected = faults.filter((fault) => !tolerated?.test(fault));
      await context.close();
      expect(unexpected).toEqual([]);
    });
    await page.goto(address);
    return page;
  };
}

/** `dagwire start` for the file's tests, on `dags` or an empty folder, with `hosted` in this process. */
export function setUpDagwire({ dags, hosted = [] }: { dags?: string; hosted?: Dag[] }) {
  const project = createProject();
  const stops: (() => unknown)[] = [project.remove];
  const dagwire = {
    project,
    url: "",
    token: "",
    client: undefined as unknown as Client,
    /** As the server printed it. */
    link: "",
    linkTo: (path: string, token?: string) => `${dagwire.url}${path}#token=${token ?? dagwire.token}`,
  };
  beforeAll(async () => {
    const command = spawnCommand(project, ["start", "--port", "0", "--dags", dags ?? project.dags]);
    stops.push(command.kill);
    const [link = "", url = "", token = ""] = await command.printed(/(http:\S+?)\/?#token=(\S+)\s/);
    Object.assign(dagwire, { link: link.trim(), url, token, client: createClient({ url, token }) });
    stops.push(() => dagwire.client.close());
    if (hosted.length === 0) return;
    const worker = await startWorker({ url, token, dags: hosted });
    stops.push(() => worker.stop({ grace: "0s" }));
  });
  afterAll(async () => {
    for (const stop of stops.reverse()) await stop();
  });
  return dagwire;
}

export const link = (within: Page | Locator, name: string | RegExp) => within.getByRole("link", { name, exact: true });
export const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });
export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

/** Waits until the element's text, with its white space collapsed, holds this. */
export function shows(locator: Locator, text: string | RegExp) {
  return expect.poll(async () => (await locator.allInnerTexts()).join(" ").replace(/\s+/g, " ")).toMatch(text);
}

/** Gives the function that counts how often a query has been sent, from the page's next load on. */
export function recordReads(page: Page) {
  const sent: string[] = [];
  page.on("request", (request) => sent.push(request.postData() ?? ""));
  page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => sent.push(String(payload))));
  return (name: string) => sent.filter((text) => text.includes(`query ${name}(`)).length;
}

export async function expectAccessible(page: Page) {
  await expect.poll(() => page.getByRole("progressbar").count()).toBe(0);
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'] })");
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(
    serious.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`)),
    page.url(),
  ).toEqual([]);
}
