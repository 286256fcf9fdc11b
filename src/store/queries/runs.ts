import type { RunState } from "../../../sdk/contract/index.js";
import type { RunRow } from "../generated/rows.js";
import type { Maybe } from "./filters.js";
import { type RowList, source, within } from "./planner/listing.js";
import { column, epochMs, equals, type Numeric, raw, sql } from "./planner/sql.js";
import { Subject } from "./planner/view.js";
import { type RunFilter, type RunOrder, runListing } from "./run-listing.js";

/** The runs that were created in one period and are in one state. */
export interface RunTally {
  start: number;
  state: RunState;
  count: number;
  /** How many of them have a duration. */
  timed: number;
  sumMs: number;
  maxMs: number;
}

export class RunQueries extends Subject {
  /** Whatever the scope. */
  find(id: string): Promise<RunRow | null> {
    return this.view.find("run", { id });
  }

  /** `parent` is the DAG whose runs these are, in a nested list. */
  async list(filter: RunFilter, order: RunOrder, parent?: { key: number }): Promise<RowList<RunRow>> {
    return this.view.list(await runListing(this.view, filter, order, parent));
  }

  children(parentRunId: string, onlyId: Maybe<string>): RowList<RunRow> {
    const where = [this.view.keyInScope(column("dagKey")), equals("id", onlyId)];
    return this.view.list({ table: "run", within: within({ parentRunId }), where, order: ["id"] });
  }

  /** The versions that the runs under way follow, whatever the scope. */
  async activeVersionKeys(): Promise<number[]> {
    const groups = await this.view.db.run.groupBy({ by: ["versionKey"], where: { resident: true } });
    return groups.map(({ versionKey }) => versionKey);
  }

  /** In order of time. Prisma cannot group by an expression. */
  async talliesByPeriod(filter: RunFilter, periodMs: number): Promise<RunTally[]> {
    const { statements } = this.view;
    const listing = await runListing(this.view, filter, "CREATED_ASC");
    const at = (name: string) => epochMs(statements.dialect, column(name));
    const length = raw(`${periodMs}`);
    const duration = sql`${at("endedAt")} - coalesce(${at("restartedAt")}, ${at("startedAt")})`;
    const query = sql`SELECT p.asker, ${at("createdAt")} / ${length} * ${length} AS start, t."state",
        count(*) AS count, count(${duration}) AS timed, CAST(sum(${duration}) AS BIGINT) AS sum, max(${duration}) AS max
      FROM p CROSS JOIN ${source(statements, listing)} GROUP BY 1, 2, 3 ORDER BY 2`;
    type Found = { state: RunState } & Record<"start" | "count" | "timed" | "sum" | "max", Numeric | null>;
    return (await statements.forKeys<Found>(query, listing.within?.keys ?? [[]])).map((row) => ({
      start: Number(row.start),
      state: row.state,
      count: Number(row.count),
      timed: Number(row.timed),
      sumMs: Number(row.sum),
      maxMs: Number(row.max),
    }));
  }
}
