import { type Stats, statSync } from "node:fs";

/** Follows links. Undefined for a path that cannot be reached, for whatever reason. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Changes whenever the file is written or replaced, or an entry is added to the folder. */
export function stampOf(path: string): string {
  const stats = statOf(path);
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : "";
}
