import {
  canonicalJson,
  DagwireError,
  type Definition,
  isJsonObject,
  type Manifest,
  type WorkerMessageOf,
} from "../../../sdk/contract/index.js";
import { isSameStart, type Start } from "../../core/start-date.js";
import type { DagRow, DagVersionRow } from "../../store/generated/rows.js";
import type { CatalogReads } from "../../store/reads/catalog.js";
import { Version } from "../../store/versions.js";
import type { Pass } from "../pass/pass.js";
import type { Caller } from "../types.js";
import type { Catalog } from "./catalog.js";
import type { DagState } from "./dag-state.js";
import type { Host, Hosts } from "./hosts.js";
import { digest, type ImportErrors } from "./import-errors.js";
import { checkManifest, checkScope } from "./manifest-check.js";

type Rejection = { dagId: string; message: string };

interface Candidate {
  manifest: Manifest;
  hash: string;
  start: Start | undefined;
  file: string | undefined;
  /** The stored versions with the same hash, read only when the current one is not it. */
  sameHash: DagVersionRow[];
}

interface Parts {
  pass: Pass;
  catalog: Catalog;
  hosts: Hosts;
  importErrors: ImportErrors;
  reads: CatalogReads;
  /** True on SQLite, where the folder that a DAG came from has the last word on it. */
  oneMachine: boolean;
}

function startOf({ manifest, row }: Version): Start | undefined {
  return manifest.startDate === undefined
    ? undefined
    : { at: Date.parse(manifest.startDate), ageMs: row.startAgeMs ?? 0 };
}

function matches(version: Version, { hash, start }: Candidate): boolean {
  return version.row.hash === hash && isSameStart(startOf(version), start);
}

/** How manifests become versions, whether a caller registers one or a worker announces all that it hosts. */
export class Registration {
  constructor(private readonly parts: Parts) {}

  async register(definition: Definition, caller: Caller): Promise<() => { dag: DagRow; version: DagVersionRow }> {
    const { catalog, hosts } = this.parts;
    const candidate = this.#toCandidate(definition, caller);
    await this.#readSameHash([candidate]);
    return () => {
      const { dag, version } = this.#resolve(candidate, caller);
      const hosted = hosts.versionsOf(dag.id).length > 0;
      // New code becomes current when a worker hosts it. With no code, the last registration wins.
      if (!hosted || version.manifest.codeHash === undefined) catalog.makeCurrent(dag, version);
      if (!hosted) this.#setOrigin(dag, undefined, undefined);
      catalog.setRemoved(dag, false);
      return { dag: { ...dag.row }, version: version.row };
    };
  }

  /** Takes in a worker's catalog, and gives the definitions that it rejects. */
  async announce(message: WorkerMessageOf<"catalog">, caller: Caller): Promise<(host: Host) => Rejection[]> {
    const candidates: Candidate[] = [];
    const rejected: Rejection[] = [];
    for (const definition of message.definitions) {
      try {
        candidates.push(this.#toCandidate(definition, caller));
      } catch (error) {
        if (!(error instanceof DagwireError)) throw error;
        rejected.push({
          dagId: String(isJsonObject(definition.manifest) && definition.manifest.id),
          message: error.message,
        });
      }
    }
    await this.#readSameHash(candidates);

    return (host) => {
      const { catalog, hosts, importErrors, oneMachine } = this.parts;
      const ids = new Set(message.hosted);
      const affected = new Set([...host.hosted.keys()].filter((id) => !ids.has(id)));
      for (const id of affected) host.hosted.delete(id);
      host.rejected = new Set([...host.rejected, ...rejected.map(({ dagId }) => dagId)].filter((id) => ids.has(id)));
      const source = JSON.stringify(host.source);
      const own = [...catalog.all].filter(({ row }) => row.source === source);
      for (const { id } of own) if (!ids.has(id)) affected.add(id);
      for (const candidate of candidates) {
        const { dag, version } = this.#resolve(candidate, caller);
        host.hosted.set(dag.id, version);
        host.rejected.delete(dag.id);
        this.#setOrigin(dag, host.source, candidate.file);
        affected.add(dag.id);
      }
      host.operators = new Map(Object.entries(message.operators));
      host.ready = true;
      if (source !== undefined) importErrors.replace(source, message.importErrors);
      if (oneMachine)
        hosts.reconsider(
          own.flatMap(({ id }) => (affected.delete(id) ? id : [])),
          true,
        );
      hosts.reconsider(affected);
      return rejected;
    };
  }

  #toCandidate({ manifest: input, builtAt, file }: Definition, caller: Caller): Candidate {
    const manifest = checkManifest(input);
    checkScope(manifest, caller.dagIds);
    const at = manifest.startDate === undefined ? undefined : Date.parse(manifest.startDate);
    const built = builtAt !== undefined && Math.abs(builtAt) < 1e14 ? builtAt : this.parts.pass.now;
    const start = at === undefined ? undefined : { at, ageMs: Math.round(built - at) };
    return { manifest, hash: digest(canonicalJson({ ...manifest, startDate: undefined })), start, file, sameHash: [] };
  }

  async #readSameHash(candidates: Candidate[]): Promise<void> {
    const { catalog, reads } = this.parts;
    const changed = candidates.filter((candidate) => {
      const dag = catalog.get(candidate.manifest.id);
      return dag && !matches(dag.version, candidate);
    });
    const byHash = new Map(changed.map((candidate) => [candidate.hash, candidate]));
    for (const row of await reads.versionsByHash([...byHash.keys()])) byHash.get(row.hash)?.sameHash.push(row);
  }

  /** Finds the version that a manifest is, or stores it as a new one. */
  #resolve(candidate: Candidate, caller: Caller): { dag: DagState; version: Version } {
    const { catalog, pass } = this.parts;
    const known = catalog.get(candidate.manifest.id);
    if (known) {
      const stored = candidate.sameHash.filter(({ dagKey }) => dagKey === known.row.key).map((row) => new Version(row));
      const version = [known.version, ...known.freshVersions, ...stored].find((other) => matches(other, candidate));
      if (version) return { dag: known, version };
    }

    // A start date of "one day ago" stays where it first fell, whatever else changes.
    const anchored = known && isSameStart(startOf(known.version), candidate.start) ? known.version : undefined;
    const manifest = anchored ? { ...candidate.manifest, startDate: anchored.manifest.startDate } : candidate.manifest;
    const row: DagVersionRow = {
      key: ++pass.counters.versionKey,
      dagKey: known?.row.key ?? ++pass.counters.dagKey,
      number: known ? ++known.row.versionCount : 1,
      hash: candidate.hash,
      startAgeMs: anchored?.row.startAgeMs ?? candidate.start?.ageMs ?? null,
      manifest: JSON.stringify(manifest),
      code: null,
      files: null,
      commit: null,
      lockfile: null,
      build: null,
      currentAt: null,
      timesOutWaits: true,
      createdAt: pass.now,
    };
    const version = new Version(row, manifest);
    pass.work.insert("dagVersion", row);
    pass.audit(caller, "dagRegister", manifest.id, { version: row.number });
    const dag = known ?? catalog.add(version);
    catalog.save(dag);
    dag.freshVersions.push(version);
    pass.afterCommit(() => {
      dag.freshVersions = [];
    });
    return { dag, version };
  }

  #setOrigin(dag: DagState, source: string | undefined, file: string | undefined): void {
    const origin = { source: JSON.stringify(source) ?? null, file: JSON.stringify(file) ?? null };
    if (dag.row.source === origin.source && dag.row.file === origin.file) return;
    Object.assign(dag.row, origin);
    this.parts.catalog.save(dag);
  }
}
