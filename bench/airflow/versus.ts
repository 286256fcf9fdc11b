// The same Python files on Airflow and on Dagwire: one PostgreSQL, 16 slots, and a fresh process for each attempt.
import { cpSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createClient } from "dagwire";
import { startAirflow, until } from "../../test/airflow/support/real-airflow.js";
import type { Postgres } from "../../test/support/postgres.js";
import { figure, printTable, timed } from "../support/figures.js";
import { launch, newDatabase } from "../support/server.js";
import { scaled } from "../support/trial.js";
import { family, megabytes } from "../support/usage.js";

const DAG_IDS = ["chain", "fan", "many"];
const LIMIT_MS = 15 * 60_000;

interface Side {
  /** Resolves when they have all succeeded. */
  run(dagId: string, count: number): Promise<unknown>;
  roots: number[];
  stop(): Promise<unknown>;
}

async function onAirflow(home: string, databaseUrl: string): Promise<Side> {
  const env = { AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "False" };
  const parts = ["api-server", "scheduler", "dag-processor"] as const;
  const { api, sessions, stop } = await startAirflow({ home, databaseUrl, env, parts: [...parts] });
  const succeeded = async (id: string) => (await api("GET", `dags/${id}/dagRuns?state=success&limit=1`)).total_entries;
  return {
    async run(dagId, count) {
      await until(dagId, LIMIT_MS, () => api("GET", `dags/${dagId}`).catch(() => undefined));
      const before = await succeeded(dagId);
      for (let run = 0; run < count; run++) await api("POST", `dags/${dagId}/dagRuns`, { logical_date: null });
      await until(`the runs of ${dagId}`, LIMIT_MS, async () => (await succeeded(dagId)) >= before + count);
    },
    roots: sessions,
    stop,
  };
}

async function onDagwire(home: string, databaseUrl: string): Promise<Side> {
  const server = await launch({ dags: join(home, "dags"), databaseUrl });
  const client = createClient(server);
  await client.pools.set("default_pool", { slots: 16 });
  for (const id of DAG_IDS) await until(id, 60_000, () => client.dags.unpause(id).catch(() => undefined));
  return {
    async run(dagId, count) {
      const ends = [];
      for (let run = 0; run < count; run++) ends.push(client.runs.wait(await client.runs.trigger(dagId)));
      if ((await Promise.all(ends)).some(({ state }) => state !== "SUCCESS")) throw new Error(`${dagId} failed.`);
    },
    roots: [server.pid],
    stop: () => client.close().then(() => server.stop()),
  };
}

async function measure(start: typeof onAirflow, postgres: Postgres) {
  const home = mkdtempSync(join(tmpdir(), "airflow-"));
  cpSync(new URL("../peers/airflow", import.meta.url), home, { recursive: true });
  const side = await start(home, await newDatabase(postgres));
  try {
    await side.run("many", 2);
    const runs = scaled(40);
    return {
      hopMs: (await timed(() => side.run("chain", 1))) / 30,
      fan: 201_000 / (await timed(() => side.run("fan", 1))),
      many: (runs * 5_000) / (await timed(() => side.run("many", runs))),
      memory: megabytes(...side.roots.flatMap(family)),
    };
  } finally {
    await side.stop();
  }
}

export async function versusAirflow(postgres: Postgres): Promise<void> {
  const [airflow, dagwire] = [await measure(onAirflow, postgres), await measure(onDagwire, postgres)];
  const row = (name: string, key: keyof typeof airflow, lowerIsBetter: boolean): string[] => {
    const ratio = lowerIsBetter ? airflow[key] / dagwire[key] : dagwire[key] / airflow[key];
    return [name, figure(airflow[key]), figure(dagwire[key]), `${figure(ratio)}×`];
  };
  printTable(
    "The same Python files",
    ["", "Airflow", "Dagwire", "Better by"],
    [
      row("chain, ms a hop", "hopMs", true),
      row("fan, tasks/s", "fan", false),
      row("many, tasks/s", "many", false),
      row("Memory afterwards, MB", "memory", true),
    ],
  );
}
