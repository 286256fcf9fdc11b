import DataLoader from "dataloader";
import type { JsonText, Span, TaskState } from "../../../sdk/contract/index.js";
import type { TaskInstanceRow } from "../generated/rows.js";
import { inChunks } from "../in-chunks.js";
import { guarded } from "../rows.js";
import type { Reader } from "../store.js";
import { placeholders, readInBulk } from "./bulk.js";

/** The scheduler's reads of task instances and their attempts. */
export class TaskReads {
  readonly #db: Reader;
  readonly #ofRun = new DataLoader(
    async (runIds: readonly string[]) => {
      const found = await this.instances([...new Set(runIds)]);
      return runIds.map((runId) => found.get(runId) ?? []);
    },
    { cache: false },
  );

  constructor(db: Reader) {
    this.#db = db;
  }

  /** By run id. A run that has no instances is left out. */
  async instances(runIds: string[]): Promise<Map<string, TaskInstanceRow[]>> {
    const byRun = new Map<string, TaskInstanceRow[]>();
    const read = (part: string[]): Promise<TaskInstanceRow[]> =>
      readInBulk(this.#db, "taskInstance", `"runId" IN (${placeholders(this.#db, part)})`, part);
    for (const row of await inChunks(runIds, read)) {
      if (!byRun.get(row.runId)?.push(row)) byRun.set(row.runId, [row]);
    }
    return byRun;
  }

  /** Look-ups that are made together share a query, and may share rows. */
  instancesOf(runId: string): Promise<TaskInstanceRow[]> {
    return this.#ofRun.load(runId);
  }

  states(runId: string, taskIds: string[]): Promise<{ taskId: string; state: TaskState }[]> {
    return inChunks(taskIds, async (part) => {
      const query = this.#db.taskInstance.groupBy({ by: ["taskId", "state"], where: { runId, taskId: { in: part } } });
      return guarded(query);
    });
  }

  firstFailure(runId: string): Promise<{ taskId: string; error: JsonText | null } | null> {
    const where = { runId, rareState: "FAILED" } as const;
    const select = { taskId: true, error: true };
    return guarded(this.#db.taskInstance.findFirst({ where, orderBy: { endedAt: "asc" }, select }));
  }

  /** Both are null unless the attempt has closed. */
  async attemptTimes(runId: string, taskId: string, mapIndex: number, number: number): Promise<Span> {
    const where = { runId, taskId, mapIndex, number };
    const found = await guarded(this.#db.attempt.findFirst({ where, select: { startedAt: true, endedAt: true } }));
    return { startedAt: found?.startedAt?.getTime() ?? null, endedAt: found?.endedAt.getTime() ?? null };
  }
}
