// The modules on disk, for a process that loads DAG files to learn which files each of them uses.
import { AsyncLocalStorage } from "node:async_hooks";
import { readFileSync } from "node:fs";
import { basename, dirname, extname } from "node:path";
import { fileURLToPath } from "node:url";
import type { UsedFile } from "../code/capture.js";
import { compile, placesOf, resolveOnDisk, typeScriptTwin } from "../loading/compiler.js";
import { computedTargets, writtenSpecifiers } from "../loading/late-imports.js";
import type { Modules } from "../loading/linker.js";
import { scanFolder } from "../loading/scan.js";
import { PRESENT, realPathOf, type Stamps, stampOf, statOf } from "../loading/stamps.js";
import { type FileCall, interceptFileCalls } from "./file-calls.js";

const OUR_CODE = fileURLToPath(new URL("../../../", import.meta.url));
/** What belongs to the machine or to installed packages, and never to a DAG. */
const NOT_DATA = /^\/(proc|sys|dev|lib|usr\/(bin|lib))\/|\/node_modules(\/|$)/;
/** The loaders of modules read files too. */
const LOADER_FRAME = /\(?node:|\/node_modules\/jiti\//;

/** What one module, or the import of one package, depends on. */
class Trace {
  code = "";
  readonly links: Record<string, string> = {};
  /** Further modules and packages that it leads to. */
  readonly others = new Set<string>();
  readonly data = new Set<string>();
  /** The files that it has found to exist. */
  readonly found = new Set<string>();
  /** Paths that are no part of the code, but at which a change may give other code. */
  readonly watched = new Set<string>();
  lateImportsKnown = false;

  constructor(readonly isPackage = false) {}
}

export interface TraceListener {
  /** A module is about to be read. */
  reading(stamps: Stamps): void;
  evaluated(path: string, exports: unknown): void;
}

function callers(): string[] {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 100;
  const frames = String(new Error().stack).split("\n").slice(1);
  Error.stackTraceLimit = stackTraceLimit;
  return frames.filter((frame) => !frame.includes(OUR_CODE));
}

export class TracedModules implements Modules {
  /** The dags folder, and the cache of compiled modules. */
  places = { folder: "", compiled: "" };
  /** Helpers that have read a file on an importer's behalf, and may remember it. */
  readonly readers = new Set<string>();
  private readonly traces = new Map<string, Trace>();
  private readonly stamps = new Map<string, string>();
  private readonly resolutions = new Map<string, { path?: string; error?: unknown; looked: string[] }>();
  /** The tsconfig files that the compiler has looked for. It reads them once for each process. */
  private readonly configs = new Set<string>();
  private readonly running = new AsyncLocalStorage<string>();
  /** While set, file calls are this class's own, and go here. */
  private looked: string[] | undefined;

  constructor(private readonly listener: TraceListener) {
    interceptFileCalls((path, call) => void this.onFileCall(path, call));
  }

  compiled(path: string): string {
    const trace = this.traceOf(path);
    if (!trace.code) {
      this.listener.reading({ [path]: this.stamp(path) });
      trace.code = this.quietly(() => compile(path, readFileSync(path), this.places.compiled));
    }
    return trace.code;
  }

  resolve(importer: string, specifier: string): string | undefined {
    const trace = this.traceOf(importer);
    const folder = dirname(importer);
    const key = `${folder}\0${extname(importer)}\0${specifier}`;
    const resolution = this.resolutions.get(key) ?? this.lookUp(importer, specifier);
    if (!resolution.error) this.resolutions.set(key, resolution);
    const { path, error, looked } = resolution;
    for (const place of looked) this.watch(trace, place);
    if (!specifier.startsWith(".") && (path || error)) for (const place of this.configs) this.watch(trace, place);
    if (error) throw error;
    if (path) trace.links[specifier] = path;
    return path;
  }

  evaluate<Result>(path: string, run: () => Result): Result {
    return this.running.run(path, run);
  }

  importPackage<Result>(importer: string, specifier: string, run: () => Result): Result {
    if (!this.traces.has(specifier)) this.traces.set(specifier, new Trace(true));
    this.traceOf(importer).others.add(specifier);
    return this.running.run(specifier, run);
  }

  evaluated(path: string, exports: unknown): void {
    this.listener.evaluated(path, exports);
  }

  /** The modules and packages that a module leads to, itself included. With `late`, also those not imported yet. */
  reachedFrom(entry: string, late = false): string[] {
    const keys = new Set([entry]);
    for (const key of keys) {
      if (late) this.findLateImports(key);
      const { links, others } = this.traceOf(key);
      for (const next of [...Object.values(links), ...others]) keys.add(next);
    }
    return [...keys];
  }

  usedBy(keys: string[]): { files: UsedFile[]; stamps: Stamps } {
    const traces = keys.map((key) => [key, this.traceOf(key)] as const);
    const files = traces.flatMap(([path, { isPackage, links, data }]): UsedFile[] => [
      ...(isPackage ? [] : [{ path, kind: path.endsWith(".json") ? "data" : "source", links } as const]),
      ...[...data].map((read) => ({ path: read, kind: "data" }) as const),
    ]);
    const paths = [...files.map(({ path }) => path), ...traces.flatMap(([, { watched }]) => [...watched])];
    const found = traces.flatMap(([, trace]) => [...trace.found]);
    return {
      files: [...files, ...found.map((path) => ({ path, kind: "present" }) as const)],
      stamps: Object.fromEntries([
        ...found.map((path) => [path, PRESENT]),
        ...paths.map((path) => [path, this.stamp(path)]),
      ]),
    };
  }

  private traceOf(key: string): Trace {
    const trace = this.traces.get(key) ?? new Trace();
    this.traces.set(key, trace);
    return trace;
  }

  /** As the file was when this process first looked at it. */
  private stamp(path: string): string {
    const stamp = this.stamps.get(path) ?? this.quietly(() => stampOf(path));
    this.stamps.set(path, stamp);
    return stamp;
  }

  private watch(trace: Trace, path: string): void {
    trace.watched.add(path);
    this.stamp(path);
  }

  private quietly<Result>(work: () => Result, looked: string[] = []): Result {
    const outer = this.looked;
    this.looked = looked;
    try {
      return work();
    } finally {
      this.looked = outer;
    }
  }

  /** The resolver's own look-ups tell by which path, through which links, it came to the module. */
  private lookUp(importer: string, specifier: string): { path?: string; error?: unknown; looked: string[] } {
    const looked: string[] = [];
    try {
      const path = this.quietly(() => resolveOnDisk(importer, specifier), looked);
      return { path, looked: path ? looked.flatMap((place) => [place, typeScriptTwin(place)]) : [] };
    } catch (error) {
      return { error, looked: [...looked, ...placesOf(importer, specifier)] };
    }
  }

  private findLateImports(path: string): void {
    const trace = this.traceOf(path);
    if (trace.isPackage || trace.lateImportsKnown || path.endsWith(".json")) return;
    trace.lateImportsKnown = true;
    // A module that is missing or broken fails the task that comes to import it, if any does.
    const ifPossible = (step: () => unknown): void => {
      try {
        step();
      } catch {}
    };
    ifPossible(() => this.compiled(path));
    for (const specifier of writtenSpecifiers(trace.code)) ifPossible(() => this.resolve(path, specifier));
    const { modules, folders } = this.quietly(() => computedTargets(path, trace.code));
    for (const place of [...modules, ...folders]) this.watch(trace, place);
    for (const module of modules) trace.others.add(realPathOf(module));
  }

  private onFileCall(path: string, call: FileCall): void {
    if (NOT_DATA.test(path)) return;
    if (this.looked) {
      if (/^[jt]sconfig.*\.json$/.test(basename(path))) this.configs.add(path);
      else if (call === "realpath" || call === "read") this.looked.push(path);
      return;
    }
    const key = this.running.getStore();
    if (key !== undefined && call !== "realpath") this.quietly(() => this.noteRead(key, path, call));
  }

  private noteRead(key: string, path: string, call: FileCall): void {
    const trace = this.traceOf(key);
    const stats = statOf(path);
    // Whether a file is there can decide as much as its contents. A marker, or a folder to be made, has no extension.
    if (call === "probe" && (stats?.isDirectory() || !basename(path).includes("."))) return;
    if (stats && !stats.isFile() && !stats.isDirectory()) return;
    // What a package reads outside the project, it reads about the machine.
    const project = [dirname(realPathOf(this.places.folder)), process.cwd()].filter((folder) => folder !== "/");
    if (trace.isPackage && ![...project, this.places.folder].some((folder) => path.startsWith(`${folder}/`))) return;
    const frames = callers();
    if (LOADER_FRAME.test(frames[0] ?? "node:")) return;

    if (call === "probe" && stats) trace.found.add(path);
    else {
      for (const read of call === "walk" ? scanFolder(path).folders : [path]) {
        trace.data.add(read);
        this.stamp(read);
      }
    }
    // Beyond the module that is running are its importers, which only wait for it.
    const reached = frames.findIndex((frame) => frame.includes(`${key}:`));
    const own = frames.slice(0, reached < 0 ? undefined : reached);
    for (const frame of own) {
      const [, module = ""] = /(\/[^(]*?):\d+:\d+\)?$/.exec(frame) ?? [];
      if (!trace.isPackage && this.traces.has(module)) this.readers.add(module);
    }
  }
}
