import { relative } from "node:path";
import type { HostedDefinition, ImportError } from "../../../sdk/worker/catalog.js";
import type { LoadedFile } from "./folder-loader.js";

type LoadedDag = Extract<LoadedFile, { dags: unknown }>["dags"][number];

/** A file's claim to a DAG id. It stands while the file is broken, and for a while after the file has dropped it. */
interface Claim {
  file: DagFile;
  dag: LoadedDag;
  definition: HostedDefinition;
  /** The round of loading in which the file first made it, and that in which it stopped. */
  since: number;
  until?: number;
}

interface DagFile {
  /** Relative to the dags folder. */
  name: string;
  claims: Map<string, Claim>;
  error?: string;
  /** It has nothing in it, as when it is being written. */
  blank?: boolean;
  /** Until it has loaded: the round in which it was first seen. */
  seen?: number;
}

export interface FolderState {
  definitions: HostedDefinition[];
  importErrors: ImportError[];
  /** The files that are broken or blank. Whatever they defined stays in service. */
  held: string[];
}

function isSameDag(a: LoadedDag, b: LoadedDag): boolean {
  if (a.origin === b.origin) return true;
  return !(a.exported && b.exported) && JSON.stringify(a.manifest) === JSON.stringify(b.manifest);
}

const isHeld = ({ error, blank }: DagFile): boolean => error !== undefined || blank === true;

/**
 * Of two files with one id, the one that defines the DAG wins, and then the one that had it first. Among equals,
 * "etl.ts" wins over "etl copy.ts" and over an "etl.js" that was compiled from it.
 */
function byPrecedence(a: Claim, b: Claim): number {
  const isJavaScript = ({ file }: Claim): number => Number(file.name.endsWith("js"));
  return (
    Number(b.dag.defines) - Number(a.dag.defines) ||
    a.since - b.since ||
    a.file.name.length - b.file.name.length ||
    isJavaScript(a) - isJavaScript(b) ||
    (a.file.name < b.file.name ? -1 : 1)
  );
}

/** What the files of a dags folder define. The last good version of a broken one is the server's to keep. */
export class FolderContents {
  private readonly files = new Map<string, DagFile>();

  constructor(private readonly folder: string) {}

  update(path: string, loaded: LoadedFile, round = 0): void {
    const file: DagFile = this.files.get(path) ?? { name: relative(this.folder, path), claims: new Map(), seen: round };
    this.files.set(path, file);
    file.error = "error" in loaded ? loaded.error : undefined;
    file.blank = "dags" in loaded && loaded.blank;
    if ("error" in loaded || file.blank) return;
    for (const claim of file.claims.values()) claim.until ??= round;
    for (const dag of loaded.dags) {
      const { manifest, builtAt } = dag;
      const since = file.claims.get(manifest.id)?.since ?? file.seen ?? round;
      const definition = { manifest, builtAt, file: file.name, code: loaded.code };
      file.claims.set(manifest.id, { file, dag, definition, since });
    }
    file.seen = undefined;
  }

  remove(path: string, round: number): void {
    this.update(path, { dags: [], stamps: {} }, round);
  }

  /** The folder has stood still for long enough that what has gone from it is really gone. */
  forgetDropped(): void {
    for (const [path, file] of this.files) {
      for (const [id, { until }] of file.claims) if (until !== undefined) file.claims.delete(id);
      if (file.claims.size === 0 && !isHeld(file)) this.files.delete(path);
    }
  }

  state(): FolderState {
    const files = [...this.files.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
    const errors = new Map(files.map((file) => [file, file.error ? [file.error] : []]));
    for (const file of files)
      if (file.blank && file.claims.size > 0) errors.get(file)?.push("It is empty. Delete it to remove its DAGs.");
    const isLive = ({ file, until }: Claim): boolean => until === undefined && !isHeld(file);

    const holders = new Map<string, Claim>();
    for (const claim of files.flatMap(({ claims }) => [...claims.values()]).sort(byPrecedence)) {
      const { id } = claim.dag.manifest;
      const holder = holders.get(id);
      // A claim that was made only as the other ended is that DAG moving to another file.
      if (!holder || claim.since >= (holder.until ?? Number.POSITIVE_INFINITY)) holders.set(id, claim);
      else if (isLive(claim) && holder.until === undefined && !isSameDag(holder.dag, claim.dag)) {
        const [first, second] = [holder.file.name, claim.file.name];
        const message = `The DAG id "${id}" is used in both ${first} and ${second}. Rename one; ${first} is in service.`;
        errors.get(claim.file)?.push(message);
      }
    }
    return {
      definitions: [...holders.values()].filter(isLive).map(({ definition }) => definition),
      importErrors: [...errors].flatMap(([{ name }, messages]) =>
        messages.length > 0 ? [{ file: name, message: messages.join("\n") }] : [],
      ),
      held: files.filter(isHeld).map(({ name }) => name),
    };
  }
}
