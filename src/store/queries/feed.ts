import type { EventGroupRow, RunRow, TaskInstanceRow } from "../generated/rows.js";
import { inChunks } from "../in-chunks.js";
import type { Reader } from "../reader.js";
import { toRow } from "../rows.js";
import type { InstanceKey } from "./tasks.js";

/** One run, some DAGs, or everything. */
export interface EventSelection {
  runId?: string;
  dagKeys?: number[];
}

/** What subscriptions read: short, indexed queries. Ids must be well formed. */
export class FeedQueries {
  readonly #db: Reader;

  constructor(db: Reader) {
    this.#db = db;
  }

  async prunedThrough(): Promise<number> {
    return Number((await this.#db.counter.findUnique({ where: { name: "eventsPrunedThrough" } }))?.value ?? 0);
  }

  /** The groups whose last sequence lies in (`after`, `through`], in order. */
  async groups(selection: EventSelection, after: number, through: number, take?: number): Promise<EventGroupRow[]> {
    const { runId, dagKeys } = selection;
    const records = await this.#db.eventGroup.findMany({
      where: { runId, dagKey: dagKeys && { in: dagKeys }, lastSeq: { gt: after, lte: through } },
      orderBy: { lastSeq: "asc" },
      take,
    });
    return records.map((record) => toRow("eventGroup", record));
  }

  async lastSeqOfRun(runId: string): Promise<number> {
    const select = { lastSeq: true };
    const group = await this.#db.eventGroup.findFirst({ where: { runId }, orderBy: { lastSeq: "desc" }, select });
    return Number(group?.lastSeq ?? 0);
  }

  async dagKeys(ids: string[]): Promise<number[]> {
    return (await this.#db.dag.findMany({ where: { id: { in: ids } }, select: { key: true } })).map(({ key }) => key);
  }

  async dagIdsByKey(keys: number[]): Promise<Map<number, string>> {
    const dags = await this.#db.dag.findMany({ where: { key: { in: keys } }, select: { key: true, id: true } });
    return new Map(dags.map(({ key, id }) => [key, id]));
  }

  async labelsByRun(runIds: string[]): Promise<Map<string, string | null>> {
    const select = { id: true, labels: true };
    const runs = await inChunks(runIds, (ids) => this.#db.run.findMany({ where: { id: { in: ids } }, select }));
    return new Map(runs.map(({ id, labels }) => [id, labels]));
  }

  async runStatus(id: string): Promise<{ dagId: string; state: RunRow["state"] } | null> {
    const run = await this.#db.run.findUnique({
      where: { id },
      select: { state: true, dag: { select: { id: true } } },
    });
    return run && { dagId: run.dag.id, state: run.state };
  }

  taskStatus(key: InstanceKey): Promise<Pick<TaskInstanceRow, "state" | "attempt" | "attemptOpen" | "held"> | null> {
    const { runId, taskId, mapIndex } = key;
    return this.#db.taskInstance.findUnique({
      where: { runId_taskId_mapIndex: { runId, taskId, mapIndex } },
      select: { state: true, attempt: true, attemptOpen: true, held: true },
    });
  }
}
