import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { createCluster, until } from "../support/cluster.js";
import { dialects } from "../support/databases.js";
import { runSql } from "../support/postgres.js";
import { KEY, recorded } from "./recorded.js";

const DAGS = fileURLToPath(new URL("dags", import.meta.url));
/** Named by the format that they were written in. */
const RELEASES = ["format-1"];

async function restorePostgres(dump: Buffer) {
  const server = process.env.DAGWIRE_TEST_DATABASE_URL as string;
  const name = `upgrade_${randomBytes(8).toString("hex")}`;
  await runSql(server, `CREATE DATABASE ${name}`);
  onTestFinished(async () => void (await runSql(server, `DROP DATABASE ${name} WITH (FORCE)`)));
  const url = Object.assign(new URL(server), { pathname: name }).href;
  await runSql(url, dump.toString());
  return url;
}

const cases = RELEASES.flatMap((release) => dialects.map((dialect) => [release, dialect]));

test.each(cases)("the runs that %s left under way on %s finish", { timeout: 120_000 }, async (release, dialect) => {
  const stored = gunzipSync(readFileSync(recorded(release, dialect)));
  const databaseUrl = dialect === "postgresql" ? await restorePostgres(stored) : undefined;
  const cluster = await createCluster({
    databaseUrl,
    dags: DAGS,
    workerLease: "5s",
    env: { DAGWIRE_ENCRYPTION_KEY: KEY },
  });
  onTestFinished(cluster.remove);
  if (!databaseUrl) {
    mkdirSync(join(cluster.folder, "server"));
    writeFileSync(cluster.storeOptions.file, stored);
  }
  cluster.touch("go");
  await cluster.start(1);
  const { client } = await cluster.addClient();

  const runOf = async (dagId, idempotencyKey, params?) => {
    const run = await client.runs.trigger(dagId, { idempotencyKey, params });
    expect(run.created).toBe(false);
    return run;
  };
  const resultOf = async (run) => {
    const { state, result } = await client.runs.wait(run);
    expect(state).toBe("SUCCESS");
    return result;
  };
  const first = await runOf("keyed", "first", { customer: "a" });
  const second = await runOf("keyed", "second", { customer: "a", note: "n".repeat(50_000) });
  const reviewed = await runOf("reviewed", "reviewed");
  await client.approvals.answer({ runId: reviewed.id, taskId: "review" }, true);

  expect([await resultOf(first), await resultOf(second)]).toEqual(["a 4", "a 50000"]);
  expect(await resultOf(await runOf("fan_out", "fan_out"))).toEqual({ rows: 3, sizes: [10_000, 20_000, 30_000] });
  expect(await resultOf(reviewed)).toEqual(["text", true, "eu", 3, 11]);
  expect(await resultOf(await runOf("resumed", "resumed"))).toEqual({ load: { offset: 42 }, ready: true });

  const backfill = await until("the backfill's end", async () =>
    (await client.backfills.list().toArray()).find(({ state }) => state === "COMPLETED"),
  );
  const days = await client.runs.list({ backfillId: backfill.id }).toArray();
  expect((await Promise.all(days.map(resultOf))).sort()).toEqual([1, 2, 3, 4]);
  expect((await client.runs.list({ dagIds: ["child"] }).toArray()).length).toBe(3);
  expect((await client.runs.list({ labels: { team: "billing" } }).toArray()).map(({ id }) => id)).toEqual([first.id]);
  expect(await client.pools.list()).toMatchObject([{ name: "narrow", slots: 2 }]);
  const { attempts } = await client.tasks.get({ runId: first.id, taskId: "work" });
  expect(attempts.map(({ outcome }) => outcome)).toEqual(["LOST", "SUCCESS"]);
});
