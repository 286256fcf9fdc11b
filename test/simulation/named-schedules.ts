// A schedule for each customer, set again and paused while its runs are being made.
import type { Actors } from "./actors.js";
import type { World } from "./world.js";

const START = Date.parse("2030-01-01T00:00:00Z");
const DUE = [0, 6_000, 12_000].map((ms) => START + ms);
const EVERY_SIX_SECONDS = { kind: "cron", expression: "* * * * * */6" };
const DEFINITION = { schedule: EVERY_SIX_SECONDS, catchup: true, startDate: START, endDate: DUE.at(-1) };

export class NamedSchedules {
  /** How many of the calls that are planned have had no answer yet. */
  unanswered = 0;
  readonly #ids: string[];

  constructor(
    readonly world: World,
    readonly actors: Actors,
    readonly db,
  ) {
    this.#ids = ["first", "second", "third"].slice(0, world.random.pick([0, 0, 0, 1, 3]));
  }

  plan(withinMs: number) {
    const { world, actors } = this;
    for (const id of this.#ids) {
      const request = { ...DEFINITION, dagId: "customer", id, params: { key: id === "third" ? "b" : "a" } };
      const set = (paused?: boolean) =>
        actors.insist((scheduler, caller) => scheduler.setSchedule({ ...request, paused }, caller));
      for (let count = world.random.between(1, 2); count > 0; count--) {
        this.unanswered++;
        world.after(world.random.between(0, withinMs), async () => {
          if (world.random.chance(0.3)) await set(true).then(() => set(false));
          else await set();
          this.unanswered--;
        });
      }
    }
  }

  /** Between one run's end and the making of the next, none is unfinished. */
  async haveRunsToMake() {
    return (await this.db.namedSchedule.count({ where: { nextRunAt: { not: null } } })) > 0;
  }

  async check() {
    const runs = await this.db.run.findMany({ where: { dag: { id: "customer" } }, orderBy: { logicalDate: "asc" } });
    for (const id of this.#ids) {
      const dates = runs.flatMap((run) => (JSON.parse(run.scheduleId) === id ? Number(run.logicalDate) : []));
      this.world.require(dates.join() === DUE.join(), "a named schedule's run is missed or doubled");
      this.world.note("a named schedule ran");
    }
  }
}
