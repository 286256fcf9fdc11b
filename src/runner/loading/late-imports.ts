// What a module may import after it has loaded, as in a task, found in its compiled text.
import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, resolve } from "node:path";
import { isInstalled, OURS } from "./compiler.js";
import { scanFolder } from "./scan.js";

const WRITTEN_OUT = /(?<![.\w])(?:jitiImport|require)\((["'`])((?:(?!\1|\$\{).)+)\1\s*[,)]/g;
/** How jiti ends what it makes of `import(expression)`, or a `require`; then the text that the expression starts with. */
const COMPUTED =
  /(?:Wildcard\(m\)\)\)\)|(?<![.\w])require)\((?!\)|(["'`])(?:(?!\1|\$\{).)*\1\s*[,)])(?:["'`]([^"'`$]*))?/g;
const BUILDS_DAG = /\bdag\(/;

export function writtenSpecifiers(code: string): string[] {
  const specifiers = [...code.matchAll(WRITTEN_OUT)].map(([, , specifier]) => specifier as string);
  return specifiers.filter((specifier) => !OURS.test(specifier) && !isBuiltin(specifier));
}

/**
 * The modules that an import with a computed name may mean, and the folders that hold them: those that begin as the
 * name does or, if nothing is known of it, all beside and below the importer that build no DAG.
 */
export function computedTargets(importer: string, code: string): { modules: string[]; folders: string[] } {
  const starts = new Set([...code.matchAll(COMPUTED)].map(([, , start = ""]) => start));
  const found = { modules: [] as string[], folders: [] as string[] };
  for (const start of starts) {
    const isPath = /^\.\.?\//.test(start);
    if (!isPath && (start.startsWith("node:") || (start.includes("/") && isInstalled(start, importer)))) continue;
    const prefix = resolve(dirname(importer), `${isPath ? start : ""}_`).slice(0, -1);
    const narrow = prefix !== `${dirname(importer)}/`;
    const { files, folders } = scanFolder(dirname(`${prefix}_`), isPath ? /\.([cm]?[jt]s|json)$/ : /\.[cm]?[jt]s$/);
    found.folders.push(...folders);
    for (const path of files)
      if (path.startsWith(prefix) && (narrow || !BUILDS_DAG.test(readFileSync(path, "utf8")))) found.modules.push(path);
  }
  return found;
}
