import type { BackfillRow, RunRow } from "../generated/rows.js";
import { guarded, readRows } from "../rows.js";
import type { Reader } from "../store.js";
import { isOurId } from "./bulk.js";

/** A scheduled or backfill run, with its interval. */
export type SlotRun = Pick<RunRow, "id" | "type" | "state" | "versionKey" | "partial"> & { start: number; end: number };

const SLOTS_PER_PAGE = 1_000;

/** The scheduler's reads of backfills, and of the runs that they find. */
export class BackfillReads {
  readonly #db: Reader;

  constructor(db: Reader) {
    this.#db = db;
  }

  unfinished(): Promise<BackfillRow[]> {
    return readRows("backfill", this.#db.backfill.findMany({ where: { state: { in: ["RUNNING", "PAUSED"] } } }));
  }

  async byId(id: string): Promise<BackfillRow | undefined> {
    return isOurId(id) ? (await readRows("backfill", this.#db.backfill.findMany({ where: { id } })))[0] : undefined;
  }

  ofDag(dagKey: number): Promise<BackfillRow[]> {
    return readRows("backfill", this.#db.backfill.findMany({ where: { dagKey } }));
  }

  async runBefore(dagKey: number, instant: number): Promise<SlotRun | undefined> {
    return (await this.#slots(dagKey, { lt: new Date(instant) }, "desc", 1))[0];
  }

  /** In order of their starts, beginning with the last one before the instant. */
  async *runsFrom(dagKey: number, instant: number): AsyncGenerator<SlotRun> {
    let after = ((await this.runBefore(dagKey, instant))?.start ?? instant) - 1;
    for (let more = true; more; ) {
      const page = await this.#slots(dagKey, { gt: new Date(after) }, "asc", SLOTS_PER_PAGE);
      yield* page;
      more = page.length === SLOTS_PER_PAGE;
      after = page.at(-1)?.start ?? after;
    }
  }

  async #slots(
    dagKey: number,
    slot: { lt?: Date; gt?: Date },
    order: "asc" | "desc",
    take: number,
  ): Promise<SlotRun[]> {
    const select = {
      id: true,
      type: true,
      state: true,
      versionKey: true,
      partial: true,
      slot: true,
      intervalEnd: true,
    };
    const orderBy = [{ slot: order }, { intervalEnd: order }];
    const found = await guarded(this.#db.run.findMany({ where: { dagKey, slot }, select, orderBy, take }));
    return found.map(({ slot, intervalEnd, ...run }) => ({ ...run, start: Number(slot), end: Number(intervalEnd) }));
  }
}
