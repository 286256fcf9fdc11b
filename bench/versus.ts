// chain, fan and many through the SDK, beside the peers. Those that use PostgreSQL share one server.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { createClient } from "dagwire";
import type { Postgres } from "../test/support/postgres.js";
import { type Contestant, enter } from "./support/contestant.js";
import { figure, median, printTable, withSpread } from "./support/figures.js";
import { type BenchServer, launch, newDatabase } from "./support/server.js";
import { type JobName, range, TASKS } from "./support/sizes.js";

const WARM_UPS = 3;
/** What an engine does after its turn, such as a checkpoint, must not fall in the next one's. */
const SETTLE_MS = 250;
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 9);
const OTHERS: Record<string, string> = {
  DBOS: "peers/dbos.ts",
  Restate: "peers/restate.ts",
  "graphile-worker": "peers/graphile.ts",
  "A bare relay": "contestants/relay.ts",
};
const TARGETS: Record<string, Partial<Record<JobName, number>>> = {
  "Dagwire hosted, SQLite": { chain: 2, fan: 25, many: 3 },
  "Dagwire hosted, PostgreSQL": { chain: 1.5, fan: 20, many: 2.5 },
  "Dagwire isolated, SQLite": { fan: 1, many: 1 },
  "Dagwire isolated, PostgreSQL": { fan: 1, many: 1 },
};
const JOBS = Object.keys(TASKS) as JobName[];

const here = (path: string): URL => new URL(path, import.meta.url);
export const JOBS_FOLDER = fileURLToPath(here("dags"));

/** Milliseconds for each round of each job. */
export type Times = Partial<Record<JobName, number[]>>;

/** A service with a token of its own, as it would have in production. */
export async function enterService(server: BenchServer, hosted: boolean): Promise<Contestant> {
  const admin = createClient(server);
  const { secret } = await admin.tokens.create({ name: "bench", role: "AUTHOR" });
  await admin.close();
  return enter(here("contestants/dagwire.ts"), {
    DAGWIRE_URL: server.url,
    DAGWIRE_TOKEN: secret,
    HOSTED: hosted ? "yes" : "",
  });
}

/** The contestants take turns in each round, so that a slow spell of the machine falls on all of them. */
export async function race(contestants: Contestant[]): Promise<Times[]> {
  const times = contestants.map((): Times => ({}));
  for (const round of range(WARM_UPS + ROUNDS)) {
    for (const [index, contestant] of contestants.entries()) {
      for (const job of contestant.jobs) {
        // The chain is so short that waking the engine after the others' turns would be much of it.
        if (job === "chain") await contestant.time(job);
        const ms = await contestant.time(job);
        const own = times[index] as Times;
        if (round >= WARM_UPS) own[job] = [...(own[job] ?? []), ms];
      }
      await setTimeout(SETTLE_MS);
    }
  }
  return times;
}

export async function versus(postgres: Postgres): Promise<void> {
  if (Number.parseInt(process.versions.node, 10) < 22) throw new Error("Restate's SDK needs Node 22 or later.");
  // Without scripts, one of which reports the install to its makers.
  if (!existsSync(here("peers/node_modules/@restatedev")))
    execFileSync("npm", ["ci", "--ignore-scripts"], { cwd: here("peers"), stdio: "ignore" });
  const only = new RegExp(process.env.BENCH_ONLY ?? "", "i");
  const entrants = new Map<string, Contestant>();
  const servers: BenchServer[] = [];
  try {
    for (const database of ["PostgreSQL", "SQLite"]) {
      for (const mode of ["hosted", "isolated"].filter((mode) => only.test(`${mode}, ${database}`))) {
        const databaseUrl = database === "SQLite" ? undefined : await newDatabase(postgres);
        const server = await launch({ databaseUrl, dags: mode === "isolated" ? JOBS_FOLDER : undefined });
        servers.push(server);
        entrants.set(`Dagwire ${mode}, ${database}`, await enterService(server, mode === "hosted"));
      }
    }
    for (const [name, script] of Object.entries(OTHERS)) {
      // Restate's server looks for updates.
      if (only.test(name))
        entrants.set(name, await enter(here(script), { PG_URL: await newDatabase(postgres) }, name === "Restate"));
    }
    const times = await race([...entrants.values()]);
    report(new Map([...entrants.keys()].map((name, index) => [name, times[index] as Times])));
  } finally {
    for (const part of [...entrants.values(), ...servers]) await part.stop();
  }
}

function report(results: Map<string, Times>): void {
  const rate = (job: JobName, ms: number): number => (job === "chain" ? ms / TASKS.chain : (TASKS[job] * 1_000) / ms);
  printTable(
    `Beside the peers: median of ${ROUNDS} rounds (middle half)`,
    ["Engine", "chain, ms per hop", "fan, tasks/s", "many, tasks/s", "many with batched triggers, tasks/s"],
    [...results].map(([name, times]) => [
      name,
      ...JOBS.map((job) => (times[job] ? withSpread(times[job].map((ms) => rate(job, ms))) : "")),
    ]),
  );
  const ratio = (name: string, own: Times, job: JobName): string => {
    const peers = (job === "batched" ? ["graphile-worker"] : ["DBOS", "Restate"]).flatMap((peer) => {
      const times = results.get(peer)?.[job];
      return times ? { peer, ms: median(times) } : [];
    });
    const [best] = peers.sort((a, b) => a.ms - b.ms);
    if (!best || !own[job]) return "";
    const [times, target] = [best.ms / median(own[job]), TARGETS[name]?.[job]];
    const verdict = target === undefined ? "" : ` (${times >= target ? "meets" : "MISSES"} ${target}×)`;
    return `${figure(times)}× ${best.peer}${verdict}`;
  };
  printTable(
    "Speed as a multiple of the fastest peer's",
    ["Engine", ...JOBS],
    [...results]
      .filter(([name]) => !OTHERS[name]?.startsWith("peers/"))
      .map(([name, times]) => [name, ...JOBS.map((job) => ratio(name, times, job))]),
  );
}
