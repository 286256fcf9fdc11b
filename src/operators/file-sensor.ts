import { readdir, stat } from "node:fs/promises";
import { join, sep } from "node:path";
import * as v from "valibot";
import { executor } from "./executor.js";
import { wildcardMatcher } from "./hooks/wildcard.js";
import { besideDag } from "./render.js";

/** What is not there is no error, but what cannot be read is. */
function absent(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT" && error.code !== "ENOTDIR") throw error;
  return undefined;
}

async function holdsFile(path: string): Promise<boolean> {
  const found = await stat(path).catch(absent);
  if (!found?.isDirectory()) return found !== undefined;
  for (const entry of (await readdir(path, { withFileTypes: true }).catch(absent)) ?? []) {
    if (!entry.isDirectory() || (await holdsFile(join(path, entry.name)))) return true;
  }
  return false;
}

/** As in a shell, a wildcard stays within one name and passes over hidden files. */
async function* expand(folder: string, [name, ...rest]: string[], signal: AbortSignal): AsyncGenerator<string> {
  signal.throwIfAborted();
  if (name === undefined) return yield folder;
  yield* expand(name === "**" ? folder : join(folder, name), rest, signal);
  if (!/[*?[]/.test(name)) return;
  const matches = wildcardMatcher(name);
  for (const entry of (await readdir(folder, { withFileTypes: true }).catch(absent)) ?? []) {
    const path = join(folder, entry.name);
    if (entry.name === name || (entry.name.startsWith(".") && !name.startsWith("."))) continue;
    if (name !== "**" && matches(entry.name)) yield* expand(path, rest, signal);
    if (name === "**" && entry.isDirectory()) yield* expand(path, [name, ...rest], signal);
  }
}

export const fileSensor = executor(v.strictObject({ path: v.string() }), async (args, task) => {
  const pattern = besideDag(task, await task.render("path", args.path));
  task.beforeActing?.();
  const found: string[] = [];
  for await (const path of expand(sep, pattern.split(sep), task.context.signal))
    if (await holdsFile(path)) found.push(path);
  task.context.log(`Paths that match ${pattern}: ${found.length}`);
  return found.length > 0 && found.sort();
});
