import DataLoader from "dataloader";
import type { NamedScheduleRow } from "../generated/rows.js";
import { inChunks } from "../in-chunks.js";
import { guarded, readRows } from "../rows.js";
import type { Reader } from "../store.js";

type Key = Pick<NamedScheduleRow, "dagKey" | "id">;

export interface WaitingSchedules {
  dagKey: number;
  waitsFor: string;
  firstAt: number;
}

const SOONEST = { nextRunAt: "asc" } as const;

/** The scheduler's reads of named schedules. */
export class ScheduleReads {
  readonly #db: Reader;
  readonly #byKey = new DataLoader((keys: readonly Key[]) => this.#byKeys(keys), { cache: false });

  constructor(db: Reader) {
    this.#db = db;
  }

  /** The look-ups of one pass share a query. */
  find(dagKey: number, id: string): Promise<NamedScheduleRow | undefined> {
    return this.#byKey.load({ dagKey, id });
  }

  async waiting(): Promise<WaitingSchedules[]> {
    const where = { nextRunAt: { not: null } };
    const groups = await guarded(
      this.#db.namedSchedule.groupBy({ by: ["dagKey", "waitsFor"], where, _min: { nextRunAt: true } }),
    );
    return groups.map(({ dagKey, waitsFor, _min }) => ({ dagKey, waitsFor, firstAt: Number(_min.nextRunAt) }));
  }

  /** The first of those that are due and wait for no run queue, and when the next is due. */
  async due(dagKey: number, now: number, take: number): Promise<{ rows: NamedScheduleRow[]; nextAt: number | null }> {
    const rows = await this.waitingFor(dagKey, "", take + 1);
    const due = rows.slice(0, take).filter(({ nextRunAt }) => (nextRunAt as number) <= now);
    return { rows: due, nextAt: rows[due.length]?.nextRunAt ?? null };
  }

  waitingFor(dagKey: number, waitsFor: string, take: number): Promise<NamedScheduleRow[]> {
    const where = { dagKey, waitsFor, nextRunAt: { not: null } };
    return readRows("namedSchedule", this.#db.namedSchedule.findMany({ where, orderBy: SOONEST, take }));
  }

  /** Those whose position holds a later date, in the order of their keys. It scans the table, once for each load. */
  datedAfter(instant: number, after: Key | undefined, take: number): Promise<NamedScheduleRow[]> {
    const later = { gt: new Date(instant) };
    const rest = after
      ? [{ OR: [{ dagKey: { gt: after.dagKey } }, { dagKey: after.dagKey, id: { gt: after.id } }] }]
      : [];
    const where = { OR: [{ lastIntervalStart: later }, { scheduledSince: later }, { activeSince: later }], AND: rest };
    return readRows(
      "namedSchedule",
      this.#db.namedSchedule.findMany({ where, orderBy: [{ dagKey: "asc" }, { id: "asc" }], take }),
    );
  }

  async #byKeys(keys: readonly Key[]): Promise<(NamedScheduleRow | undefined)[]> {
    const found = new Map<string, NamedScheduleRow>();
    for (const dagKey of new Set(keys.map((key) => key.dagKey))) {
      const ids = keys.filter((key) => key.dagKey === dagKey).map(({ id }) => id);
      const read = (part: string[]) =>
        readRows("namedSchedule", this.#db.namedSchedule.findMany({ where: { dagKey, id: { in: part } } }));
      for (const row of await inChunks(ids, read)) found.set(`${dagKey}/${row.id}`, row);
    }
    return keys.map(({ dagKey, id }) => found.get(`${dagKey}/${id}`));
  }
}
