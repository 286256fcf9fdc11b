// Many named schedules of one DAG, all due in the same minute.
import { strictEqual } from "node:assert";
import { setTimeout } from "node:timers/promises";
import { dag } from "dagwire";
import type { Postgres } from "../test/support/postgres.js";
import { timed } from "./support/figures.js";
import { range } from "./support/sizes.js";
import { count, countOf, databases, type Measure, onStage, scaled, scoreOn, until } from "./support/trial.js";
import { megabytes } from "./support/usage.js";

const MINUTE = 60_000;
const AT_ONCE = 1_000;

const due: Measure = (card, postgres) =>
  onStage({ postgres }, async (stage) => {
    const size = scaled(100_000);
    const served = new Set<number>();
    const sync = dag("sync", { maxActiveRuns: AT_ONCE }, (d) =>
      d.task("copy", { run: (_, { params }) => served.add((params as { customer: number }).customer).size }),
    );
    await stage.host([sync]);
    // Each has one interval, which ends at the first tick that leaves time to set them all.
    const tick = Math.ceil((Date.now() + 5_000 + size) / MINUTE) * MINUTE;
    const times = { schedule: "* * * * *", startDate: new Date(tick - MINUTE), endDate: new Date(tick - MINUTE) };
    const setAll = async (): Promise<void> => {
      for (let first = 0; first < size; first += AT_ONCE) {
        const customers = range(Math.min(AT_ONCE, size - first)).map((index) => first + index);
        await Promise.all(
          customers.map((customer) =>
            stage.client.schedules.set(sync, `c${customer}`, { ...times, params: { customer } }),
          ),
        );
      }
    };
    const title = `${count(size)} named schedules`;
    card.add(`${title}, set`, await timed(setAll), "ms");
    await stage.restart("SIGTERM");
    card.add(`${title}, ready after a restart`, stage.server.readyAfterMs, "ms", 3_000);
    await stage.host([sync]);
    strictEqual(await countOf(stage.client, "runs", {}), 0, "The schedules were not set before their tick.");
    await setTimeout(tick - Date.now());

    let peak = 0;
    const allServed = async (): Promise<boolean> => {
      peak = Math.max(peak, megabytes(stage.server.pid));
      return served.size === size;
    };
    await until("each schedule's task has run", allServed, 100);
    card.add(`${title}, from the tick until each one's task has run`, Date.now() - tick, "ms", MINUTE);
    card.add(`${title}, peak server memory`, peak, "MB", 512);
    strictEqual(await countOf(stage.client, "runs", {}), size);
  });

export const schedules = (postgres: Postgres): Promise<void> => scoreOn("Named schedules", databases(postgres), due);
