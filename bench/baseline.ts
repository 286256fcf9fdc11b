// The jobs of `versus` on this checkout and on another built one, which BENCH_BASELINE names.
import { resolve } from "node:path";
import type { Postgres } from "../test/support/postgres.js";
import type { Contestant } from "./support/contestant.js";
import { median, printTable } from "./support/figures.js";
import { type BenchServer, newDatabase } from "./support/server.js";
import { type JobName, range, TASKS } from "./support/sizes.js";
import { race, type Times } from "./versus.js";

/** Two servers of one build can differ by a tenth for as long as they live, so each pair starts afresh. */
const PAIRS = Number(process.env.BENCH_PAIRS ?? 8);
const JOBS = Object.keys(TASKS) as JobName[];

/** Each checkout brings its own server, SDK and DAGs. */
async function raceCheckouts(folders: string[], hosted: boolean, postgres: Postgres | undefined): Promise<Times[]> {
  const servers: BenchServer[] = [];
  const contestants: Contestant[] = [];
  try {
    for (const folder of folders) {
      const { launch }: typeof import("./support/server.js") = await import(resolve(folder, "bench/support/server.ts"));
      const { enterService, JOBS_FOLDER }: typeof import("./versus.js") = await import(
        resolve(folder, "bench/versus.ts")
      );
      const databaseUrl = postgres && (await newDatabase(postgres));
      const server = await launch({ databaseUrl, dags: hosted ? undefined : JOBS_FOLDER });
      servers.push(server);
      contestants.push(await enterService(server, hosted));
    }
    return await race(contestants);
  } finally {
    for (const part of [...contestants, ...servers]) await part.stop();
  }
}

/** The geometric mean, and its standard error. */
function summary(ratios: number[]): string {
  const logs = ratios.map(Math.log);
  const mean = logs.reduce((sum, log) => sum + log) / logs.length;
  const variance = logs.reduce((sum, log) => sum + (log - mean) ** 2, 0) / Math.max(1, logs.length - 1);
  return `${Math.exp(mean).toFixed(2)} ± ${Math.sqrt(variance / logs.length).toFixed(2)}`;
}

export async function baseline(postgres: Postgres, folder: string): Promise<void> {
  const only = new RegExp(process.env.BENCH_ONLY ?? "", "i");
  const rows: string[][] = [];
  for (const database of ["PostgreSQL", "SQLite"]) {
    for (const mode of ["Hosted", "Isolated"].filter((mode) => only.test(`${mode}, ${database}`))) {
      const pairs: Times[][] = [];
      for (const pair of range(PAIRS)) {
        const inTurn = <Item>(items: Item[]): Item[] => (pair % 2 ? items.toReversed() : items);
        const folders = inTurn([folder, resolve(import.meta.dirname, "..")]);
        pairs.push(
          inTurn(await raceCheckouts(folders, mode === "Hosted", database === "SQLite" ? undefined : postgres)),
        );
      }
      const ratios = (job: JobName): number[] =>
        pairs.map(([theirs, ours]) =>
          median((ours?.[job] ?? []).map((ms, round) => ms / (theirs?.[job]?.[round] ?? 0))),
        );
      rows.push([`${mode}, ${database}`, ...JOBS.map((job) => summary(ratios(job)))]);
    }
  }
  printTable(`Time as a share of the baseline's: mean of ${PAIRS} pairs of servers`, ["Engine", ...JOBS], rows);
}
