import type { JsonText, RunsQuery } from "../../../sdk/contract/index.js";
import type { AssetEventRow, RunRow, TaskInstanceRow } from "../generated/rows.js";
import { inChunks } from "../in-chunks.js";
import { guarded, readRows } from "../rows.js";
import type { Reader } from "../store.js";

/** What a task may ask about runs and assets other than its own. */
export class OtherRunReads {
  readonly #db: Reader;

  constructor(db: Reader) {
    this.#db = db;
  }

  /** The latest logical date first. */
  runs(dagKey: number, { logicalDates, before, state }: RunsQuery, take: number): Promise<RunRow[]> {
    const logicalDate = {
      in: logicalDates?.map((at) => new Date(at)),
      lt: before === undefined ? undefined : new Date(before),
    };
    const orderBy = [{ logicalDate: "desc" }, { id: "desc" }] as const;
    return readRows(
      "run",
      this.#db.run.findMany({ where: { dagKey, logicalDate, state }, orderBy: [...orderBy], take }),
    );
  }

  instances(
    runId: string,
    taskIds: string[],
  ): Promise<Pick<TaskInstanceRow, "taskId" | "mapIndex" | "state" | "attempt">[]> {
    const select = { taskId: true, mapIndex: true, state: true, attempt: true };
    return inChunks(taskIds, (part) =>
      guarded(
        this.#db.taskInstance.findMany({ where: { runId, taskId: { in: part }, state: { not: "REMOVED" } }, select }),
      ),
    );
  }

  /** Oldest first. */
  async latestAssetEvents(asset: JsonText, take: number): Promise<AssetEventRow[]> {
    const query = this.#db.assetEvent.findMany({ where: { asset }, orderBy: { id: "desc" }, take });
    return (await readRows("assetEvent", query)).reverse();
  }
}
