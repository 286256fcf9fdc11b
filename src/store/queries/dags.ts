import type { DagRow, DagVersionRow, ImportErrorRow } from "../generated/rows.js";
import type { Filter, Maybe } from "./filters.js";
import { type RowList, within } from "./planner/listing.js";
import { column, contains, equals, equalsEncoded, oneOf, sql } from "./planner/sql.js";
import { decodeNames, hasTags, Subject } from "./planner/view.js";

export type DagFilter = Filter<{
  ids: string[];
  /** Part of the id or of the description. */
  text: string;
  tags: string[];
  owner: string;
  paused: boolean;
  removed: boolean;
}>;

export class DagQueries extends Subject {
  /** Whatever the scope. */
  find(match: { id: string } | { key: number }): Promise<DagRow | null> {
    return this.view.find("dag", match);
  }

  list({ ids, text, tags, owner, paused, removed }: DagFilter): RowList<DagRow> {
    const { dialect } = this.view.db;
    const description = sql`substr(t."description", 2, length(t."description") - 2)`;
    const where = [
      this.view.inScope(column("id")),
      oneOf(column("id"), ids),
      !!text &&
        sql`(${contains(dialect, column("id"), text)} OR ${contains(dialect, description, JSON.stringify(text).slice(1, -1))})`,
      ...hasTags(tags),
      equalsEncoded("owner", owner),
      equals("paused", paused),
      equals("removed", removed),
    ];
    return this.view.list({ table: "dag", where, order: ["id"] });
  }

  async tags(): Promise<string[]> {
    const { dagLink } = this.view.db;
    const links = await this.view.acrossDags(async (dag) =>
      dagLink.groupBy({ by: ["name"], where: { kind: "TAG", dag } }),
    );
    return decodeNames(links.map(({ name }) => name));
  }

  async owners(): Promise<string[]> {
    const dags = await this.view.acrossDags(async (where) => this.view.db.dag.groupBy({ by: ["owner"], where }));
    return decodeNames(dags.map(({ owner }) => owner));
  }

  /** Newest first. */
  versions(dagKey: number, number: Maybe<number>): RowList<DagVersionRow> {
    const where = [equals("number", number)];
    return this.view.list({
      table: "dagVersion",
      within: within({ dagKey }),
      where,
      order: ["number"],
      descending: true,
    });
  }

  /** A file that fails to load may define any DAG, so a limited scope has none. */
  importErrors(): RowList<ImportErrorRow> {
    const nothing = this.view.dagIds ? { columns: [], keys: [] } : undefined;
    return this.view.list({ table: "importError", within: nothing, order: ["file", "id"] });
  }
}
