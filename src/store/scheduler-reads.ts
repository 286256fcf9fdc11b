import DataLoader from "dataloader";
import { DagwireError, type JsonText, LIMITS, messageOf, type Span } from "../../sdk/contract/index.js";
import type { Table } from "./batch.js";
import {
  type AlertRow,
  type AssetEventRow,
  type BackfillRow,
  type DagRow,
  type DagVersionRow,
  type ImportErrorRow,
  type PoolRow,
  type RateStartRow,
  type Rows,
  type RunRow,
  TABLES,
  type TaskInstanceRow,
} from "./generated/rows.js";
import { inChunks } from "./in-chunks.js";
import { packedRowSql, unpackRow } from "./packed-rows.js";
import { toRow } from "./rows.js";
import { type Reader, StoreError } from "./store.js";

/** The stored key of a task's return value. */
export const RETURN_KEY = JSON.stringify("return_value");

export interface StoredLane {
  dagKey: number;
  key: string;
  firstDate: number;
}

export interface SlotRun {
  id: string;
  state: string;
  slot: number;
  intervalEnd: number;
}

const OUTLINE = {
  id: true,
  type: true,
  state: true,
  logicalDate: true,
  intervalStart: true,
  intervalEnd: true,
  slot: true,
  runAfter: true,
  startedAt: true,
  endedAt: true,
} as const;
export type RunOutline = Pick<RunRow, keyof typeof OUTLINE>;

/** All that a scheduler needs in order to carry on. */
export interface StoredState {
  lastSeq: number;
  prunedThrough: number;
  lastDagKey: number;
  lastVersionKey: number;
  dags: DagRow[];
  importErrors: ImportErrorRow[];
  pools: PoolRow[];
  rateStarts: RateStartRow[];
  backfills: BackfillRow[];
  alerts: AlertRow[];
  runs: RunRow[];
  lanes: StoredLane[];
  nextWakeAt: number | null;
}

interface RunKey {
  dagKey: number;
  idempotencyKey: JsonText;
}

/** A read fails only when the database does, so no command is to blame. */
async function attempt<Result>(query: PromiseLike<Result>): Promise<Result> {
  try {
    return await query;
  } catch (cause) {
    throw new StoreError("unavailable", messageOf(cause), { cause });
  }
}

async function rows<T extends Table>(table: T, query: PromiseLike<object[]>): Promise<Rows[T][]> {
  return (await attempt(query)).map((record) => toRow(table, record as never));
}

/** Callers' ids reach these queries, and PostgreSQL refuses some text that no id of ours holds. */
const isOurId = (id: string): boolean => /^\w{1,40}$/.test(id);
const byDate = [{ logicalDate: "asc" }, { id: "asc" }] as const;
const latestFirst = [{ logicalDate: "desc" }, { id: "desc" }] as const;

/** One look-up in the unique index for each key, whatever the planner believes about the table's size. */
const RUNS_BY_KEYS = {
  sqlite: `SELECT r."id" FROM json_each(?) k CROSS JOIN "Run" r WHERE r."dagKey" = ? AND r."idempotencyKey" = k.value`,
  postgresql: `SELECT r."id" FROM json_array_elements_text($1::json) k,
    LATERAL (SELECT "id" FROM "Run" WHERE "dagKey" = $2 AND "idempotencyKey" = k.value OFFSET 0) r`,
};

/** The scheduler's reads. Each is short and served by an index. */
export class SchedulerReads {
  readonly #db: Reader;
  readonly #keyedRuns = new DataLoader((keys: readonly RunKey[]) => this.#runsByKeys(keys), { cache: false });

  constructor(db: Reader) {
    this.#db = db;
  }

  async everythingActive(): Promise<StoredState> {
    const db = this.#db;
    const [counters, events, versions, dags, importErrors, pools, rateStarts, backfills, alerts, runs, lanes, wake] =
      await Promise.all([
        rows("counter", db.counter.findMany()),
        attempt(db.eventGroup.findFirst({ orderBy: { lastSeq: "desc" }, select: { lastSeq: true } })),
        attempt(db.dagVersion.findFirst({ orderBy: { key: "desc" }, select: { key: true } })),
        rows("dag", db.dag.findMany({ orderBy: { key: "asc" } })),
        rows("importError", db.importError.findMany()),
        rows("pool", db.pool.findMany()),
        rows("rateStart", db.rateStart.findMany({ orderBy: { expiresAt: "asc" } })),
        rows("backfill", db.backfill.findMany({ where: { state: { in: ["RUNNING", "PAUSED"] } } })),
        rows("alert", db.alert.findMany({ where: { state: "PENDING" }, orderBy: { id: "asc" } })),
        this.#inBulk("run", `"resident" IS NOT NULL`),
        attempt(
          db.run.groupBy({
            by: ["dagKey", "queueKey"],
            where: { queueKey: { not: null } },
            _min: { logicalDate: true },
          }),
        ),
        this.#nextWakeAt(undefined),
      ]);
    const counter = (name: string): number => counters.find((row) => row.name === name)?.value ?? 0;
    return {
      lastSeq: Math.max(counter("eventHighWater"), Number(events?.lastSeq ?? 0)),
      prunedThrough: counter("eventsPrunedThrough"),
      lastDagKey: Math.max(counter("dagKey"), dags.at(-1)?.key ?? 0),
      lastVersionKey: Math.max(counter("versionKey"), versions?.key ?? 0),
      dags,
      importErrors,
      pools,
      rateStarts,
      backfills,
      alerts,
      runs: runs.sort((a, b) => (a.startedAt ?? 0) - (b.startedAt ?? 0) || (a.id < b.id ? -1 : 1)),
      lanes: lanes.map(({ dagKey, queueKey: lane, _min }) => ({
        dagKey,
        key: lane ?? "",
        firstDate: Number(_min.logicalDate),
      })),
      nextWakeAt: wake,
    };
  }

  versions(keys: number[]): Promise<DagVersionRow[]> {
    return inChunks(keys, (part) => rows("dagVersion", this.#db.dagVersion.findMany({ where: { key: { in: part } } })));
  }

  versionsByHash(hashes: string[]): Promise<DagVersionRow[]> {
    return inChunks(hashes, (part) =>
      rows("dagVersion", this.#db.dagVersion.findMany({ where: { hash: { in: part } } })),
    );
  }

  runs(ids: string[]): Promise<RunRow[]> {
    return inChunks(ids.filter(isOurId), (part) => rows("run", this.#db.run.findMany({ where: { id: { in: part } } })));
  }

  /** Leaves out the params and the result, which may be large. */
  runOutlines(ids: string[]): Promise<RunOutline[]> {
    return inChunks(ids, (part) =>
      rows("run", this.#db.run.findMany({ where: { id: { in: part } }, select: OUTLINE })),
    );
  }

  /** The look-ups of one pass share a query. */
  runByKey(dagKey: number, idempotencyKey: JsonText): Promise<RunRow | undefined> {
    return this.#keyedRuns.load({ dagKey, idempotencyKey });
  }

  queuedRuns(dagKey: number, lane: string, take: number): Promise<RunRow[]> {
    return rows("run", this.#db.run.findMany({ where: { dagKey, queueKey: lane }, orderBy: [...byDate], take }));
  }

  runsBetween(dagKey: number, from: number | undefined, to: number | undefined, take: number): Promise<RunRow[]> {
    const [gte, lte] = [from, to].map((at) => (at === undefined ? undefined : new Date(at)));
    return rows(
      "run",
      this.#db.run.findMany({ where: { dagKey, logicalDate: { gte, lte } }, orderBy: [...byDate], take }),
    );
  }

  async runsInSlots(dagKey: number, from: number, to: number): Promise<SlotRun[]> {
    const where = { dagKey, slot: { gte: new Date(from), lte: new Date(to) } };
    const found = await attempt(
      this.#db.run.findMany({ where, select: { id: true, state: true, slot: true, intervalEnd: true } }),
    );
    return found.map(({ id, state, slot, intervalEnd }) => ({
      id,
      state,
      slot: Number(slot),
      intervalEnd: Number(intervalEnd),
    }));
  }

  /** The latest of the runs with this logical date. */
  async runAt(dagKey: number, logicalDate: number): Promise<RunRow | undefined> {
    const where = { dagKey, logicalDate: new Date(logicalDate) };
    return (await rows("run", this.#db.run.findMany({ where, orderBy: { id: "desc" }, take: 1 })))[0];
  }

  async previousSuccess({ dagKey, logicalDate }: RunRow): Promise<RunRow | undefined> {
    const where = { dagKey, logicalDate: { lt: new Date(logicalDate) }, state: "SUCCESS" as const };
    return (await rows("run", this.#db.run.findMany({ where, orderBy: [...latestFirst], take: 1 })))[0];
  }

  /** The run before this one by logical date, passing over any that was cancelled before it started. */
  async previousRun({ id, dagKey, logicalDate }: RunRow, scheduledOnly: boolean): Promise<RunRow | undefined> {
    const date = new Date(logicalDate);
    const query = this.#db.run.findMany({
      where: {
        dagKey,
        logicalDate: { lte: date },
        OR: [{ logicalDate: { lt: date } }, { id: { lt: id } }],
        NOT: { state: "CANCELLED", startedAt: null },
        ...(scheduledOnly && { type: { in: ["SCHEDULED", "BACKFILL"] } }),
      },
      orderBy: [...latestFirst],
      take: 1,
    });
    return (await rows("run", query))[0];
  }

  /** The queued runs whose alarm has rung, and when to look again. */
  async runsToWake(now: number, take: number): Promise<{ due: RunRow[]; nextAt: number | null }> {
    const due = await rows(
      "run",
      this.#db.run.findMany({ where: { wakeAt: { lte: new Date(now) } }, orderBy: { wakeAt: "asc" }, take }),
    );
    return { due, nextAt: due.length === take ? now : await this.#nextWakeAt(new Date(now)) };
  }

  /** By run id. A run that has no instances is left out. */
  async instances(runIds: string[]): Promise<Map<string, TaskInstanceRow[]>> {
    const byRun = new Map<string, TaskInstanceRow[]>();
    const read = (part: string[]): Promise<TaskInstanceRow[]> =>
      this.#inBulk("taskInstance", `"runId" IN (${part.map((_, index) => this.#parameter(index))})`, part);
    for (const row of await inChunks(runIds, read)) {
      if (!byRun.get(row.runId)?.push(row)) byRun.set(row.runId, [row]);
    }
    return byRun;
  }

  taskStates(runId: string, taskIds: string[]): Promise<{ taskId: string; state: string }[]> {
    return inChunks(taskIds, async (part) => {
      const query = this.#db.taskInstance.groupBy({ by: ["taskId", "state"], where: { runId, taskId: { in: part } } });
      return attempt(query);
    });
  }

  firstFailure(runId: string): Promise<{ taskId: string; error: JsonText | null } | null> {
    const where = { runId, rareState: "FAILED" as const };
    return attempt(
      this.#db.taskInstance.findFirst({ where, orderBy: { endedAt: "asc" }, select: { taskId: true, error: true } }),
    );
  }

  /** Both are null unless the attempt has closed. */
  async attemptTimes(runId: string, taskId: string, mapIndex: number, number: number): Promise<Span> {
    const where = { runId, taskId, mapIndex, number };
    const found = await attempt(this.#db.attempt.findFirst({ where, select: { startedAt: true, endedAt: true } }));
    return { startedAt: found?.startedAt?.getTime() ?? null, endedAt: found?.endedAt.getTime() ?? null };
  }

  /** In order of map index. Refuses, before reading them, values that add up to more than one task may receive. */
  async xcoms(
    runId: string,
    taskIds: string[],
    key: JsonText,
    mapIndex?: number,
  ): Promise<{ taskId: string; mapIndex: number; value: JsonText }[]> {
    let size = 0;
    return inChunks(taskIds, async (part) => {
      const where = { runId, taskId: { in: part }, key, mapIndex };
      if (mapIndex === undefined)
        size += Number((await attempt(this.#db.xCom.aggregate({ where, _sum: { size: true } })))._sum.size);
      if (size > LIMITS.inputsSize) {
        throw new DagwireError(
          "LIMIT_EXCEEDED",
          `The values asked for are too large: together they exceed ${LIMITS.inputsSize} characters.`,
        );
      }
      return attempt(
        this.#db.xCom.findMany({
          where,
          select: { taskId: true, mapIndex: true, value: true },
          orderBy: { mapIndex: "asc" },
        }),
      );
    });
  }

  async checkpoint({
    runId,
    taskId,
    mapIndex,
  }: Pick<TaskInstanceRow, "runId" | "taskId" | "mapIndex">): Promise<JsonText | null> {
    return (await attempt(this.#db.checkpoint.findFirst({ where: { runId, taskId, mapIndex } })))?.value ?? null;
  }

  /** Oldest first. */
  assetEvents(asset: JsonText, id: { gt?: string; gte?: string; lte: string }, take: number): Promise<AssetEventRow[]> {
    return rows("assetEvent", this.#db.assetEvent.findMany({ where: { asset, id }, orderBy: { id: "asc" }, take }));
  }

  /** The sequence of the latest event of these runs. */
  async lastSeqOf(runIds: string[]): Promise<number> {
    // Grouped, since for one overall maximum PostgreSQL walks the primary key down from the newest event.
    const query = this.#db.eventGroup.groupBy({
      by: ["runId"],
      where: { runId: { in: runIds } },
      _max: { lastSeq: true },
    });
    return Math.max(0, ...(await attempt(query)).map(({ _max }) => Number(_max.lastSeq)));
  }

  async backfill(id: string): Promise<BackfillRow | undefined> {
    return isOurId(id) ? (await rows("backfill", this.#db.backfill.findMany({ where: { id } })))[0] : undefined;
  }

  #parameter(index: number): string {
    return this.#db.dialect === "sqlite" ? "?" : `$${index + 1}`;
  }

  /** A restart reads every active run and task instance before anything can go on. */
  async #inBulk<T extends Table>(table: T, where: string, values: string[] = []): Promise<Rows[T][]> {
    const query = `SELECT ${packedRowSql(this.#db.dialect, table)} FROM "${TABLES[table].name}" t WHERE ${where}`;
    return (await attempt(this.#db.$queryRawUnsafe<{ packed: string }[]>(query, ...values))).map((record) =>
      unpackRow(table, record),
    );
  }

  async #nextWakeAt(after: Date | undefined): Promise<number | null> {
    const query = this.#db.run.findFirst({
      where: { wakeAt: { not: null, gt: after } },
      orderBy: { wakeAt: "asc" },
      select: { wakeAt: true },
    });
    return (await attempt(query))?.wakeAt?.getTime() ?? null;
  }

  async #runsByKeys(keys: readonly RunKey[]): Promise<(RunRow | undefined)[]> {
    // Every trigger asks this, and Prisma would compile a plan for each length of list. Nearly every key is new.
    const sql = RUNS_BY_KEYS[this.#db.dialect];
    const found = new Map<string, RunRow>();
    for (const dagKey of new Set(keys.map((key) => key.dagKey))) {
      const wanted = keys.filter((key) => key.dagKey === dagKey).map(({ idempotencyKey }) => idempotencyKey);
      const hits = await attempt(this.#db.$queryRawUnsafe<{ id: string }[]>(sql, JSON.stringify(wanted), dagKey));
      for (const row of await this.runs(hits.map(({ id }) => id))) found.set(`${dagKey}/${row.idempotencyKey}`, row);
    }
    return keys.map(({ dagKey, idempotencyKey }) => found.get(`${dagKey}/${idempotencyKey}`));
  }
}
