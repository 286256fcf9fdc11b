import { setTimeout as sleep } from "node:timers/promises";
import { dag } from "dagwire";
import { bash, http, sql } from "dagwire/operators";
import { range } from "../../support/sizes.js";

/** A worker's default concurrency. */
export const AT_ONCE = 32;
export const STREAM = 320;
export const STEP_MS = 100;
export const BURST_MS = 1_000;
export const CROWD = 1_000;
export const COMMAND = `sleep ${STEP_MS / 1_000}`;
export const QUERY = `SELECT 1 FROM pg_sleep(${STEP_MS / 1_000})`;

const many = (id: string, count: number, task: object) =>
  dag(id, {}, (d) => d.task("join", { after: d.task("each", { expand: { n: range(count) }, ...task }), run: () => 1 }));

let arrived = 0;

/** Ends only once all are running, and then gives the benchmark time to look. */
async function meet(): Promise<void> {
  for (arrived++; arrived < CROWD; ) await sleep(200);
  await sleep(3 * BURST_MS);
}

export default [
  dag("burst", {}, (d) => {
    const each = d.task("each", { expand: { n: range(AT_ONCE) }, run: () => sleep(BURST_MS) });
    return d.task("join", { after: each, run: () => sleep(BURST_MS, 1) });
  }),
  many("stream", STREAM, { run: () => sleep(STEP_MS) }),
  many("quick", 2_000, { run: () => 1 }),
  many("bash", STREAM, { run: bash(COMMAND) }),
  many("http", STREAM, { run: http({ connection: "service", endpoint: "/", method: "GET" }) }),
  many("sql", STREAM, { run: sql(QUERY, { connection: "database" }) }),
  many("crowd", CROWD, { isolation: "shared", run: meet }),
];
