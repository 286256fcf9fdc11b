import type { AssetEventRow, DagRow } from "../generated/rows.js";
import type { Maybe } from "./filters.js";
import { type RowList, within } from "./planner/listing.js";
import { column, sql } from "./planner/sql.js";
import { decodeNames, Subject } from "./planner/view.js";

const ASSET_LINKS = { in: ["CONSUMES" as const, "PRODUCES" as const, "READS" as const] };

export class AssetQueries extends Subject {
  /** The assets that the DAGs in scope produce, read or consume, or just this one of them. */
  async names(only?: string): Promise<string[]> {
    const name = only === undefined ? undefined : JSON.stringify(only);
    const links = await this.view.acrossDags(async (dag) =>
      this.view.db.dagLink.groupBy({ by: ["name"], where: { kind: ASSET_LINKS, name, dag } }),
    );
    return decodeNames(links.map((link) => link.name));
  }

  /** Newest first. A limited scope has the updates of its DAGs' assets that those DAGs or outside systems made. */
  events(name: Maybe<string>): RowList<AssetEventRow> {
    const { view } = this;
    const ownDag = view.keyInScope(column("dagKey"));
    const ownAssets = sql`SELECT DISTINCT l."name" FROM "DagLink" l
      WHERE l."kind" IN ('CONSUMES', 'PRODUCES', 'READS') AND l."dagKey" IN (${view.dagKeys()})`;
    return view.list({
      table: "assetEvent",
      within: name == null ? undefined : within({ asset: JSON.stringify(name) }),
      where: [ownDag && sql`t."asset" IN (${ownAssets}) AND (t."dagKey" IS NULL OR ${ownDag})`],
      order: ["id"],
      descending: true,
    });
  }

  async lastUpdatedAt(name: string): Promise<number | null> {
    return (await this.events(name).read(1))[0]?.createdAt ?? null;
  }

  /** The DAGs in scope that name an asset, by id. */
  linkedDags(): Promise<Pick<DagRow, "versionKey">[]> {
    return this.view.acrossDags(async (dag) =>
      this.view.db.dag.findMany({
        where: { ...dag, removed: false, links: { some: { kind: ASSET_LINKS } } },
        select: { versionKey: true },
        orderBy: { id: "asc" },
      }),
    );
  }

  dags(kind: "PRODUCES" | "CONSUMES", name: string): RowList<DagRow> {
    return this.view.list({
      table: "dag",
      through: { table: "dagLink", column: "dagKey", equals: "key" },
      within: within({ kind, name: JSON.stringify(name) }),
      where: [this.view.inScope(column("id"))],
      order: ["id"],
    });
  }
}
