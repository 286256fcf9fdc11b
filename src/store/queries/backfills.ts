import type { RunState } from "../../../sdk/contract/index.js";
import type { BackfillRow, RunRow } from "../generated/rows.js";
import type { Filter } from "./filters.js";
import { type RowList, within } from "./planner/listing.js";
import { column, type Numeric, oneOf, sql } from "./planner/sql.js";
import { Subject } from "./planner/view.js";

export class BackfillQueries extends Subject {
  /** Whatever the scope. */
  find(id: string): Promise<BackfillRow | null> {
    return this.view.find("backfill", { id });
  }

  /** Newest first. */
  list({ dagId, states }: Filter<{ dagId: string; states: string[] }>): Promise<RowList<BackfillRow>> {
    return this.view.listOfDags("backfill", dagId, [oneOf(column("state"), states)]);
  }

  ofDag(dagKey: number): RowList<BackfillRow> {
    return this.view.list({ table: "backfill", within: within({ dagKey }), order: ["id"], descending: true });
  }

  runs(backfillId: string): RowList<RunRow> {
    return this.view.list({
      table: "run",
      through: { table: "backfillRun", column: "runId", equals: "id" },
      within: within({ backfillId }),
      order: ["id"],
    });
  }

  async runCounts(id: string): Promise<Map<RunState, number>> {
    const query = sql`SELECT p.asker, t."state", count(*) AS count FROM p CROSS JOIN "BackfillRun" t
      WHERE t."backfillId" = p.k0 GROUP BY p.asker, t."state"`;
    const tallies = await this.view.statements.forKeys<{ state: RunState; count: Numeric }>(query, [[id]]);
    return new Map(tallies.map(({ state, count }) => [state, Number(count)]));
  }
}
