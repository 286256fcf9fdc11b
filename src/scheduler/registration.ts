// How manifests become versions, whether a caller registers one or a worker announces all that it hosts.
import { createHash } from "node:crypto";
import {
  canonicalJson,
  DagwireError,
  type Definition,
  isJsonObject,
  LIMITS,
  type Manifest,
  type WorkerMessageOf,
} from "../../sdk/contract/index.js";
import { isSameStart, type Start } from "../core/start-date.js";
import type { DagRow, DagVersionRow } from "../store/generated/rows.js";
import type { DagState } from "./dag-state.js";
import type { Engine, Step } from "./engine.js";
import type { Caller, WorkerLink } from "./types.js";
import { checkManifest, Version } from "./version.js";
import type { Worker } from "./worker.js";

const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 32);

interface Candidate {
  manifest: Manifest;
  hash: string;
  start: Start | undefined;
  file: string | undefined;
  /** The stored versions with the same hash, read only when the current one is not it. */
  twins: DagVersionRow[];
}

function toCandidate(engine: Engine, { manifest: input, builtAt, file }: Definition): Candidate {
  const manifest = checkManifest(input);
  const at = manifest.startDate === undefined ? undefined : Date.parse(manifest.startDate);
  const built = builtAt !== undefined && Math.abs(builtAt) < 1e14 ? builtAt : engine.options.clock.now();
  const start = at === undefined ? undefined : { at, ageMs: Math.round(built - at) };
  return { manifest, hash: digest(canonicalJson({ ...manifest, startDate: undefined })), start, file, twins: [] };
}

function startOf({ manifest, row }: Version): Start | undefined {
  return manifest.startDate === undefined
    ? undefined
    : { at: Date.parse(manifest.startDate), ageMs: row.startAgeMs ?? 0 };
}

function matches(version: Version, { hash, start }: Candidate): boolean {
  return version.row.hash === hash && isSameStart(startOf(version), start);
}

async function readTwins({ catalog, reads }: Engine, candidates: Candidate[]): Promise<void> {
  const changed = candidates.filter((candidate) => {
    const dag = catalog.get(candidate.manifest.id);
    return dag && !matches(dag.version, candidate);
  });
  const byHash = new Map(changed.map((candidate) => [candidate.hash, candidate]));
  for (const row of await reads.versionsByHash([...byHash.keys()])) byHash.get(row.hash)?.twins.push(row);
}

/** Finds the version that a manifest is, or stores it as a new one. */
function resolve(engine: Engine, candidate: Candidate, caller: Caller): { dag: DagState; version: Version } {
  const { catalog, changes, now } = engine;
  const known = catalog.get(candidate.manifest.id);
  if (known) {
    const twins = candidate.twins.filter(({ dagKey }) => dagKey === known.row.key).map((row) => new Version(row));
    const version = [known.version, ...known.freshVersions, ...twins].find((other) => matches(other, candidate));
    if (version) return { dag: known, version };
  }

  // A start date of "one day ago" stays where it first fell, whatever else changes.
  const anchored = known && isSameStart(startOf(known.version), candidate.start) ? known.version : undefined;
  const manifest = anchored ? { ...candidate.manifest, startDate: anchored.manifest.startDate } : candidate.manifest;
  const row: DagVersionRow = {
    key: ++catalog.lastVersionKey,
    dagKey: known?.row.key ?? ++catalog.lastDagKey,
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
    createdAt: now,
  };
  const version = new Version(row, manifest);
  changes.batch.insert("dagVersion", row);
  changes.audit(caller, "dagRegister", manifest.id, { version: row.number });
  const dag = known ?? catalog.add(version);
  dag.save();
  dag.freshVersions.push(version);
  changes.afterCommit.push(() => {
    dag.freshVersions = [];
    dag.freshLinks = [];
  });
  return { dag, version };
}

function setOrigin(dag: DagState, source: string | undefined, file: string | undefined): void {
  const origin = { source: JSON.stringify(source) ?? null, file: JSON.stringify(file) ?? null };
  if (dag.row.source === origin.source && dag.row.file === origin.file) return;
  Object.assign(dag.row, origin);
  dag.save();
}

export function register(definition: Definition, caller: Caller): Step<{ dag: DagRow; version: DagVersionRow }> {
  return async (engine) => {
    const { catalog } = engine;
    const candidate = toCandidate(engine, definition);
    await readTwins(engine, [candidate]);
    return () => {
      const { dag, version } = resolve(engine, candidate, caller);
      const hosted = catalog.hostedVersions(dag.id).length > 0;
      // New code becomes current when a worker hosts it. With no code, the last registration wins.
      if (!hosted || version.manifest.codeHash === undefined) catalog.makeCurrent(dag, version);
      if (!hosted) setOrigin(dag, undefined, undefined);
      catalog.setRemoved(dag, false);
      return { dag: { ...dag.row }, version: version.row };
    };
  };
}

export async function prepareCatalog(
  engine: Engine,
  link: WorkerLink,
  message: WorkerMessageOf<"catalog">,
): Promise<(worker: Worker) => void> {
  const candidates: Candidate[] = [];
  const rejected: { dagId: string; message: string }[] = [];
  for (const definition of message.definitions) {
    const dagId = String(isJsonObject(definition.manifest) && definition.manifest.id);
    try {
      if (link.dagIds?.has(dagId) === false)
        throw new DagwireError("FORBIDDEN", `This token may not host DAG "${dagId}".`);
      candidates.push(toCandidate(engine, definition));
    } catch (error) {
      if (!(error instanceof DagwireError)) throw error;
      rejected.push({ dagId, message: error.message });
    }
  }
  await readTwins(engine, candidates);

  return (worker) => {
    const { catalog, workers, options } = engine;
    const ids = new Set(message.hosted);
    const affected = new Set([...worker.hosted.keys()].filter((id) => !ids.has(id)));
    for (const id of affected) worker.hosted.delete(id);
    worker.rejected = new Set([...worker.rejected, ...rejected.map(({ dagId }) => dagId)].filter((id) => ids.has(id)));
    const source = JSON.stringify(worker.source);
    const own = [...catalog.all].filter(({ row }) => row.source === source);
    for (const { id } of own) if (!ids.has(id)) affected.add(id);
    for (const candidate of candidates) {
      const { dag, version } = resolve(engine, candidate, link);
      worker.hosted.set(dag.id, version);
      worker.rejected.delete(dag.id);
      setOrigin(dag, worker.source, candidate.file);
      affected.add(dag.id);
    }
    worker.operators = new Map(Object.entries(message.operators));
    worker.ready = true;
    if (source !== undefined) replaceImportErrors(engine, source, message.importErrors);
    // SQLite means one machine, where the folder that a DAG came from has the last word on it.
    if (options.store.dialect === "sqlite")
      catalog.reconsider(
        own.flatMap(({ id }) => (affected.delete(id) ? id : [])),
        true,
      );
    catalog.reconsider(affected);
    workers.routesChanged();
    worker.tell({ type: "registered", id: message.id, rejected });
  };
}

function replaceImportErrors(engine: Engine, source: string, errors: { file: string; message: string }[]): void {
  const { importErrors } = engine.catalog;
  const { batch } = engine.changes;
  const messages = new Map<string, string>();
  for (const { file, message } of errors)
    messages.set(file, messages.has(file) ? `${messages.get(file)}\n${message}` : message);
  const wanted = new Map(
    [...messages].map(([file, text]) => {
      const id = digest(source + file);
      const message = JSON.stringify(text.slice(0, LIMITS.errorSize));
      return [id, { id, source, file: JSON.stringify(file), message, createdAt: engine.now }];
    }),
  );
  for (const row of importErrors.values()) {
    if (row.source !== source) continue;
    if (wanted.get(row.id)?.message === row.message) wanted.delete(row.id);
    else {
      importErrors.delete(row.id);
      batch.withdraw("importError", row);
      batch.remove("importError", { id: row.id });
    }
  }
  for (const row of wanted.values()) {
    importErrors.set(row.id, row);
    batch.put("importError", row);
  }
}
