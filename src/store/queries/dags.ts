import { digestOfOwner, importErrorId } from "../code.js";
import type { DagRow, DagVersionRow, ImportErrorRow } from "../generated/rows.js";
import { inChunks } from "../in-chunks.js";
import { toRow } from "../rows.js";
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
  quarantined: boolean;
}>;

export class DagQueries extends Subject {
  /** Whatever the scope. */
  find(match: { id: string } | { key: number }): Promise<DagRow | null> {
    return this.view.find("dag", match);
  }

  list({ ids, text, tags, owner, paused, removed, quarantined }: DagFilter): RowList<DagRow> {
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
      quarantined != null && (quarantined ? sql`t."quarantine" IS NOT NULL` : sql`t."quarantine" IS NULL`),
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

  async versionKey(dagKey: number, number: number): Promise<number | undefined> {
    return (await this.view.db.dagVersion.findFirst({ where: { dagKey, number }, select: { key: true } }))?.key;
  }

  /** What can change about a version, and is therefore not to be taken from the cache. */
  async provenance(key: number): Promise<Pick<DagVersionRow, "files" | "currentAt">> {
    const row = await this.view.db.dagVersion.findUnique({ where: { key }, select: { files: true, currentAt: true } });
    return { files: row?.files ?? null, currentAt: row?.currentAt?.getTime() ?? null };
  }

  /** The ids of the DAGs, whatever the scope, of which some version has code in one of these pieces. */
  async usersOfCode(hashes: string[]): Promise<string[]> {
    const { pieceUse, dagVersion, dag } = this.view.db;
    const uses = await pieceUse.findMany({ where: { hash: { in: hashes } }, select: { owner: true } });
    const digests = [...new Set(uses.flatMap(({ owner }) => digestOfOwner(owner) ?? []))];
    const versions = await inChunks(digests, (part) =>
      dagVersion.findMany({ where: { code: { in: part } }, select: { dagKey: true } }),
    );
    const keys = [...new Set(versions.map(({ dagKey }) => dagKey))];
    const dags = await inChunks(keys, (part) => dag.findMany({ where: { key: { in: part } }, select: { id: true } }));
    return dags.map(({ id }) => id);
  }

  async importErrorOf({ source, file }: DagRow): Promise<ImportErrorRow | null> {
    if (this.view.dagIds || source === null || file === null) return null;
    const row = await this.view.db.importError.findUnique({ where: { id: importErrorId(source, JSON.parse(file)) } });
    return row && toRow("importError", row);
  }

  /** A file that fails to load may define any DAG, so a limited scope has none. */
  importErrors(): RowList<ImportErrorRow> {
    const nothing = this.view.dagIds ? { columns: [], keys: [] } : undefined;
    return this.view.list({ table: "importError", within: nothing, order: ["file", "id"] });
  }
}
