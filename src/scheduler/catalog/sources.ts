// Which deploy a dags folder belongs to. One that names none goes by its path, but deploys move to new paths.
import * as v from "valibot";
import { Id } from "../../../sdk/contract/index.js";
import { getOrAdd } from "../pass/maps.js";
import type { Catalog } from "./catalog.js";
import type { DagState } from "./dag-state.js";
import type { Hosts } from "./hosts.js";
import type { ImportErrors } from "./import-errors.js";

/** What a folder has, or is known to have had. */
export interface FolderContents {
  dagIds: ReadonlySet<string>;
  /** The files that are broken or blank. */
  held: ReadonlySet<string>;
  /** The DAGs that the publisher's token is limited to. */
  scope: ReadonlySet<string> | null | undefined;
}

const isName = (source: string): boolean => v.is(Id, source);

/** The unnamed folder with which this one shares most DAGs, if those are at least half of either's. */
function predecessor(bySource: Map<string, DagState[]>, { dagIds, held, scope }: FolderContents): string | undefined {
  let best: { source: string; shared: number } | undefined;
  for (const [source, dags] of bySource) {
    if (isName(source) || dags.some(({ id }) => scope?.has(id) === false)) continue;
    const present = dags.filter(({ row }) => !row.removed);
    const shared = present.filter(({ id, row }) => dagIds.has(id) || held.has(JSON.parse(row.file ?? "null"))).length;
    if (shared > (best?.shared ?? 0) && 2 * shared >= Math.min(present.length, dagIds.size)) best = { source, shared };
  }
  return best?.source;
}

/** Gives the deploy that a folder which calls itself `source` is published as, and hands that its predecessor's DAGs. */
export function settleSource(
  { catalog, hosts, importErrors }: { catalog: Catalog; hosts: Hosts; importErrors: ImportErrors },
  source: string,
  contents: FolderContents,
): string {
  const bySource = new Map<string, DagState[]>();
  for (const dag of catalog.all)
    if (dag.row.source) getOrAdd(bySource, JSON.parse(dag.row.source), (): DagState[] => []).push(dag);
  const earlier = bySource.has(source) ? undefined : predecessor(bySource, contents);
  if (earlier === undefined) return source;
  const inUse = hosts.all.filter((host) => host.source === earlier);
  if (inUse.length > 0 && !isName(source)) return earlier;
  if (inUse.length > 0) return source;
  for (const dag of bySource.get(earlier) ?? [])
    catalog.setOrigin(dag, source, JSON.parse(dag.row.file ?? "null") ?? undefined);
  importErrors.replace(earlier, []);
  return source;
}
