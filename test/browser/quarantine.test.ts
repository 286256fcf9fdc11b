import { join } from "node:path";
import { dag } from "dagwire";
import Database from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { startTestServer } from "../support/server.js";
import { button, expectAccessible, link, region, setUpBrowser, shows } from "./support.js";

const stuck = dag("stuck", {}, (d) => void d.approval("sign"));

const openPage = setUpBrowser();

/** A server whose store says that these rows were set aside, as it does after a restart. */
async function serverWithQuarantined(table: "Run" | "Dag", runs: number) {
  const server = await startTestServer({ dags: [stuck] });
  onTestFinished(server.stop);
  for (let count = 0; count < runs; count++) await server.gql('mutation { runTrigger(dagId: "stuck") { created } }');
  await server.restart(async () => {
    const database = new Database(join(server.data, "dagwire.db"));
    database.exec(`UPDATE "${table}" SET quarantine = '"The timer is out of range."'`);
    database.close();
  });
  return server;
}

test("a quarantined run shows its reason, and can be tried again, cancelled or deleted", async () => {
  const server = await serverWithQuarantined("Run", 3);
  const page = await openPage(`${server.url}/runs?state=QUARANTINED#token=${server.token}`);
  const [main, dialog, runs] = [page.getByRole("main"), page.getByRole("dialog"), region(page, "Runs")];
  await shows(runs, /(Quarantined .* The timer is out of range.*){3}/);
  await link(page, "DAGs").click();
  await expect.poll(() => link(page, /^Quarantined, /).count()).toBe(3);
  await link(page, "stuck").click();
  await expect.poll(() => link(page, /^Run of .*: Quarantined/).count()).toBe(3);
  await page.goto(`${server.url}/runs`);
  for (const [position, action, confirmation, outcome] of [
    [0, "Clear run", "Clear and run again", "sign waits for an answer"],
    [1, "Cancel run", "Cancel run", "UTC Cancelled"],
    [2, "Delete this run", "Delete", "There is no such run"],
  ] as const) {
    await link(page, "Runs").click();
    await link(runs, /UTC$/).nth(position).click();
    await shows(main, /This run is quarantined.* The timer is out of range/);
    await expectAccessible(page);
    await button(main, action).click();
    await button(dialog, confirmation).click();
    await shows(main, outcome);
    await main.getByText("This run is quarantined").waitFor({ state: "detached" });
  }
});

test("a quarantined DAG shows its reason, and can be paused and tried again", async () => {
  const server = await serverWithQuarantined("Dag", 0);
  const page = await openPage(`${server.url}/?status=quarantined#token=${server.token}`);
  await shows(region(page, "DAGs"), "stuck quarantined");
  await link(page, "stuck").click();
  await shows(page.getByRole("main"), /This DAG is quarantined.* The timer is out of range/);
  await page.getByRole("switch").click();
  await shows(page.getByRole("main"), "Next run");
  await button(page, "Try again").click();
  await button(page.getByRole("dialog"), "Try again").click();
  await page.getByText("This DAG is quarantined").waitFor({ state: "detached" });
  await page.getByRole("switch", { checked: true }).waitFor();
});
