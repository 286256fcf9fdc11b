import type { JsonText, StoredValue } from "../../../sdk/contract/index.js";
import type { AssetEventRow, TaskInstanceRow } from "../generated/rows.js";
import { inChunks } from "../in-chunks.js";
import { guarded, readRows } from "../rows.js";
import type { Reader } from "../store.js";

/** The stored key of a task's return value. */
export const RETURN_KEY = JSON.stringify("return_value");

const PAGE_ROWS = 2_000;
const PAGE_SIZE = 4 * 1024 * 1024;

type InstanceKey = Pick<TaskInstanceRow, "runId" | "taskId" | "mapIndex">;

/** The scheduler's reads of XComs, checkpoints and asset events. */
export class ValueReads {
  readonly #db: Reader;

  constructor(db: Reader) {
    this.#db = db;
  }

  async xcom({ runId, taskId, mapIndex }: InstanceKey, key: JsonText): Promise<StoredValue | null> {
    const query = this.#db.xCom.findFirst({ where: { runId, taskId, mapIndex, key }, select: { value: true } });
    return (await guarded(query))?.value ?? null;
  }

  /** Of tasks that are not mapped. */
  returnValues(runId: string, taskIds: string[]): Promise<{ taskId: string; value: StoredValue }[]> {
    return inChunks(taskIds, (part) => {
      const where = { runId, taskId: { in: part }, mapIndex: -1, key: RETURN_KEY };
      return guarded(this.#db.xCom.findMany({ where, select: { taskId: true, value: true } }));
    });
  }

  /** A mapped task's XComs with one key, in order of map index. Each page is measured before it is read. */
  async *mappedXcoms(
    runId: string,
    taskId: string,
    key: JsonText,
  ): AsyncGenerator<{ mapIndex: number; value: StoredValue }> {
    const orderBy = { mapIndex: "asc" } as const;
    for (let after = -2, more = true; more; ) {
      const where = { runId, taskId, key, mapIndex: { gt: after } };
      const sizes = await guarded(this.#db.xCom.findMany({ where, orderBy, select: { size: true }, take: PAGE_ROWS }));
      let [take, total] = [0, 0];
      while (take < sizes.length && total < PAGE_SIZE) total += sizes[take++]?.size ?? 0;
      more = take < sizes.length || take === PAGE_ROWS;
      const select = { mapIndex: true, value: true };
      for (const row of await guarded(this.#db.xCom.findMany({ where, orderBy, select, take }))) {
        after = row.mapIndex;
        yield row;
      }
    }
  }

  async checkpoint({ runId, taskId, mapIndex }: InstanceKey): Promise<StoredValue | null> {
    return (await guarded(this.#db.checkpoint.findFirst({ where: { runId, taskId, mapIndex } })))?.value ?? null;
  }

  /** Oldest first. */
  assetEvents(asset: JsonText, id: { gt?: string; gte?: string; lte: string }, take: number): Promise<AssetEventRow[]> {
    return readRows("assetEvent", this.#db.assetEvent.findMany({ where: { asset, id }, orderBy: { id: "asc" }, take }));
  }
}
