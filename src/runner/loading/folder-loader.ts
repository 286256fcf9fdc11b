import { messageOf } from "../../../sdk/contract/index.js";
import type { CodeCache } from "../code/cache.js";
import { Capture, type UsedFile } from "../code/capture.js";
import { namedFiles, pythonScripts, whyIncomplete, withImports } from "../code/named-files.js";
import type { FoundDag, Inspection } from "../messages.js";
import type { LazyPython } from "../python.js";
import type { Watchdog } from "../supervision/watchdog.js";
import { Inspector, type SlowFile } from "./inspector.js";
import type { FolderScan } from "./scan.js";
import { isOutdated, PRESENT, type Stamps, stampOf, statOf } from "./stamps.js";

/** Python files count as slow once none has loaded for this long. Airflow alone takes seconds to start. */
const PYTHON_PATIENCE_MS = 15_000;
const PYTHON_SOURCE = /\.(py|sql|hql|sh|bash|html|j2|jinja2?)$/;
/** No more than a byte-order mark or a line end. */
const BLANK_BYTES = 3;

/** What a file of the dags folder defines. */
export type LoadedFile = { stamps: Stamps } & (
  | { error: string; hangs?: boolean }
  | {
      /** `defines` is false for a DAG that comes from another module, or only with its parent. */
      dags: (FoundDag & { defines: boolean })[];
      /** The digest of the code of its DAGs. */
      code?: string;
      blank?: boolean;
      /** A file changed while it loaded, so the code that was kept may not be the code that was loaded. */
      overtaken?: boolean;
      /** What it defines may change by itself after this long. */
      againInMs?: number;
    }
);

export interface LoadListener {
  loaded(path: string, file: LoadedFile): void;
  /** Only files that are slow to load are left. With none of those, the work is done. */
  settled(slow: SlowFile[]): void;
}

export interface LoadOptions {
  /** Gives DAGs even if files that they name are lacking, to a caller that looks for those itself. */
  incomplete?: boolean;
}

const isBlank = (path: string): boolean => (statOf(path)?.size ?? 0) <= BLANK_BYTES;

/** Loads files of a dags folder in other processes, and keeps the code of those that define DAGs. */
export class FolderLoader {
  /** The scripts that each file's `python()` tasks name. They are no DAG files. */
  private readonly scripts = new Map<string, string[]>();

  constructor(
    private readonly watchdog: Watchdog,
    private readonly cache: CodeCache,
    private readonly python: LazyPython,
    private readonly options: LoadOptions = {},
  ) {}

  load(scan: FolderScan, paths: string[], listener: LoadListener): { cancel(): void } {
    if (paths.length > 0) this.cache.makeFolders();
    const capture = new Capture(scan, this.cache);
    const places = { folder: scan.folder, compiled: this.cache.compiled };
    const pythonFiles = new Set(paths.filter((path) => path.endsWith(".py")));
    let slowModules: SlowFile[] = [];
    let patience: NodeJS.Timeout | undefined;
    let pythonState: "waiting" | "loading" | "slow" = "waiting";
    let cancelled = false;

    const settle = (): void => {
      if (pythonFiles.size > 0 && pythonState !== "slow") return;
      clearTimeout(patience);
      listener.settled([...slowModules, ...[...pythonFiles].map((path) => ({ path, stamps: {} }))]);
    };
    const loadPython = async (path: string, isScript: boolean): Promise<void> => {
      const loaded = isScript ? { dags: [], stamps: {} } : await this.loadPython(capture, scan, path);
      if (cancelled) return;
      pythonFiles.delete(path);
      patience?.refresh();
      listener.loaded(path, loaded);
      settle();
    };
    const modules = paths.filter((path) => !pythonFiles.has(path));
    const inspector = new Inspector(places, modules, this.watchdog, {
      inspected: (path, inspection) => listener.loaded(path, this.keep(capture, scan, path, inspection)),
      settled: (slow) => {
        slowModules = slow;
        if (pythonState !== "waiting" || pythonFiles.size === 0) return settle();
        pythonState = "loading";
        patience = setTimeout(() => {
          pythonState = "slow";
          settle();
        }, PYTHON_PATIENCE_MS);
        const scripts = new Set(scan.files.flatMap((file) => this.scripts.get(file) ?? []));
        for (const path of pythonFiles) queueMicrotask(() => loadPython(path, scripts.has(path)));
      },
    });
    return {
      cancel() {
        cancelled = true;
        clearTimeout(patience);
        inspector.cancel();
      },
    };
  }

  private async loadPython(capture: Capture, scan: FolderScan, path: string): Promise<LoadedFile> {
    const startedAt = Date.now();
    const found = await (await this.python.load()).inspect(scan.folder, path);
    const modules = found.files.filter((file) => file.endsWith(".py"));
    const paths = [...new Set([...found.files, ...withImports(modules, found.importRoots)])];
    const stamps = Object.fromEntries(paths.map((file) => [file, stampOf(file)]));
    if ("error" in found) return { error: found.error, stamps };
    const dags = found.dags.map((dag) => ({ ...dag, origin: path, exported: true }));
    const files = paths.map((file): UsedFile => ({ path: file, kind: PYTHON_SOURCE.test(file) ? "source" : "data" }));
    const kept = this.keep(capture, scan, path, { dags, entry: path, files, stamps });
    if ("error" in kept) return kept;
    const overtaken = paths.some((file) => statOf(file)?.isFile() && (statOf(file)?.ctimeMs ?? 0) > startedAt + 1);
    return { ...kept, overtaken, againInMs: found.againInMs };
  }

  private keep(capture: Capture, { folder }: FolderScan, path: string, inspection: Inspection): LoadedFile {
    if ("error" in inspection) return inspection;
    const { entry, files, stamps } = inspection;
    const dags = inspection.dags.map((dag) => ({ ...dag, defines: dag.exported && dag.origin === entry }));
    const manifests = dags.map(({ manifest }) => manifest);
    this.scripts.set(path, pythonScripts(manifests, path));
    if (dags.length === 0) return { dags, stamps, blank: isBlank(path) };
    try {
      const named = namedFiles(manifests, path, folder);
      for (const file of named) if ((stamps[file] ?? PRESENT) === PRESENT) stamps[file] = stampOf(file);
      const error = this.options.incomplete ? undefined : whyIncomplete(manifests, path);
      if (error) return { error, stamps };
      const used = named.map((file): UsedFile => ({ path: file, kind: "source", asWritten: true }));
      const code = capture.take(path, entry, [...used, ...files]);
      return { dags, stamps, code, overtaken: files.some((file) => isOutdated(stamps[file.path], stampOf(file.path))) };
    } catch (error) {
      return { error: messageOf(error), stamps };
    }
  }
}
