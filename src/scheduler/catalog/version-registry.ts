import { createHash } from "node:crypto";
import type { UploadedCode } from "../../../sdk/contract/code.js";
import { canonicalJson, type Definition, hashesIn, type Manifest } from "../../../sdk/contract/index.js";
import { isSameStart, type Start } from "../../core/start-date.js";
import { ownerOfCode } from "../../store/code.js";
import type { DagVersionRow } from "../../store/generated/rows.js";
import type { CatalogReads } from "../../store/reads/catalog.js";
import { Version } from "../../store/versions.js";
import { getOrAdd } from "../pass/maps.js";
import type { Pass } from "../pass/pass.js";
import type { Caller } from "../types.js";
import { type Catalog, jsonOrNull } from "./catalog.js";
import type { DagState } from "./dag-state.js";
import { checkManifest, checkScope } from "./manifest-check.js";

/** A definition that has been checked. A version is its manifest together with its code or its build. */
export interface Candidate extends Pick<DagVersionRow, "hash" | "code" | "build"> {
  manifest: Manifest;
  start: Start | undefined;
  file: string | undefined;
  /** The stored versions that it may be, read only when the latest one is not it. */
  similar: DagVersionRow[];
}

/** By digest. */
export type Codes = Record<string, UploadedCode>;

function startOf({ manifest, row }: Version): Start | undefined {
  return manifest.startDate === undefined
    ? undefined
    : { at: Date.parse(manifest.startDate), ageMs: row.startAgeMs ?? 0 };
}

export function hasManifestOf(version: Version, { hash, start }: Candidate): boolean {
  return version.row.hash === hash && isSameStart(startOf(version), start);
}

function matches(version: Version, candidate: Candidate): boolean {
  return (
    version.row.code === candidate.code && version.row.build === candidate.build && hasManifestOf(version, candidate)
  );
}

/** Finds the versions that definitions are, and stores those that are new. */
export class VersionRegistry {
  constructor(private readonly parts: { pass: Pass; catalog: Catalog; reads: CatalogReads }) {}

  check({ manifest: input, builtAt, file, code }: Definition, caller: Caller, build?: string): Candidate {
    const manifest = checkManifest(input);
    checkScope(manifest, caller.dagIds);
    const at = manifest.startDate === undefined ? undefined : Date.parse(manifest.startDate);
    const built = builtAt !== undefined && Math.abs(builtAt) < 1e14 ? builtAt : this.parts.pass.now;
    const start = at === undefined ? undefined : { at, ageMs: Math.round(built - at) };
    const text = canonicalJson({ ...manifest, startDate: undefined });
    const hash = createHash("sha256").update(text).digest("hex").slice(0, 32);
    return { manifest, hash, code: code ?? null, build: jsonOrNull(build), start, file, similar: [] };
  }

  /** To be awaited before the candidates are used. */
  async read(candidates: Candidate[]): Promise<void> {
    const { catalog, reads } = this.parts;
    const changed = candidates.filter((candidate) => {
      const dag = catalog.get(candidate.manifest.id);
      return dag && !matches(dag.latest, candidate);
    });
    const byHash = new Map<string, DagVersionRow[]>();
    for (const row of await reads.versionsLike(changed))
      getOrAdd(byHash, row.hash, (): DagVersionRow[] => []).push(row);
    for (const candidate of changed) candidate.similar = byHash.get(candidate.hash) ?? [];
  }

  find(candidate: Candidate): Version | undefined {
    const dag = this.parts.catalog.get(candidate.manifest.id);
    if (!dag) return undefined;
    const stored = candidate.similar.filter(({ dagKey }) => dagKey === dag.row.key).map((row) => new Version(row));
    return [dag.version, dag.latest, ...dag.freshVersions, ...stored].find((version) => matches(version, candidate));
  }

  /** The digests of the code that is neither stored with its version nor given. */
  lacking(candidates: Candidate[], codes: Codes): string[] {
    const needy = candidates.filter((one) => one.code !== null && !codes[one.code] && !this.find(one)?.row.files);
    return [...new Set(needy.map(({ code }) => code as string))];
  }

  /** Keeps the pieces of code that is about to be given to versions. */
  keep(candidates: Candidate[], codes: Codes): void {
    for (const digest of new Set(candidates.map(({ code }) => code))) {
      const code = digest === null ? undefined : codes[digest];
      if (!code) continue;
      const owner = ownerOfCode(digest as string);
      for (const hash of [...hashesIn(code.files), ...code.pieces])
        this.parts.pass.work.put("pieceUse", { owner, slot: "", hash });
    }
  }

  resolve(
    candidate: Candidate,
    caller: Caller,
    codes: Codes = {},
  ): { dag: DagState; version: Version; isNew: boolean } {
    const { catalog, pass } = this.parts;
    const known = catalog.get(candidate.manifest.id);
    const code = candidate.code === null ? undefined : codes[candidate.code];
    const found = this.find(candidate);
    if (known && found) {
      // Retention had removed its code.
      if (code && found.row.files === null) catalog.updateVersion(known, found, { files: code.files });
      return { dag: known, version: found, isNew: false };
    }

    // A start date of "one day ago" stays where it first fell, whatever else changes.
    const anchored = known && isSameStart(startOf(known.latest), candidate.start) ? known.latest : undefined;
    const manifest = anchored ? { ...candidate.manifest, startDate: anchored.manifest.startDate } : candidate.manifest;
    const row: DagVersionRow = {
      key: ++pass.counters.versionKey,
      dagKey: known?.row.key ?? ++pass.counters.dagKey,
      number: known ? ++known.row.versionCount : 1,
      hash: candidate.hash,
      startAgeMs: anchored?.row.startAgeMs ?? candidate.start?.ageMs ?? null,
      manifest: JSON.stringify(manifest),
      code: candidate.code,
      files: code?.files ?? null,
      commit: code?.commit ?? null,
      lockfile: code?.lockfile ?? null,
      build: candidate.build,
      subDags: null,
      currentAt: known ? null : pass.now,
      timesOutWaits: true,
      createdAt: pass.now,
    };
    const version = new Version(row, manifest);
    pass.work.insert("dagVersion", row);
    pass.audit(caller, "dagRegister", manifest.id, { version: row.number });
    const dag = known ?? catalog.add(version);
    catalog.save(dag);
    catalog.noteFresh(dag, version);
    return { dag, version, isNew: true };
  }
}
