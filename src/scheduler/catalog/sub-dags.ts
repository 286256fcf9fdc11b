// A DAG and its sub-DAGs are deployed together, so an earlier version of one goes with earlier versions of the others.
import type { Version } from "../../store/versions.js";
import type { Catalog } from "./catalog.js";
import type { DagState } from "./dag-state.js";

/** Notes in each version of one deploy, by DAG id, which of the others are its sub-DAGs. */
export function linkSubDags(catalog: Catalog, versions: ReadonlyMap<string, Version>): void {
  for (const [id, version] of versions) {
    const links = version.manifest.tasks.flatMap(({ role }) => {
      const child = role?.kind === "subDag" && versions.get(role.dagId);
      return child ? [[role.dagId, child.row.key]] : [];
    });
    const dag = catalog.get(id);
    const subDags = JSON.stringify(Object.fromEntries(links));
    if (dag && links.length > 0 && subDags !== version.row.subDags) catalog.updateVersion(dag, version, { subDags });
  }
}

/** The version of `child` that a run of an earlier version was deployed with, unless a pin overrules that. */
export async function deployedWith(
  catalog: Catalog,
  parent: { dag: DagState; version: Version },
  child: DagState,
): Promise<Version | undefined> {
  const { key, subDags } = parent.version.row;
  if (subDags === null || key === parent.dag.latest.row.key || child.row.unpinnedVersionKey !== null) return undefined;
  const linked = new Map<string, number>(Object.entries(JSON.parse(subDags))).get(child.id);
  const version = linked === undefined ? undefined : (await catalog.versions([linked])).get(linked);
  // The DAG may have been deleted and added again.
  return version?.row.dagKey === child.row.key ? version : undefined;
}
