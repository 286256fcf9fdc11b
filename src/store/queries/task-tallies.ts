import type { TaskState } from "../../../sdk/contract/index.js";
import type { Maybe } from "./filters.js";
import { all, type Condition, column, epochMs, oneOf, type Sql, sql } from "./planner/sql.js";
import { Subject } from "./planner/view.js";

/** A run may have 20,000 tasks. */
const GRID = { askers: 50 };

/** The instances of one task that are in one state. */
export interface TaskTally {
  taskId: string;
  state: TaskState;
  count: number;
  mapped: boolean;
  /** The highest. */
  attempt: number;
  /** The first start and the last end. */
  startedAt: number | null;
  endedAt: number | null;
}

/** The `FROM … WHERE …` of these tasks' instances in each run of `p`. */
function instancesOfRuns(taskIds: Maybe<string[]>, condition: Condition): Sql {
  const conditions = [sql`t."runId" = p.k0`, oneOf(column("taskId"), taskIds), condition];
  return sql`FROM p CROSS JOIN "TaskInstance" t WHERE ${all(conditions)}`;
}

/** Sums up a run's task instances in the database, so that a task mapped 100,000 times sends a row for each state. */
export class TaskTallyQueries extends Subject {
  readonly #byState = this.view.perRun(500, async (runIds) =>
    this.view.db.taskInstance.groupBy({ by: ["runId", "state"], where: { runId: { in: runIds } }, _count: true }),
  );
  readonly #byTask = this.view.perRun(5, (runIds) => this.#readByTask({ runId: { in: runIds } }));
  readonly #byMappedTask = this.view.perRun(100, (runIds) =>
    this.#readByTask({ runId: { in: runIds }, mapIndex: { gte: 0 } }),
  );

  async byState(runId: string): Promise<{ state: TaskState; count: number }[]> {
    return (await this.#byState.load(runId)).map(({ state, _count }) => ({ state, count: _count }));
  }

  /** In the order of task ids. */
  byTask(runId: string, only?: "mapped"): Promise<TaskTally[]> {
    return (only ? this.#byMappedTask : this.#byTask).load(runId);
  }

  // The next two have the database join a run's cells into a few strings. On SQLite, 10,000 cells then take 8 ms, and
  // 38 ms as Prisma's rows.
  // A task's id holds no comma and no colon.

  /** The state of each task that is not mapped. It is unpacked as it is read, so that one run's cells exist at a time. */
  async plainStates(runId: string, taskIds: Maybe<string[]>): Promise<Iterable<[string, TaskState]>> {
    const query = sql`SELECT p.asker, t."state", string_agg(t."taskId", ',') AS packed
      ${instancesOfRuns(taskIds, sql`t."mapIndex" < 0`)} GROUP BY p.asker, t."state"`;
    const rows = await this.view.statements.forKeys<{ state: TaskState; packed: string }>(query, [[runId]], GRID);
    return (function* () {
      for (const { state, packed } of rows) for (const id of packed.split(",")) yield [id, state];
    })();
  }

  /** From first start to last end of each of `order`; null until all of a task's instances have ended. */
  async durationsMs(runId: string, taskIds: Maybe<string[]>, order: string[]): Promise<(number | null)[]> {
    const { dialect } = this.view.db;
    const [start, end] = [epochMs(dialect, sql`min(t."startedAt")`), epochMs(dialect, sql`max(t."endedAt")`)];
    const spans = sql`SELECT p.asker, t."taskId" || ':' || CAST(${end} - ${start} AS TEXT) AS span
      ${instancesOfRuns(taskIds, sql`t."state" <> 'REMOVED'`)} GROUP BY p.asker, t."taskId"
      HAVING count(t."endedAt") = count(*)`;
    const query = sql`SELECT asker, string_agg(span, ',') AS packed FROM (${spans}) s GROUP BY asker`;
    const [found] = await this.view.statements.forKeys<{ packed: string | null }>(query, [[runId]], GRID);
    const pairs = found?.packed?.split(",").map((span) => span.split(":") as [string, string]);
    const durations = new Map(pairs);
    return order.map((id) => (durations.has(id) ? Number(durations.get(id)) : null));
  }

  async #readByTask(where: {
    runId: { in: string[] };
    mapIndex?: { gte: number };
  }): Promise<(TaskTally & { runId: string })[]> {
    const groups = await this.view.db.taskInstance.groupBy({
      by: ["runId", "taskId", "state"],
      where,
      orderBy: [{ runId: "asc" }, { taskId: "asc" }],
      _count: true,
      _min: { startedAt: true },
      _max: { mapIndex: true, attempt: true, endedAt: true },
    });
    return groups.map(({ _count, _min, _max, ...group }) => ({
      ...group,
      count: _count,
      mapped: (_max.mapIndex ?? -1) >= 0,
      attempt: _max.attempt ?? 0,
      startedAt: _min.startedAt?.getTime() ?? null,
      endedAt: _max.endedAt?.getTime() ?? null,
    }));
  }
}
