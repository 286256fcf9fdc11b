import {
  DagwireError,
  type Definition,
  isJsonObject,
  type ServerMessage,
  type WorkerMessageOf,
} from "../../../sdk/contract/index.js";
import type { DagRow, DagVersionRow } from "../../store/generated/rows.js";
import type { Pass } from "../pass/pass.js";
import type { Caller } from "../types.js";
import type { Catalog } from "./catalog.js";
import type { Host } from "./host.js";
import type { Hosts } from "./hosts.js";
import type { ImportErrors } from "./import-errors.js";
import { settleSource } from "./sources.js";
import { linkSubDags } from "./sub-dags.js";
import { type Candidate, hasManifestOf, type VersionRegistry } from "./version-registry.js";

type CatalogMessage = WorkerMessageOf<"catalog">;
type Rejection = { dagId: string; file: string | undefined; message: string };

interface Parts {
  pass: Pass;
  catalog: Catalog;
  hosts: Hosts;
  importErrors: ImportErrors;
  registry: VersionRegistry;
  /** True on SQLite, where the folder that a DAG came from has the last word on it. */
  oneMachine: boolean;
}

/** How DAGs come into service when a caller registers one, or a worker announces all that it hosts. */
export class Registration {
  constructor(private readonly parts: Parts) {}

  async register(definition: Definition, caller: Caller): Promise<() => { dag: DagRow; version: DagVersionRow }> {
    const { catalog, hosts, registry } = this.parts;
    const candidate = registry.check(definition, caller);
    await registry.read([candidate]);
    return () => {
      const known = catalog.get(candidate.manifest.id);
      // A manifest alone says nothing against the code that its DAG has.
      if (known && !known.row.removed && hasManifestOf(known.latest, candidate))
        return { dag: { ...known.row }, version: { ...known.latest.row } };
      const { dag, version } = registry.resolve(candidate, caller);
      const hosted = hosts.versionsOf(dag.id).length > 0 || (dag.row.deployed === true && !dag.row.removed);
      // New code becomes current when a worker hosts it. With no code, the last registration wins.
      if (!hosted || version.manifest.codeHash === undefined) catalog.setLatest(dag, version);
      if (!hosted) catalog.setOrigin(dag, undefined, undefined);
      catalog.setRemoved(dag, false);
      return { dag: { ...dag.row }, version: { ...version.row } };
    };
  }

  /** Takes in a worker's catalog, whole or not at all, and gives the answer to it. */
  async announce(message: CatalogMessage, caller: Caller): Promise<(host: Host) => ServerMessage> {
    const { registry } = this.parts;
    const candidates: Candidate[] = [];
    const rejected: Rejection[] = [];
    for (const definition of message.definitions) {
      try {
        candidates.push(registry.check(definition, caller, message.build));
      } catch (error) {
        if (!(error instanceof DagwireError)) throw error;
        const dagId = String(isJsonObject(definition.manifest) && definition.manifest.id);
        rejected.push({ dagId, file: definition.file, message: error.message });
      }
    }
    await registry.read(candidates);

    return (host) => {
      const digests = registry.lacking(candidates, message.codes ?? {});
      if (digests.length > 0) return { type: "lacking", id: message.id, digests };
      this.#describe(host, message, caller);
      this.#take(host, message, candidates, rejected, caller);
      return {
        type: "registered",
        id: message.id,
        rejected: rejected.map(({ dagId, message }) => ({ dagId, message })),
      };
    };
  }

  #describe(host: Host, { hosted, held, settling, deploy, lockfile, operators }: CatalogMessage, caller: Caller): void {
    Object.assign(host, { deploy, lockfile, scope: caller.dagIds, settling: settling ?? false, ready: true });
    host.publishedAt = this.parts.pass.now;
    host.held = new Set(held);
    host.operators = new Map(Object.entries(operators));
    if (host.source === undefined) return;
    host.source = settleSource(this.parts, host.source, {
      dagIds: new Set(hosted),
      held: host.held,
      scope: host.scope,
    });
  }

  #take(host: Host, message: CatalogMessage, candidates: Candidate[], rejected: Rejection[], caller: Caller): void {
    const { pass, catalog, hosts, importErrors, registry, oneMachine } = this.parts;
    const ids = new Set(message.hosted);
    const affected = new Set([...host.hosted.keys()].filter((id) => !ids.has(id)));
    for (const id of affected) host.hosted.delete(id);
    for (const id of host.rejected.keys()) if (!ids.has(id)) host.rejected.delete(id);
    for (const { dagId, ...fault } of rejected) host.rejected.set(dagId, fault);

    const own = [...catalog.all].filter((dag) => host.publishes(dag));
    // Also those that it hosts from another file, which may have been waiting for theirs to go.
    for (const { id } of own) affected.add(id);
    registry.keep(candidates, message.codes ?? {});
    for (const candidate of candidates) {
      const { dag, version, isNew } = registry.resolve(candidate, caller, message.codes);
      const before = host.hosted.get(dag.id);
      const since = before?.row.key === version.row.key ? host.offers.get(dag.id)?.since : undefined;
      // Only something new overrides `dagwire deploy`, and not a worker that merely comes back.
      if (isNew || (dag.row.removed && !before)) catalog.setDeployed(dag, false);
      host.hosted.set(dag.id, version);
      host.offers.set(dag.id, { file: candidate.file, since: since ?? pass.now });
      host.rejected.delete(dag.id);
      affected.add(dag.id);
    }
    linkSubDags(catalog, host.hosted);

    const faults = [...host.rejected.values()].flatMap(({ file, message }) => (file ? { file, message } : []));
    host.importErrors = [...message.importErrors, ...faults];
    if (host.source !== undefined) importErrors.replace(host.source, host.importErrors);
    if (oneMachine)
      hosts.reconsider(
        own.flatMap(({ id }) => (affected.delete(id) ? id : [])),
        true,
      );
    hosts.reconsider(affected);
  }
}
