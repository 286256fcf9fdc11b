import { type Dirent, existsSync, readdirSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { DagwireError } from "../../../sdk/contract/index.js";
import { realPathOf, statOf } from "./stamps.js";

const DAG_FILE = /\.([cm]?[jt]s|py)$/;
const SKIPPED = /^(\.|node_modules$|__pycache__$|__tests__$)|\.(d|test|spec)\.[cm]?[jt]s$/;

export interface FolderScan {
  folder: string;
  files: string[];
  /** The folder itself, and those in it. */
  folders: string[];
  /** The links in the folder, by their real targets. */
  links: Map<string, string>;
}

/** Gives the folder's absolute path. */
export function checkFolder(folder: string): string {
  const path = resolve(folder);
  if (statOf(path)?.isDirectory()) return path;
  const advice = "Create it, for example with `dagwire init`, or name another with --dags";
  throw new DagwireError("NOT_FOUND", `There is no dags folder at ${path}. ${advice}.`);
}

function entriesOf(folder: string, ancestors: string[]): [Dirent[], string[]] | undefined {
  try {
    const real = realpathSync.native(folder);
    if (ancestors.includes(real) || existsSync(join(folder, "pyvenv.cfg"))) return undefined;
    return [readdirSync(folder, { withFileTypes: true }), [...ancestors, real]];
  } catch {
    // It was removed a moment ago, or is not ours to read.
    return undefined;
  }
}

/** Finds files at any depth: by default those that may define DAGs. Links are followed, but not in circles. */
export function scanFolder(folder: string, wanted: RegExp = DAG_FILE): FolderScan {
  const scan: FolderScan = { folder, files: [], folders: [], links: new Map() };
  const visit = (parent: string, ancestors: string[]): void => {
    const [entries, visited] = entriesOf(parent, ancestors) ?? [[], []];
    scan.folders.push(parent);
    for (const entry of entries) {
      if (SKIPPED.test(entry.name)) continue;
      const path = join(parent, entry.name);
      if (entry.isSymbolicLink()) scan.links.set(realPathOf(path), path);
      const kind = entry.isSymbolicLink() ? statOf(path) : entry;
      if (kind?.isDirectory()) visit(path, visited);
      else if (kind?.isFile() && wanted.test(entry.name)) scan.files.push(path);
    }
  };
  visit(folder, []);
  return scan;
}
