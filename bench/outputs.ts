// How many emitted values a second reach a follower, and how soon.
import { strictEqual } from "node:assert";
import { fileURLToPath } from "node:url";
import type { Client } from "dagwire";
import type { Postgres } from "../test/support/postgres.js";
import { percentile } from "./support/figures.js";
import { bounded, count, databases, type Measure, onStage, sample, scaled, scoreOn } from "./support/trial.js";

const ROUNDS = 3;
const VALUES = scaled(100_000);

async function follow(client: Client, size: number, perTick = 0): Promise<{ msEach: number; agesMs: number[] }> {
  const { id: runId } = await client.runs.trigger("emitting", { params: { size, perTick } });
  const agesMs: number[] = [];
  let began = 0;
  for await (const { value } of client.outputs.follow<{ index: number; at: number }>(
    { runId, taskId: "talk" },
    bounded(),
  )) {
    began ||= value.at;
    strictEqual(agesMs.push(Date.now() - value.at), value.index);
  }
  strictEqual(agesMs.length, size);
  return { msEach: (Date.now() - began) / size, agesMs };
}

const measure: Measure = (card, postgres) =>
  onStage({ postgres, dags: fileURLToPath(new URL("workloads/outputs", import.meta.url)) }, async ({ client }) => {
    const bursts = (await sample(1 + ROUNDS, () => follow(client, VALUES))).slice(1);
    card.add(
      `${count(VALUES)} values without pause, for each 10,000`,
      bursts.map(({ msEach }) => msEach * 10_000),
      "ms",
      1_000,
    );
    const paced = await sample(ROUNDS, () => follow(client, VALUES / 10, 100));
    card.add(
      "From emit to follower at 100 values every 10 ms, p50",
      paced.map(({ agesMs }) => percentile(agesMs, 0.5)),
      "ms",
    );
  });

export const outputs = (postgres: Postgres): Promise<void> =>
  scoreOn("Output streams, isolated", databases(postgres), measure);
