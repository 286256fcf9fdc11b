import { DagwireError } from "../../../sdk/contract/index.js";
import { ownerOfCode } from "../../store/code.js";
import type { DagRow } from "../../store/generated/rows.js";
import type { CatalogReads } from "../../store/reads/catalog.js";
import { Version } from "../../store/versions.js";
import type { Pass } from "../pass/pass.js";
import type { Caller, DeployChange, DeployOutcome, PrunableCode, Publication } from "../types.js";
import type { Catalog } from "./catalog.js";
import type { DagState } from "./dag-state.js";
import type { Hosts } from "./hosts.js";
import type { ImportErrors } from "./import-errors.js";
import { settleSource } from "./sources.js";
import { linkSubDags } from "./sub-dags.js";
import type { Candidate, VersionRegistry } from "./version-registry.js";

interface Parts {
  pass: Pass;
  catalog: Catalog;
  hosts: Hosts;
  importErrors: ImportErrors;
  registry: VersionRegistry;
  reads: CatalogReads;
}

function changeOf({ id, latest, row }: DagState, change: DeployChange["change"]): DeployChange {
  return { dagId: id, change, version: latest.row.number, pinned: row.unpinnedVersionKey !== null };
}

/** Publishing a folder with no worker, pinning a version, and letting old code go. */
export class Deploys {
  constructor(private readonly parts: Parts) {}

  async publish(publication: Publication, caller: Caller): Promise<() => DeployOutcome> {
    const { pass, catalog, importErrors, registry } = this.parts;
    const { name, definitions, codes } = publication;
    const candidates = definitions.map((definition) => registry.check(definition, caller));
    const dagIds = new Set(candidates.map(({ manifest }) => manifest.id));
    if (dagIds.size < candidates.length) throw new DagwireError("INVALID_DAG", "Two of the deploy's DAGs have one id.");
    await registry.read(candidates);

    return () => {
      this.#checkRemovals(publication, dagIds, caller);
      const lacking = registry.lacking(candidates, codes);
      if (lacking.length > 0) return { lacking, changes: [] };
      settleSource(this.parts, name, { dagIds, held: new Set(), scope: caller.dagIds });
      registry.keep(candidates, codes);
      const changes = candidates.flatMap((candidate) => this.#deploy(candidate, publication, caller) ?? []);
      linkSubDags(catalog, new Map([...dagIds].map((id) => [id, catalog.require(id).latest])));
      for (const dag of this.#leftOut(name, dagIds)) {
        catalog.setDeployed(dag, true);
        catalog.setRemoved(dag, true);
        changes.push(changeOf(dag, "REMOVED"));
      }
      importErrors.replace(name, []);
      pass.audit(caller, "deployPublish", name, { dags: dagIds.size, changed: changes.length });
      return { lacking, changes };
    };
  }

  /** With null, lifts the pin. */
  async pin(dagId: string, number: number | null, caller: Caller): Promise<() => DagRow> {
    const { pass, catalog, reads } = this.parts;
    const { row } = catalog.require(dagId);
    const key = number === null ? undefined : await reads.versionKey(row.key, number);
    if (number !== null && key === undefined) {
      throw new DagwireError("NOT_FOUND", `DAG "${dagId}" has no version ${number}.`, { path: ["version"] });
    }
    const stored = key === undefined ? undefined : await catalog.version(key);
    return () => {
      const dag = catalog.byKey(row.key);
      const version = [dag.version, dag.latest, ...dag.freshVersions].find((one) => one.row.key === key) ?? stored;
      if (version) this.#checkRunnable(dag, version);
      catalog.pin(dag, version);
      pass.audit(caller, version ? "dagPin" : "dagUnpin", dagId, { version: dag.version.row.number });
      return { ...dag.row };
    };
  }

  /** Takes the code from those of these versions that nothing has come to need, and lets go of orphaned code. */
  async pruneCode({ versionKeys, orphans, before }: PrunableCode): Promise<() => void> {
    const { pass, catalog, hosts, reads } = this.parts;
    const rows = await reads.versions(versionKeys);
    const revived = new Set(await reads.digestsWithFiles(orphans));
    return () => {
      const inUse = [...catalog.all].flatMap((dag) => [dag.version, dag.latest, ...dag.freshVersions]);
      for (const { hosted } of hosts.all) inUse.push(...hosted.values());
      const keys = new Set(inUse.map(({ row }) => row.key));
      for (const row of rows) {
        const dag = catalog.findByKey(row.dagKey);
        if (dag && !keys.has(row.key) && (row.currentAt ?? 0) < before)
          catalog.updateVersion(dag, new Version(row), { files: null });
      }
      for (const { row } of inUse) revived.add(row.code as string);
      for (const digest of orphans)
        if (!revived.has(digest)) pass.work.remove("pieceUse", { owner: ownerOfCode(digest) });
    };
  }

  #deploy(candidate: Candidate, { name, codes }: Publication, caller: Caller): DeployChange | undefined {
    const { catalog, registry } = this.parts;
    const known = catalog.get(candidate.manifest.id);
    const before = known && !known.row.removed ? known.latest.row.key : undefined;
    const { dag, version } = registry.resolve(candidate, caller, codes);
    catalog.setLatest(dag, version);
    catalog.setOrigin(dag, name, candidate.file);
    catalog.setDeployed(dag, true);
    catalog.setRemoved(dag, false);
    return before === version.row.key ? undefined : changeOf(dag, before === undefined ? "ADDED" : "CHANGED");
  }

  #leftOut(name: string, dagIds: Set<string>): DagState[] {
    const source = JSON.stringify(name);
    return [...this.parts.catalog.all].filter(
      ({ id, row }) => row.source === source && !row.removed && !dagIds.has(id),
    );
  }

  #checkRemovals({ name, blank }: Publication, dagIds: Set<string>, caller: Caller): void {
    for (const { id, row } of this.#leftOut(name, dagIds)) {
      if (caller.dagIds?.has(id) === false) {
        throw new DagwireError(
          "FORBIDDEN",
          `The deploy "${name}" has DAGs that this token does not see. Use another name.`,
        );
      }
      const file = JSON.parse(row.file ?? "null");
      if (blank.includes(file)) {
        throw new DagwireError(
          "INVALID_DAG",
          `Nothing was deployed. ${file} is empty. Delete it to remove the DAG "${id}".`,
        );
      }
    }
  }

  #checkRunnable(dag: DagState, { row, manifest }: Version): void {
    const hosted = this.parts.hosts.versionsOf(dag.id).some((version) => version.row.key === row.key);
    if (row.files !== null || hosted || (row.code === null && manifest.codeHash === undefined)) return;
    const message = `The code of version ${row.number} is not stored, and no worker has it. Deploy that code again.`;
    throw new DagwireError("CONFLICT", message, { path: ["version"] });
  }
}
