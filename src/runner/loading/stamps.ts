import { realpathSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/** The state of files on disk, by path. When one differs, what was loaded from them is out of date. */
export type Stamps = Record<string, string>;

/** Follows links. Undefined for a path that cannot be reached, for whatever reason. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Follows the links in as much of the path as exists. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path === dirname(path) ? path : join(realPathOf(dirname(path)), basename(path));
  }
}

/** Changes whenever the file is written or replaced, or an entry is added to the folder. */
export function stampOf(path: string): string {
  const stats = statOf(path);
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : "";
}

/** The stamp of a file of which it only matters that it is there. */
export const PRESENT = "present";

export function isOutdated(known: string | undefined, now: string): boolean {
  return known === PRESENT ? now === "" : known !== now;
}
