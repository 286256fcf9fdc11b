import { type Dirent, existsSync, readdirSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { DagwireError } from "../../../sdk/contract/index.js";
import { statOf } from "./stamps.js";

const DAG_FILE = /(?<!\.d|\.test|\.spec)\.[cm]?[jt]s$/;
const SKIPPED = /^(\.|node_modules$|__pycache__$|__tests__$)/;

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

/** The files that may define DAGs, at any depth. Links are followed, but not in circles. */
export function listDagFiles(folder: string, ancestors: string[] = []): string[] {
  const [entries, visited] = entriesOf(folder, ancestors) ?? [[], []];
  return entries.flatMap((entry) => {
    if (SKIPPED.test(entry.name)) return [];
    const path = join(folder, entry.name);
    const kind = entry.isSymbolicLink() ? statOf(path) : entry;
    if (kind?.isDirectory()) return listDagFiles(path, visited);
    return kind?.isFile() && DAG_FILE.test(entry.name) ? [path] : [];
  });
}
