// npm run bench [-- SUITE...]. Each suite prints its tables. Run it on a quiet Linux machine.
// BENCH_SCALE=0.01 shrinks the large cases for a trial, and BENCH_ONLY is a pattern that picks databases.
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { type Postgres, runSql, startPostgres } from "../test/support/postgres.js";
import { figure, timed } from "./support/figures.js";

const SUITES: Record<string, (postgres: Postgres) => Promise<void>> = {
  // First, since it compares tasks with spawning from this process, which slows as this process grows.
  footprint: async () => (await import("./footprint.js")).footprint(),
  work: async (postgres) => (await import("./work.js")).work(postgres),
  versus: async (postgres) => (await import("./versus.js")).versus(postgres),
  airflow: async (postgres) => (await import("./airflow.js")).versusAirflow(postgres),
  python: async (postgres) => (await import("./airflow.js")).pythonAtScale(postgres),
  distance: async (postgres) => (await import("./distance.js")).distance(postgres),
  growth: async (postgres) => (await import("./growth.js")).growth(postgres),
  sensors: async (postgres) => (await import("./backlog.js")).sensors(postgres),
  queue: async (postgres) => (await import("./backlog.js")).queue(postgres),
  tick: async (postgres) => (await import("./backlog.js")).tick(postgres),
  schedules: async (postgres) => (await import("./schedules.js")).schedules(postgres),
  subscribers: async (postgres) => (await import("./subscribers.js")).subscribers(postgres),
  memory: async (postgres) => (await import("./memory.js")).memory(postgres),
  messages: async (postgres) => (await import("./messages.js")).messages(postgres),
  outputs: async (postgres) => (await import("./outputs.js")).outputs(postgres),
  payloads: async (postgres) => (await import("./payloads.js")).payloads(postgres),
  history: async (postgres) => (await import("./history.js")).history(postgres),
  breadth: async (postgres) => (await import("./breadth.js")).breadth(postgres),
  console: async () => (await import("./console.js")).consoleViews(),
  failover: async (postgres) => (await import("./failover.js")).failover(postgres),
};
const other = process.env.BENCH_BASELINE;
if (other) SUITES.baseline = async (postgres) => (await import("./baseline.js")).baseline(postgres, other);

const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES);
const unknown = wanted.find((name) => !Object.hasOwn(SUITES, name));
if (unknown) {
  console.error(`There is no suite "${unknown}". The suites are: ${Object.keys(SUITES).join(", ")}.`);
  process.exit(2);
}

// Everything is made under one folder, which PostgreSQL's user must be able to enter.
const scratch = mkdtempSync(join(tmpdir(), "dagwire-bench-"));
chmodSync(scratch, 0o711);
process.env.TMPDIR = scratch;
// PostgreSQL's own defaults, full durability included.
const postgres = await startPostgres();
const cleanUp = (): Promise<void> => postgres.stop().finally(() => rmSync(scratch, { recursive: true, force: true }));
// A terminal's interrupt reaches the other servers by itself, but PostgreSQL has left the process group.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => cleanUp().finally(() => process.exit(1)));
try {
  const { rows } = await runSql(postgres.url, "SHOW server_version");
  console.log(
    `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}, PostgreSQL ${rows[0].server_version}`,
  );
  for (const name of wanted) {
    const ms = await timed(() =>
      SUITES[name]?.(postgres).catch((error) => {
        console.error(`The suite "${name}" failed.`, error);
        process.exitCode = 1;
      }),
    );
    console.log(`\nThe suite "${name}" took ${figure(ms / 1_000)} s.`);
  }
} finally {
  await cleanUp();
}
