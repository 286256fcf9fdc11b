import type { TaskState } from "../../../sdk/contract/index.js";
import type { Filter, Maybe } from "./filters.js";
import {
  all,
  type Condition,
  column,
  epochMs,
  type Numeric,
  oneOf,
  optionalNumber,
  type Sql,
  sql,
} from "./planner/sql.js";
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
function instancesOfRuns(taskIds?: Maybe<string[]>, condition?: Condition): Sql {
  const conditions = [sql`t."runId" = p.k0`, oneOf(column("taskId"), taskIds), condition];
  return sql`FROM p CROSS JOIN "TaskInstance" t WHERE ${all(conditions)}`;
}

/** Sums up a run's task instances in the database, so that a task mapped 100,000 times sends a row for each state. */
export class TaskTallyQueries extends Subject {
  async byState(runId: string): Promise<{ state: TaskState; count: number }[]> {
    const query = sql`SELECT p.asker, t."state", count(*) AS count ${instancesOfRuns()} GROUP BY p.asker, t."state"`;
    const rows = await this.view.statements.forKeys<{ state: TaskState; count: Numeric }>(query, [[runId]]);
    return rows.map(({ state, count }) => ({ state, count: Number(count) }));
  }

  /** In the order of task ids. */
  async byTask(runId: string, only: Filter<{ taskIds: string[]; mapped: true }> = {}): Promise<TaskTally[]> {
    const { start, end } = this.#span();
    const query = sql`SELECT p.asker, t."taskId", t."state", count(*) AS count, max(t."mapIndex") AS "mapIndex",
        max(t."attempt") AS attempt, ${start} AS "startedAt", ${end} AS "endedAt"
      ${instancesOfRuns(only.taskIds, only.mapped && sql`t."mapIndex" >= 0`)}
      GROUP BY p.asker, t."taskId", t."state" ORDER BY p.asker, t."taskId"`;
    type Found = Pick<TaskTally, "taskId" | "state"> &
      Record<"count" | "mapIndex" | "attempt" | "startedAt" | "endedAt", Numeric | null>;
    return (await this.view.statements.forKeys<Found>(query, [[runId]])).map((row) => ({
      taskId: row.taskId,
      state: row.state,
      count: Number(row.count),
      mapped: Number(row.mapIndex) >= 0,
      attempt: Number(row.attempt),
      startedAt: optionalNumber(row.startedAt),
      endedAt: optionalNumber(row.endedAt),
    }));
  }

  // The next two have the database join a run's cells into a few strings: a row for each cell costs ten times as much.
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
    const { start, end } = this.#span();
    const spans = sql`SELECT p.asker, t."taskId" || ':' || CAST(${end} - ${start} AS TEXT) AS span
      ${instancesOfRuns(taskIds, sql`t."state" <> 'REMOVED'`)} GROUP BY p.asker, t."taskId"
      HAVING count(t."endedAt") = count(*)`;
    const query = sql`SELECT asker, string_agg(span, ',') AS packed FROM (${spans}) s GROUP BY asker`;
    const [found] = await this.view.statements.forKeys<{ packed: string | null }>(query, [[runId]], GRID);
    const pairs = found?.packed?.split(",").map((span) => span.split(":") as [string, string]);
    const durations = new Map(pairs);
    return order.map((id) => (durations.has(id) ? Number(durations.get(id)) : null));
  }

  #span(): Record<"start" | "end", Sql> {
    const { dialect } = this.view.db;
    return { start: epochMs(dialect, sql`min(t."startedAt")`), end: epochMs(dialect, sql`max(t."endedAt")`) };
  }
}
