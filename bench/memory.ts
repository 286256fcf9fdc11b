// The loads of test/memory at ten times their counts, on a server with default settings.
import { setTimeout } from "node:timers/promises";
import { hostLoads, LOADS } from "../test/memory/loads.js";
import type { Postgres } from "../test/support/postgres.js";
import { timed } from "./support/figures.js";
import { defaultDatabase, type Measure, onStage, scaled, scoreOn } from "./support/trial.js";
import { megabytes } from "./support/usage.js";

const SCALE = scaled(1_000) / 100;

const measure: Measure = async (card, postgres) => {
  for (const [name, load] of Object.entries(LOADS)) {
    await onStage({ postgres }, async (stage) => {
      const worker = await hostLoads(stage.server.url, stage.server.token);
      let [peak, loading] = [0, true];
      const watch = async (): Promise<void> => {
        for (; loading; await setTimeout(50)) peak = Math.max(peak, megabytes(stage.server.pid));
      };
      const watching = watch();
      try {
        const ms = await timed(() => load(stage.client, SCALE, () => stage.revive()));
        card.add(`${SCALE} times ${name} (${Math.round(ms / 1_000)} s)`, peak, "MB", 512);
      } finally {
        loading = false;
        await Promise.all([watching, worker.stop({ grace: "0s" })]);
      }
    });
  }
};

export const memory = (postgres: Postgres): Promise<void> =>
  scoreOn("Peak server memory", defaultDatabase(postgres), measure);
