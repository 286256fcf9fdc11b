// Large XComs and long logs: their own time, and what they do to other runs.
import { strictEqual } from "node:assert";
import { fileURLToPath } from "node:url";
import type { Postgres } from "../test/support/postgres.js";
import { median, timed } from "./support/figures.js";
import { SIZES } from "./support/sizes.js";
import { count, databases, type Measure, onStage, runToEnd, sample, scaled, scoreOn } from "./support/trial.js";
import { HOPS } from "./workloads/payloads/payloads.js";

const ROUNDS = 15;
/** Hops with and without the load take turns, so that one slow spell of the machine cannot decide their ratio. */
const TURNS = 9;
const LOADS = [
  { dagId: "passing", size: scaled(25_000) * 40, name: `${HOPS} tasks pass # bytes each`, slowdown: 1.5 },
  { dagId: "logging", size: scaled(10_000) * 10, name: "a task logs # lines", slowdown: 2 },
];

const measure: Measure = (card, postgres) =>
  onStage({ postgres, dags: fileURLToPath(new URL("workloads/payloads", import.meta.url)) }, async ({ client }) => {
    const hop = async (): Promise<number> => (await timed(() => runToEnd(client, "chain", SIZES.chain))) / SIZES.chain;
    await sample(10, hop);
    for (const { dagId, size, name, slowdown } of LOADS) {
      const run = (size: number): Promise<string> => runToEnd(client, dagId, size, { size });
      const runId = await run(size);
      if (dagId === "logging")
        strictEqual((await client.logs.read({ runId, taskId: "talk" })).match(/Loaded row/g)?.length, size);
      const title = name.replace("#", count(size));
      const tenth = await sample(ROUNDS, () => timed(() => run(size / 10)));
      const full = await sample(ROUNDS, () => timed(() => run(size)));
      card.add(title, full, "ms");
      card.addRatio(`${title}, against a tenth`, full, tenth, 10);

      const slowdowns = await sample(TURNS, async () => {
        const alone = median(await sample(ROUNDS, hop));
        let measuring = true;
        const load = async (): Promise<void> => {
          while (measuring) await run(size);
        };
        const hops = sample(ROUNDS, hop).finally(() => {
          measuring = false;
        });
        const [beside] = await Promise.all([hops, load()]);
        return median(beside) / alone;
      });
      card.add(`${title} without pause, another run's hop`, slowdowns, "×", slowdown);
    }
  });

export const payloads = (postgres: Postgres): Promise<void> =>
  scoreOn("Large values and logs, isolated", databases(postgres), measure);
