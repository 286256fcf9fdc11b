// `dagwire import airflow`, from a real Airflow that has run the first two days of four.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Postgres, startPostgres } from "../support/postgres.js";
import { type Served, serve, writeProject } from "./support/project.js";
import { startAirflow, until } from "./support/real-airflow.js";

const CLI = join(import.meta.dirname, "../../dist/src/cli/main.js");
const project = writeProject({
  "days.py": `
    import os
    from datetime import datetime
    from airflow.sdk import DAG, task
    dates = {"start_date": datetime(2024, 1, 1), "end_date": datetime(2024, 1, int(os.environ.get("LAST_DAY", 4)))}
    for name, work in {"steady": lambda: 1, "blocked": lambda ds: 1 / (ds != "2024-01-02"), "resting": lambda: 1}.items():
        with DAG(name, schedule="@daily", catchup=True, **dates):
            task(work, task_id="work", depends_on_past=True)()
    with DAG("busy"):
        task(lambda: 1, task_id="work", pool="closed")()`,
});
let postgres: Postgres;
let airflow: Awaited<ReturnType<typeof startAirflow>>;
let served: Served;

function cutOver(address: string, ...flags: string[]) {
  const env = { ...process.env, DAGWIRE_URL: served.server.url, DAGWIRE_TOKEN: served.server.token };
  return new Promise<{ code: unknown; out: string; err: string }>((resolve) => {
    const args = [CLI, "import", "airflow", address, "--json", ...flags];
    execFile(process.execPath, args, { env }, (error, out, err) => resolve({ code: error?.code ?? 0, out, err }));
  });
}

async function history(dagId: string) {
  const runs = await served.client.runs.list({ dagId }).toArray();
  return runs.map(({ logicalDate, state }) => `${logicalDate.slice(8, 10)} ${state}`).sort();
}

beforeAll(async () => {
  postgres = await startPostgres({ fsync: "off" });
  const env = { LAST_DAY: "2", AIRFLOW__CORE__PARALLELISM: "2" };
  const parts = ["api-server", "scheduler", "dag-processor"] as const;
  airflow = await startAirflow({ home: project.home, databaseUrl: postgres.url, env, parts: [...parts] });
  await airflow.api("POST", "pools", { name: "closed", slots: 0, include_deferred: false });
  for (const id of ["steady", "blocked", "busy"]) {
    await until(id, 120_000, () => airflow.api("PATCH", `dags/${id}`, { is_paused: false }).catch(() => undefined));
  }
  await airflow.api("POST", "dags/busy/dagRuns", { logical_date: null });
  const ended = () => airflow.api("GET", "dags/~/dagRuns?state=success&state=failed");
  await until("Airflow's runs", 120_000, async () => (await ended()).total_entries === 4);
  served = await serve(project.dags, ["steady"]);
});
afterAll(async () => {
  await Promise.all([served?.stop(), airflow?.stop()]);
  await postgres?.stop();
  project.remove();
});

test("a dry run changes nothing, and warns of the running scheduler", async () => {
  const { out, err } = await cutOver(airflow.url, "--dry-run", "--dag", "steady");
  expect(JSON.parse(out).dags).toEqual([{ id: "steady", paused: false, runs: 2 }]);
  expect(err).toContain("scheduler is running");
  expect([await history("steady"), (await served.client.dags.get("steady"))?.paused]).toEqual([[], true]);
});

test("each DAG goes on where Airflow stopped, and a second import adds nothing", async () => {
  const { client } = served;
  const { code, out } = await cutOver(airflow.url, "--pause-in-airflow");
  expect([code, JSON.parse(out).dags]).toEqual([
    1,
    [
      { id: "blocked", paused: false, runs: 2 },
      { id: "busy", paused: false, runs: 0, problem: expect.stringContaining("has not ended") },
      { id: "resting", paused: true, runs: 0 },
      { id: "steady", paused: false, runs: 2 },
    ],
  ]);
  const days = ["01 SUCCESS", "02 SUCCESS", "03 SUCCESS", "04 SUCCESS"];
  await expect.poll(() => history("steady")).toEqual(days);
  expect((await client.tasks.list({ dagId: "steady" }).toArray()).filter(({ attempt }) => attempt > 0)).toHaveLength(2);
  const [, third] = await client.runs.list({ dagId: "blocked" }).toArray();
  await expect.poll(served.task(third, "work").get).toMatchObject({ waitingFor: [{ kind: "PREVIOUS_RUN" }] });
  expect(await client.pools.list()).toMatchObject([
    { name: "closed", slots: 0 },
    { name: "default_pool", slots: 128 },
  ]);
  const pausedThere = async (id: string) => (await airflow.api("GET", `dags/${id}`)).is_paused;
  expect([await pausedThere("steady"), await pausedThere("busy")]).toEqual([true, false]);

  await cutOver(airflow.url, "--pause-in-airflow");
  expect([await history("steady"), (await client.dags.get("steady"))?.paused]).toEqual([days, false]);
});

test("an address that is not Airflow's is named", async () => {
  expect((await cutOver(served.server.url)).err).toContain("Is this the API server of Airflow 3?");
});
