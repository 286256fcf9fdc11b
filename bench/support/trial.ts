// What the suites share: their sizes, a server that is cleaned up, and bounded waits.
import { strictEqual } from "node:assert";
import { execFile } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { type Client, createClient, type Dag, startWorker } from "dagwire";
import { type Postgres, runSql } from "../../test/support/postgres.js";
import { type Scorecard, score } from "./scorecard.js";
import { type BenchServer, CLI, launch, newDatabase } from "./server.js";
import { range } from "./sizes.js";

const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const PATIENCE_MS = 300_000;
const RUNS_PER_TRIGGER = 1_000;

/** BENCH_SCALE=0.01 makes the large cases a hundredth of their size, for a trial. */
export const scaled = (size: number): number => Math.max(1, Math.round(size * SCALE));
export const count = (size: number): string => size.toLocaleString("en-US");

/** For a call that could otherwise wait for ever. */
export const bounded = (): { signal: AbortSignal } => ({ signal: AbortSignal.timeout(PATIENCE_MS) });

export async function until(what: string, holds: () => Promise<unknown>, everyMs = 20): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  while (!(await holds())) {
    if (performance.now() > deadline) throw new Error(`Gave up waiting until ${what}.`);
    await setTimeout(everyMs);
  }
}

/** One after another. */
export async function sample<Value>(rounds: number, take: (round: number) => Promise<Value>): Promise<Value[]> {
  const samples: Value[] = [];
  for (const round of range(rounds)) samples.push(await take(round));
  return samples;
}

/** Triggers a run, and gives its id once it has succeeded with that result. */
export async function runToEnd(client: Client, dagId: string, result: unknown, params?: object): Promise<string> {
  const ended = await client.runs.wait(await client.runs.trigger(dagId, { params }), bounded());
  strictEqual(ended.state, "SUCCESS", `A run of ${dagId} ended as ${ended.state}.`);
  strictEqual(ended.result, result);
  return ended.id;
}

/** Gives the id of the last run. */
export async function triggerAll(client: Client, dagId: string, runs: number): Promise<string> {
  let last = "";
  for (let left = runs; left > 0; left -= RUNS_PER_TRIGGER) {
    const requests = range(Math.min(left, RUNS_PER_TRIGGER)).map(() => ({}));
    last = (await client.runs.triggerMany(dagId, requests)).at(-1)?.id ?? last;
  }
  return last;
}

export async function countOf(client: Client, list: "runs" | "taskInstances", filter: object): Promise<number> {
  const type = list === "runs" ? "RunFilter" : "TaskInstanceFilter";
  const query = `query ($filter: ${type}) { list: ${list}(filter: $filter) { totalCount } }`;
  return (await client.request<{ list: { totalCount: number } }>(query, { filter })).list.totalCount;
}

/** Runs the command line against a server, and gives its JSON output. */
export async function commandLine({ url, token }: BenchServer, ...args: string[]): Promise<string> {
  const env = { ...process.env, DAGWIRE_URL: url, DAGWIRE_TOKEN: token };
  const options = { env, maxBuffer: 2 ** 28, ...bounded() };
  return (await promisify(execFile)(process.execPath, [CLI, ...args, "--json"], options)).stdout;
}

/** A server process on a store of its own, with a client. */
export interface Stage {
  server: BenchServer;
  client: Client;
  /** Undefined on SQLite. */
  databaseUrl: string | undefined;
  /** Runs these DAGs' tasks in the benchmark's process, until the server next stops. */
  host(dags: Dag[], concurrency?: number): Promise<void>;
  restart(signal: NodeJS.Signals, meanwhile?: () => Promise<void>): Promise<void>;
  /** Kills the server and starts it at the same address, so that clients and workers carry on. */
  revive(): Promise<void>;
}

/** Without `postgres`, the store is SQLite. */
export async function onStage<Result>(
  { postgres, dags }: { postgres?: Postgres; dags?: string },
  work: (stage: Stage) => Promise<Result>,
): Promise<Result> {
  const databaseUrl = postgres && (await newDatabase(postgres));
  const server = await launch({ dags, databaseUrl });
  const workers: { stop(): Promise<void> }[] = [];
  const leave = (): Promise<unknown> =>
    Promise.all([stage.client.close(), ...workers.splice(0).map((worker) => worker.stop())]);
  const stage: Stage = {
    server,
    client: createClient(server),
    databaseUrl,
    async host(hosted, concurrency = 256) {
      const { url, token } = stage.server;
      workers.push(await startWorker({ url, token, dags: hosted, concurrency }));
    },
    async restart(signal, meanwhile) {
      await leave();
      await stage.server.halt(signal);
      await meanwhile?.();
      stage.server = await launch({ dags, databaseUrl, data: server.data });
      stage.client = createClient(stage.server);
    },
    async revive() {
      const { data, url, token } = stage.server;
      await stage.server.halt("SIGKILL");
      stage.server = await launch({ dags, databaseUrl, data, token, port: Number(new URL(url).port) });
    },
  };
  try {
    return await work(stage);
  } finally {
    await leave();
    await stage.server.stop();
    if (postgres) await runSql(postgres.url, `DROP DATABASE ${databaseUrl?.split("/").at(-1)} WITH (FORCE)`);
  }
}

export type Measure = (card: Scorecard, postgres: Postgres | undefined) => Promise<void>;

/** A database's name, and its server if it needs one. */
export type Databases = [name: string, postgres: Postgres | undefined][];

/** Those that BENCH_ONLY matches, or else the usual ones. */
export function databases(postgres: Postgres, usual = /./): Databases {
  const only = process.env.BENCH_ONLY ? new RegExp(process.env.BENCH_ONLY, "i") : usual;
  return Object.entries({ SQLite: undefined, PostgreSQL: postgres }).filter(([name]) => only.test(name));
}

/** For a slow suite whose targets name no database. */
export const defaultDatabase = (postgres: Postgres): Databases => databases(postgres, /SQLite/);

export function scoreOn(title: string, chosen: Databases, measure: Measure): Promise<void> {
  return score(title, async (card) => {
    for (const [name, postgres] of chosen) await measure(card.on(name), postgres);
  });
}
