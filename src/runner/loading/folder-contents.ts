import { relative } from "node:path";
import type { HostedDefinition, ImportError } from "../../../sdk/worker/catalog.js";
import type { CompiledModule, FoundDag, Inspection, Snapshot } from "../messages.js";
import type { DagSource } from "../pool/task-process.js";

interface HostedDag extends FoundDag {
  definition: HostedDefinition;
}

interface Version {
  dags: HostedDag[];
  snapshot: Snapshot;
}

interface DagFile {
  path: string;
  /** The latest version that loaded. */
  version?: Version;
  /** The latest version that the server accepted, to go back to if it rejects a newer one. */
  accepted?: Version;
  error?: string;
}

interface Claim {
  file: DagFile;
  version: Version;
  dag: HostedDag;
}

export interface FolderState {
  /** Changes whenever the code in service may have. */
  revision: number;
  definitions: HostedDefinition[];
  importErrors: ImportError[];
  sources: Map<string, DagSource>;
  /** Takes the server's answer to this state. True if the contents have changed as a result. */
  registered(rejected: { dagId: string; message: string }[]): boolean;
}

function isSameDag(a: FoundDag, b: FoundDag): boolean {
  if (a.origin === b.origin) return true;
  return !(a.exported && b.exported) && JSON.stringify(a.manifest) === JSON.stringify(b.manifest);
}

/** What the files of a dags folder define, with the last good version of each broken one. */
export class FolderContents {
  private readonly files = new Map<string, DagFile>();
  /** The latest copy of each module, which the snapshots of all its importers share. */
  private readonly modules = new Map<string, CompiledModule>();
  private revision = 0;
  private serving = new Map<string, Claim>();

  constructor(private readonly folder: string) {}

  update(path: string, inspection: Inspection): void {
    const file = this.files.get(path) ?? { path };
    this.files.set(path, file);
    file.error = "error" in inspection ? inspection.error : undefined;
    if ("error" in inspection) return;
    this.revision++;
    const dags = inspection.dags.map((dag) => ({
      ...dag,
      definition: { manifest: dag.manifest, builtAt: dag.builtAt, file: this.nameOf(path) },
    }));
    const { entry, modules } = inspection.snapshot;
    file.version = {
      dags,
      snapshot: { folder: this.folder, entry, modules: modules.map((module) => this.share(module)) },
    };
  }

  remove(path: string): void {
    this.revision++;
    this.files.delete(path);
    this.modules.delete(path);
  }

  state(): FolderState {
    const files = [...this.files.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
    const errors = new Map(files.map((file) => [file, file.error ? [file.error] : []]));
    const claims = files.flatMap((file) => {
      const { version } = file;
      return version ? version.dags.map((dag): Claim => ({ file, version, dag })) : [];
    });
    const ranks = new Map(claims.map((claim) => [claim, this.rankOf(claim)]));
    const serving = new Map<string, Claim>();
    // Among equals the shorter name wins, so that "etl copy.ts" does not take over from "etl.ts" at a restart.
    claims.sort((a, b) => (ranks.get(b) ?? 0) - (ranks.get(a) ?? 0) || a.file.path.length - b.file.path.length);
    for (const claim of claims) {
      const { id } = claim.dag.manifest;
      const holder = serving.get(id);
      if (!holder) serving.set(id, claim);
      else if (!claim.file.error && !isSameDag(holder.dag, claim.dag)) {
        const [first, second] = [holder, claim].map(({ file }) => this.nameOf(file.path));
        const message = `The DAG id "${id}" is used in both ${first} and ${second}. Rename one; ${first} is in service.`;
        errors.get(claim.file)?.push(message);
      }
    }
    this.serving = serving;

    const versions = new Map(files.map((file) => [file, file.version]));
    return {
      revision: this.revision,
      definitions: [...serving.values()].map(({ dag }) => dag.definition),
      importErrors: [...errors].flatMap(([{ path }, messages]) =>
        messages.length > 0 ? [{ file: this.nameOf(path), message: messages.join("\n") }] : [],
      ),
      sources: new Map(
        [...serving].map(([id, { file, version }]) => [id, { file: file.path, snapshot: version.snapshot }]),
      ),
      registered: (rejected) => {
        const faults = rejected.flatMap(({ dagId, message }) => {
          const claim = serving.get(dagId);
          return claim && claim.file.version === claim.version ? [{ ...claim, message }] : [];
        });
        for (const fault of faults) this.reject(fault, fault.message);
        for (const [file, version] of versions) if (file.version === version) file.accepted = version;
        return faults.length > 0;
      },
    };
  }

  /** The file goes back to its last good version or, having none, keeps the DAGs that were not rejected. */
  private reject({ file, version, dag }: Claim, message: string): void {
    this.revision++;
    const first = file.version === version;
    file.error = first ? message : `${file.error}\n${message}`;
    const fallback = first && file.accepted && file.accepted !== version ? file.accepted : (file.version ?? version);
    file.version = { ...fallback, dags: fallback.dags.filter((other) => other !== dag) };
  }

  /** Of two files with one id, a sound file wins, then the one that defines it, then the one already in service. */
  private rankOf({ file, version, dag }: Claim): number {
    const defines = dag.exported && dag.origin === version.snapshot.entry;
    return (file.error ? 0 : 4) + (defines ? 2 : 0) + (this.serving.get(dag.manifest.id)?.file === file ? 1 : 0);
  }

  private share(module: CompiledModule): CompiledModule {
    const known = this.modules.get(module.path);
    if (known?.code === module.code && JSON.stringify(known.links) === JSON.stringify(module.links)) return known;
    this.modules.set(module.path, module);
    return module;
  }

  private nameOf(path: string): string {
    return relative(this.folder, path);
  }
}
