// The console in headless Chromium: first paint of its largest views, and its frames while the server is busy.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Client, createClient, type Dag, startWorker } from "dagwire";
import type { Browser, Page } from "playwright-core";
import { launchChromium } from "../test/browser/chromium.js";
import { writeFolder } from "./breadth/folder.js";
import { Churn, TRANSITIONS_PER_SECOND } from "./console/churn.js";
import { chatty, graph, grid, layer, listed, mapped, productive, SIZES } from "./console/dags.js";
import { figure, percentile, printTable, withSpread } from "./support/figures.js";
import { type BenchServer, launch } from "./support/server.js";
import { range } from "./support/sizes.js";
import { commandLine } from "./support/trial.js";

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 5);
const RECORD_MS = 5_000;
const PROBES = readFileSync(new URL("console/probes.js", import.meta.url), "utf8");

/** An address, and an element that is there only once the view shows its data, after a click on `button` if there is one. */
type View = [path: string, selector: string, button?: RegExp];
type Open = (view: View) => Promise<{ page: Page; paintMs: number }>;

const VIEWS = {
  list: (): View => ["/", ".run-strip a"],
  grid: (dagId: string): View => [`/dags/${dagId}?runs=100`, ".grid-cell svg"],
  graph: (runId: string): View => [`/runs/${runId}`, ".graph-node[data-state]"],
  gantt: (runId: string): View => [`/runs/${runId}/gantt`, ".gantt-row"],
};

/** Each page has an empty cache, and signs in by the link. */
function opener(browser: Browser, { url, token }: BenchServer): Open {
  return async ([path, selector, button]) => {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.addInitScript(`${PROBES}; globalThis.painted = paintOf(${JSON.stringify(selector)})`);
    await page.goto(`${url}${path}#token=${token}`, { waitUntil: "commit" });
    if (button) await page.getByRole("button", { name: button }).dispatchEvent("click");
    const paintMs = await Promise.race([
      page.evaluate<number>("painted"),
      setTimeout(60_000, undefined, { ref: false }),
    ]);
    if (paintMs === undefined) throw new Error(`${path} did not show ${selector}.`);
    return { page, paintMs };
  };
}

/** Gives the id of one of the runs. */
async function finishRuns(client: Client, dag: Dag, count = 1): Promise<string> {
  const runs = await client.runs.triggerMany(
    dag,
    range(count).map(() => ({})),
  );
  const ended = await Promise.all(runs.map((run) => client.runs.wait(run)));
  if (ended.some(({ state }) => state !== "SUCCESS")) throw new Error(`A run of ${dag.id} did not succeed.`);
  return runs[0]?.id as string;
}

async function featureViews(client: Client, server: BenchServer): Promise<Record<string, View>> {
  const folder = join(server.data, "deployed");
  for (const edition of [1, 2]) {
    writeFolder(folder, "deployed", SIZES.modules, edition);
    await commandLine(server, "deploy", folder);
  }
  await Promise.all(
    range(SIZES.entries).flatMap((order) => [
      client.messages.send(productive, "paid", { key: order, payload: { order } }),
      client.schedules.set(productive, `customer_${order}`, { schedule: "0 3 1 1 *", params: { order } }),
      client.tokens.create({ name: `service_${order}`, role: "VIEWER" }),
    ]),
  );
  const { id } = await client.runs.wait(await client.runs.trigger(productive, { params: { order: "none" } }));
  const [entries, modules, row] = [figure(SIZES.entries), figure(SIZES.modules), '[aria-rowindex="2"]'];
  return {
    [`List of ${entries} messages`]: ["/browse/messages", row],
    [`List of ${entries} named schedules`]: [`/dags/${productive.id}/schedules`, row],
    [`List of ${entries} tokens`]: ["/admin/tokens", row],
    [`Source of a version of ${modules} files`]: ["/dags/deployed/versions?version=2&tab=source", "pre.code"],
    [`Changes to ${modules} files and tasks`]: ["/dags/deployed/versions?version=2", "pre.code"],
    [`${figure(SIZES.outputs)} outputs, to the last`]: [
      `/runs/${id}?task=talk&tab=outputs`,
      `[title='{"row":${SIZES.outputs - 1}}']`,
    ],
    [`Value of ${figure(SIZES.valueRows)} rows, asked for whole`]: [
      `/runs/${id}?task=export&tab=xcoms`,
      "pre.code + button svg",
      /^Load all/,
    ],
  };
}

async function firstPaints(client: Client, server: BenchServer, open: Open): Promise<void> {
  const catalog = range(SIZES.dags).map(listed);
  await Promise.all(catalog.map((dag) => client.dags.register(dag)));
  await Promise.all(catalog.slice(0, 100).map((dag) => finishRuns(client, dag, 12)));
  await Promise.all(range(SIZES.assets / SIZES.assetsPerDag).map((index) => client.dags.register(layer(index))));
  await finishRuns(client, grid, SIZES.gridRuns);
  const mappedId = await finishRuns(client, mapped);
  const views: Record<string, View> = {
    [`List of ${figure(SIZES.dags)} DAGs`]: VIEWS.list(),
    [`Grid of ${SIZES.gridRuns} runs by ${SIZES.gridTasks} tasks`]: VIEWS.grid(grid.id),
    [`Graph of ${figure(SIZES.graphTasks)} tasks`]: VIEWS.graph(await finishRuns(client, graph)),
    [`Task mapped ${figure(SIZES.mapped)} times`]: [`/runs/${mappedId}?task=each`, ".panel:has(.chips .state) tbody a"],
    [`Lineage of ${figure(SIZES.assets)} assets`]: ["/browse/assets?view=lineage", ".graph-node"],
    [`Log of ${figure(SIZES.logLines)} lines, to its last`]: [
      `/runs/${await finishRuns(client, chatty)}?task=talk`,
      `.log [data-index="${SIZES.logLines - 1}"]`,
    ],
    [`Preview of clearing ${figure(SIZES.mapped)} instances`]: [`/runs/${mappedId}`, ".framed tbody tr", /^Clear run/],
    ...(await featureViews(client, server)),
  };
  const rows: string[][] = [];
  for (const [name, view] of Object.entries(views)) {
    const times: number[] = [];
    for (const _ of range(ROUNDS)) {
      const { page, paintMs } = await open(view);
      times.push(paintMs);
      await page.close();
    }
    rows.push([name, withSpread(times), figure(Math.max(...times))]);
  }
  printTable(
    `Console, from navigation with an empty cache to paint with data: ${ROUNDS} loads`,
    ["View", "Median ms (middle half)", "Slowest ms"],
    rows,
  );
}

interface Recording {
  gaps: number[];
  keys: number[];
  updates: number;
}

async function recordWhileScrolling(page: Page, key: string): Promise<Recording> {
  await page.locator(".table, .grid, .graph, .gantt").focus();
  const recording = page.evaluate<Recording>(`recordFor(${RECORD_MS})`);
  for (const end = performance.now() + RECORD_MS; performance.now() < end; await setTimeout(50))
    await page.keyboard.press(key);
  return recording;
}

async function responsiveness(client: Client, open: Open, churn: Churn): Promise<void> {
  const views = {
    "DAG list": VIEWS.list,
    Grid: () => VIEWS.grid(churn.dag.id),
    Graph: VIEWS.graph,
    "Gantt chart": VIEWS.gantt,
  };
  const rows: string[][] = [];
  for (const [name, viewOf] of Object.entries(views)) {
    const run = await client.runs.trigger(churn.dag);
    const { page } = await open(viewOf(run.id));
    const [{ gaps, keys, updates }, rate] = await churn.during(
      client,
      listed(0).id,
      recordWhileScrolling(page, name === "Graph" ? "ArrowRight" : "ArrowDown"),
    );
    const perSecond = (count: number): number => (count * 1_000) / RECORD_MS;
    rows.push([
      name,
      ...[rate, perSecond(updates), perSecond(gaps.length), Math.max(...gaps), percentile(keys, 0.95)].map(figure),
    ]);
    await page.close();
    await client.runs.cancel(run);
    churn.releaseAll();
    await client.runs.wait(run);
  }
  printTable(
    `Console, scrolled by key at ${figure(TRANSITIONS_PER_SECOND)} transitions a second, in a run of ${figure(churn.dag.manifest.tasks.length)} tasks`,
    ["View", "Transitions/s", "Refreshes/s", "Frames/s", "Longest frame ms", "Key to frame ms, p95"],
    rows,
  );
}

export async function consoleViews(): Promise<void> {
  const stops: (() => Promise<unknown>)[] = [];
  try {
    const server = await launch();
    stops.push(server.stop);
    const { url, token } = server;
    const churn = new Churn();
    const worker = await startWorker({
      url,
      token,
      dags: [grid, graph, mapped, chatty, productive, churn.dag],
      concurrency: 100,
    });
    const client = createClient({ url, token });
    stops.push(
      () => worker.stop({ grace: "0s" }),
      () => client.close(),
    );
    const browser = await launchChromium();
    stops.push(() => browser.close());
    await firstPaints(client, server, opener(browser, server));
    await responsiveness(client, opener(browser, server), churn);
  } finally {
    for (const stop of stops.reverse()) await stop();
  }
}
