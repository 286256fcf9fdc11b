// Where code came from: its Git commit, and the lockfile of its packages.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { promisify } from "node:util";
import type { CodeIndex } from "../../../sdk/contract/code.js";
import { realPathOf, statOf } from "../loading/stamps.js";
import { isStored } from "./cache.js";
import { hashOf } from "./digest.js";

const LOCKFILES = ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"];
const GIT_TIMEOUT_MS = 5_000;

/** A digest of the nearest lockfile in or above the folder. */
export function lockfileAbove(folder: string): string | undefined {
  const found = LOCKFILES.map((name) => join(folder, name)).find((path) => statOf(path)?.isFile());
  if (found) return hashOf(readFileSync(found));
  return folder === dirname(folder) ? undefined : lockfileAbove(dirname(folder));
}

async function git(cwd: string, ...args: string[]): Promise<string> {
  const options = { cwd, timeout: GIT_TIMEOUT_MS, maxBuffer: 64 * 1024 * 1024 };
  return (await promisify(execFile)("git", ["--no-optional-locks", ...args], options)).stdout;
}

/** Tells each code's commit, marked if one of its files differs from it. Outside a repository there is none. */
export async function commitsIn(folder: string): Promise<(index: CodeIndex) => string | undefined> {
  try {
    const [top = "", commit] = (await git(folder, "rev-parse", "--show-toplevel", "HEAD")).split("\n");
    const status = await git(folder, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all");
    const changed = new Set(status.split("\0").map((line) => line.slice(3)));
    const base = relative(top, realPathOf(folder));
    return ({ files }) =>
      files.some((file) => isStored(file) && changed.has(join(base, file.path))) ? `${commit}-dirty` : commit;
  } catch {
    return () => undefined;
  }
}
