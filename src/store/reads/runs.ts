import DataLoader from "dataloader";
import type { JsonText } from "../../../sdk/contract/index.js";
import type { RunKeyRow, RunRow } from "../generated/rows.js";
import { inChunks } from "../in-chunks.js";
import { neighbouringRun } from "../previous-run.js";
import { guarded, readRows } from "../rows.js";
import type { Reader } from "../store.js";
import { isOurId, placeholders, readInBulk } from "./bulk.js";

export interface StoredQueue {
  dagKey: number;
  key: string;
  /** None of its runs comes before this. */
  first: Pick<RunRow, "queueRank" | "logicalDate">;
}

export interface Sleepers {
  /** By the DAG's key, how many of them count against its limit. */
  slots: [dagKey: number, count: number][];
  dagsWithKeys: number[];
}

export type SlotRun = Pick<RunRow, "id" | "state" | "intervalEnd"> & { slot: number };

const OUTLINE = {
  id: true,
  type: true,
  state: true,
  logicalDate: true,
  intervalStart: true,
  intervalEnd: true,
  slot: true,
  scheduleId: true,
  runAfter: true,
  startedAt: true,
  endedAt: true,
} as const;
export type RunOutline = Pick<RunRow, keyof typeof OUTLINE>;

interface RunKey {
  dagKey: number;
  idempotencyKey: JsonText;
}

const byDate = [{ logicalDate: "asc" }, { id: "asc" }] as const;

/** One look-up in the unique index for each key, whatever the planner believes about the table's size. */
const RUNS_BY_KEYS = {
  sqlite: `SELECT r."id" FROM json_each(?) k CROSS JOIN "Run" r WHERE r."dagKey" = ? AND r."idempotencyKey" = k.value`,
  postgresql: `SELECT r."id" FROM json_array_elements_text($1::json) k,
    LATERAL (SELECT "id" FROM "Run" WHERE "dagKey" = $2 AND "idempotencyKey" = k.value OFFSET 0) r`,
};

/** The scheduler's reads of runs. Each is short and served by an index. */
export class RunReads {
  readonly #db: Reader;
  readonly #byKey = new DataLoader((keys: readonly RunKey[]) => this.#byKeys(keys), { cache: false });
  readonly #byId = new DataLoader(
    async (ids: readonly string[]) => {
      const found = new Map((await this.byIds([...new Set(ids)])).map((row) => [row.id, row]));
      return ids.map((id) => found.get(id));
    },
    { cache: false },
  );
  readonly #debouncing = new DataLoader(
    async (keys: readonly string[]) => {
      const rows = await inChunks([...new Set(keys)], (part) =>
        readInBulk(this.#db, "run", `"debounceKey" IN (${placeholders(this.#db, part)})`, part),
      );
      const found = new Map(rows.map((row) => [row.debounceKey, row]));
      return keys.map((key) => found.get(key));
    },
    { cache: false },
  );

  constructor(db: Reader) {
    this.#db = db;
  }

  /** The runs that memory holds, in the order in which they started. */
  async resident(): Promise<RunRow[]> {
    const runs = await readInBulk(this.#db, "run", `"resident" IS NOT NULL`);
    return runs.sort((a, b) => (a.startedAt ?? 0) - (b.startedAt ?? 0) || (a.id < b.id ? -1 : 1));
  }

  async queues(): Promise<StoredQueue[]> {
    const where = { queueKey: { not: null } };
    const groups = await guarded(
      this.#db.run.groupBy({ by: ["dagKey", "queueKey"], where, _min: { queueRank: true, logicalDate: true } }),
    );
    return groups.map(({ dagKey, queueKey, _min }) => ({
      dagKey,
      key: queueKey ?? "",
      first: { queueRank: _min.queueRank, logicalDate: Number(_min.logicalDate) },
    }));
  }

  async sleepers(): Promise<Sleepers> {
    const [slots, keys] = await Promise.all([
      guarded(this.#db.run.groupBy({ by: ["dagKey"], where: { holdsSlot: { not: null } }, _count: true })),
      guarded(this.#db.run.groupBy({ by: ["dagKey"], where: { heldKey: { not: null } } })),
    ]);
    return {
      slots: slots.map(({ dagKey, _count }) => [dagKey, _count]),
      dagsWithKeys: keys.map(({ dagKey }) => dagKey),
    };
  }

  /** The last of the DAG's idempotency keys that go on from `prefix` with a digit. */
  async highestKey(dagKey: number, prefix: string): Promise<string | undefined> {
    const start = JSON.stringify(prefix).slice(0, -1);
    const query = this.#db.run.findFirst({
      where: { dagKey, idempotencyKey: { gte: `${start}0`, lt: `${start}:` } },
      orderBy: { idempotencyKey: "desc" },
      select: { idempotencyKey: true },
    });
    const key = (await guarded(query))?.idempotencyKey;
    return key ? JSON.parse(key) : undefined;
  }

  /** The sleeping runs that hold a concurrency key. */
  holdingKey(dagKey: number, heldKey: string): Promise<RunRow[]> {
    return readRows("run", this.#db.run.findMany({ where: { dagKey, heldKey } }));
  }

  debouncing(debounceKey: string): Promise<RunRow | undefined> {
    return this.#debouncing.load(debounceKey);
  }

  debouncedKey(key: string): Promise<RunKeyRow | null> {
    return guarded(this.#db.runKey.findUnique({ where: { key } }));
  }

  /** The look-ups of one pass share a query. */
  byId(id: string): Promise<RunRow | undefined> {
    return this.#byId.load(id);
  }

  byIds(ids: string[]): Promise<RunRow[]> {
    return inChunks(ids.filter(isOurId), (part) =>
      readInBulk(this.#db, "run", `"id" IN (${placeholders(this.#db, part)})`, part),
    );
  }

  /** The look-ups of one pass share a query. */
  byKey(dagKey: number, idempotencyKey: JsonText): Promise<RunRow | undefined> {
    return this.#byKey.load({ dagKey, idempotencyKey });
  }

  outlines(ids: string[]): Promise<RunOutline[]> {
    return inChunks(ids, (part) =>
      readRows("run", this.#db.run.findMany({ where: { id: { in: part } }, select: OUTLINE })),
    );
  }

  queued(dagKey: number, queueKey: string, take: number): Promise<RunRow[]> {
    return readRows(
      "run",
      this.#db.run.findMany({ where: { dagKey, queueKey }, orderBy: [{ queueRank: "asc" }, ...byDate], take }),
    );
  }

  between(dagKey: number, from: number | undefined, to: number | undefined, take: number): Promise<RunRow[]> {
    const [gte, lte] = [from, to].map((at) => (at === undefined ? undefined : new Date(at)));
    const where = { dagKey, logicalDate: { gte, lte } };
    return readRows("run", this.#db.run.findMany({ where, orderBy: [...byDate], take }));
  }

  async inSlots(dagKey: number, from: number, to: number): Promise<SlotRun[]> {
    const where = { dagKey, slot: { gte: new Date(from), lte: new Date(to) } };
    const select = { id: true, state: true, slot: true, intervalEnd: true };
    const found = await guarded(this.#db.run.findMany({ where, select }));
    return found.map((run) => ({ ...run, slot: Number(run.slot), intervalEnd: Number(run.intervalEnd) }));
  }

  /** The latest of the runs with this logical date. */
  async at(dagKey: number, logicalDate: number): Promise<RunRow | undefined> {
    const where = { dagKey, logicalDate: new Date(logicalDate) };
    return (await readRows("run", this.#db.run.findMany({ where, orderBy: { id: "desc" }, take: 1 })))[0];
  }

  previous(run: RunRow, scheduledOnly: boolean): Promise<RunRow | undefined> {
    return neighbouringRun(this.#db, "previous", run, scheduledOnly);
  }

  async previousSuccess({ dagKey, scheduleId, logicalDate }: RunRow): Promise<RunRow | undefined> {
    const where = { dagKey, scheduleId, logicalDate: { lt: new Date(logicalDate) }, state: "SUCCESS" } as const;
    const query = this.#db.run.findMany({ where, orderBy: [{ logicalDate: "desc" }, { id: "desc" }], take: 1 });
    return (await readRows("run", query))[0];
  }

  /** The queued or sleeping runs whose time has come, and when to look again. */
  async due(now: number, take: number): Promise<{ due: RunRow[]; nextAt: number | null }> {
    const query = this.#db.run.findMany({
      where: { wakeAt: { lte: new Date(now) } },
      orderBy: { wakeAt: "asc" },
      take,
    });
    const due = await readRows("run", query);
    return { due, nextAt: due.length === take ? now : await this.nextWakeAt(new Date(now)) };
  }

  async nextWakeAt(after?: Date): Promise<number | null> {
    const where = { wakeAt: { not: null, gt: after } };
    const query = this.#db.run.findFirst({ where, orderBy: { wakeAt: "asc" }, select: { wakeAt: true } });
    return (await guarded(query))?.wakeAt?.getTime() ?? null;
  }

  /** The keys of the DAGs that have runs whose params wait to be parsed. */
  async dagsWithUnparsed(): Promise<number[]> {
    const groups = await guarded(this.#db.run.groupBy({ by: ["dagKey"], where: { unparsed: { not: null } } }));
    return groups.map(({ dagKey }) => dagKey);
  }

  unparsed(dagKey: number, take: number): Promise<RunRow[]> {
    const orderBy = [{ unparsed: "asc" }, { id: "asc" }] as const;
    return readRows(
      "run",
      this.#db.run.findMany({ where: { dagKey, unparsed: { not: null } }, orderBy: [...orderBy], take }),
    );
  }

  quarantinedCount(dagKey: number): Promise<number> {
    return guarded(this.#db.run.count({ where: { quarantine: { not: null }, dagKey } }));
  }

  async abandonedIds(): Promise<string[]> {
    return (await guarded(this.#db.abandonedRun.findMany())).map(({ runId }) => runId);
  }

  /** The sequence of the latest event of these runs. */
  async lastSeqOf(runIds: string[]): Promise<number> {
    // Grouped, since for one overall maximum PostgreSQL walks the primary key down from the newest event.
    const query = this.#db.eventGroup.groupBy({
      by: ["runId"],
      where: { runId: { in: runIds } },
      _max: { lastSeq: true },
    });
    return Math.max(0, ...(await guarded(query)).map(({ _max }) => Number(_max.lastSeq)));
  }

  async #byKeys(keys: readonly RunKey[]): Promise<(RunRow | undefined)[]> {
    // Every trigger asks this, and Prisma would compile a plan for each length of list. Nearly every key is new.
    const sql = RUNS_BY_KEYS[this.#db.dialect];
    const found = new Map<string, RunRow>();
    for (const dagKey of new Set(keys.map((key) => key.dagKey))) {
      const wanted = keys.filter((key) => key.dagKey === dagKey).map(({ idempotencyKey }) => idempotencyKey);
      const hits = await guarded(this.#db.$queryRawUnsafe<{ id: string }[]>(sql, JSON.stringify(wanted), dagKey));
      for (const row of await this.byIds(hits.map(({ id }) => id))) found.set(`${dagKey}/${row.idempotencyKey}`, row);
    }
    return keys.map(({ dagKey, idempotencyKey }) => found.get(`${dagKey}/${idempotencyKey}`));
  }
}
