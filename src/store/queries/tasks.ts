import type { TaskState } from "../../../sdk/contract/index.js";
import type { AttemptRow, TaskInstanceRow, XComRow } from "../generated/rows.js";
import type { Filter, Maybe } from "./filters.js";
import { type Listing, oneEach, type RowList, within } from "./planner/listing.js";
import { column, distinct, equals, equalsEncoded, join, oneOf, raw, sql } from "./planner/sql.js";
import { type Owner, Subject } from "./planner/view.js";

/** The states that have no `rareState`, and that only runs under way have. */
const UNDER_WAY: readonly TaskState[] = ["NONE", "SCHEDULED", "QUEUED", "RUNNING"];
const RETURN_KEY = JSON.stringify("return_value");
const BY_KEY: ("runId" | "taskId" | "mapIndex")[] = ["runId", "taskId", "mapIndex"];

export type InstanceKey = Pick<TaskInstanceRow, "runId" | "taskId" | "mapIndex">;
export type TaskInstanceFilter = Owner & Filter<{ states: TaskState[] }>;
export type XComFilter = Filter<Record<"dagId" | "runId" | "taskId" | "key", string>>;

/** Task instances, with their attempts and XComs. */
export class TaskQueries extends Subject {
  /** Whatever the scope. */
  find({ runId, taskId, mapIndex }: InstanceKey): Promise<TaskInstanceRow | null> {
    return this.view.find("taskInstance", { runId, taskId, mapIndex });
  }

  /** Newest run first. */
  async list(filter: TaskInstanceFilter): Promise<RowList<TaskInstanceRow>> {
    const { view } = this;
    const states = filter.states && distinct(filter.states);
    const where = [oneOf(column("taskId"), filter.taskIds), oneOf(column("state"), states)];
    const listing = { table: "taskInstance", where, order: BY_KEY } satisfies Listing<"taskInstance">;
    if (!states || states.includes("SUCCESS") || filter.runId != null) return view.listOfRuns(filter, listing);

    // `state` has no index, so the other states are found by `rareState`, or among the few runs that are active.
    const rare = states.filter((state) => !UNDER_WAY.includes(state));
    const scoped = { ...listing, where: [...where, view.ofVisibleRun(filter.dagId)], descending: true };
    if (rare.length === states.length) return view.list({ ...scoped, within: oneEach("rareState", rare) });
    if (rare.length === 0 && states.includes("NONE")) {
      // A run that sleeps has such instances too, and there may be a million of those.
      const through = { table: "run", column: "id", equals: "runId" } as const;
      return view.list({ ...scoped, through, within: oneEach("state", ["RUNNING", "QUEUED"]) });
    }
    const asleep = states.includes("NONE") ? `UNION SELECT "id" FROM "Run" WHERE "state" = 'RUNNING'` : "";
    const active = sql`SELECT "id" FROM "Run" WHERE "resident" = TRUE ${raw(asleep)}`;
    const offPath = sql`UNION SELECT "runId" FROM "TaskInstance" WHERE ${oneOf(raw(`"rareState"`), rare)}`;
    const ofFewRuns = sql`t."runId" IN (${active} ${rare.length > 0 ? offPath : raw("")})`;
    return view.list({ ...scoped, where: [...scoped.where, ofFewRuns] });
  }

  ofRun(runId: string, { taskIds, states }: TaskInstanceFilter): RowList<TaskInstanceRow> {
    const where = [oneOf(column("taskId"), taskIds), oneOf(column("state"), states)];
    return this.view.list({ table: "taskInstance", within: within({ runId }), where, order: ["taskId", "mapIndex"] });
  }

  firstFailed(runId: string): Promise<InstanceKey | null> {
    return this.view.db.taskInstance.findFirst({
      where: { runId, rareState: "FAILED" },
      orderBy: [{ endedAt: "asc" }, { taskId: "asc" }, { mapIndex: "asc" }],
      select: { runId: true, taskId: true, mapIndex: true },
    });
  }

  /** The deferred instances of these tasks, oldest run first. */
  deferred(tasks: { versionKey: number; taskId: string }[], { dagId, runId }: Owner): RowList<TaskInstanceRow> {
    const names = tasks.map(({ versionKey, taskId }) => `${versionKey}/${taskId}`);
    const isWanted = sql`CAST(r."versionKey" AS TEXT) || '/' || t."taskId" IN (${join(["", ...names])})`;
    const where = [equals("runId", runId), this.view.ofVisibleRun(dagId, isWanted)];
    return this.view.list({ table: "taskInstance", within: within({ rareState: "DEFERRED" }), where, order: BY_KEY });
  }

  /** The latest that have closed, oldest first. */
  async attempts({ runId, taskId, mapIndex }: InstanceKey, limit: number): Promise<AttemptRow[]> {
    const ofInstance = within({ runId, taskId, mapIndex });
    const list = this.view.list({ table: "attempt", within: ofInstance, order: ["number"], descending: true });
    return (await list.read(limit)).reverse();
  }

  xcomsOf({ runId, taskId, mapIndex }: InstanceKey, key: Maybe<string>): RowList<XComRow> {
    const where = [equalsEncoded("key", key)];
    return this.view.list({ table: "xCom", within: within({ runId, taskId, mapIndex }), where, order: ["key"] });
  }

  /** Newest run first. */
  async xcoms({ key, taskId, ...owner }: XComFilter): Promise<RowList<XComRow>> {
    if (key == null || JSON.stringify(key) === RETURN_KEY || owner.runId != null) {
      const where = [equals("taskId", taskId), equalsEncoded("key", key)];
      const taskIds = taskId == null ? null : [taskId];
      return this.view.listOfRuns({ ...owner, taskIds }, { table: "xCom", where, order: [...BY_KEY, "key"] });
    }
    // The index on keys leaves return values out, and is used only by a query that says so in the same words.
    const named = raw(`t."key" <> '${RETURN_KEY}'`);
    return this.view.list({
      table: "xCom",
      within: oneEach("key", [JSON.stringify(key)]),
      where: [equals("taskId", taskId), named, this.view.ofVisibleRun(owner.dagId)],
      order: BY_KEY,
      descending: true,
    });
  }
}
