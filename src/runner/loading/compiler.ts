// Compiles one of the user's modules, and finds the file that a specifier names.
import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Jiti } from "jiti";
import { DagwireError } from "../../../sdk/contract/index.js";
import { hashOf } from "../code/digest.js";
import { statOf } from "./stamps.js";

export const OURS = /^dagwire(?:-sdk)?(?=\/|$)/;
export const RELATIVE = /^(\.{0,2}\/|\.{1,2}$|file:|#)/;
export const MODULE = /\.([cm]?[jt]s|json)$/;
export const TYPESCRIPT = /\.[cm]?ts$/;

const require = createRequire(import.meta.url);
const jitis = new Map<string, Jiti>();

/** Loaded on first use: a task process whose DAG imports only Dagwire never needs it. */
export function jitiBeside(path: string): Jiti {
  const folder = dirname(path);
  const { createJiti } = require("jiti") as typeof import("jiti");
  const jiti = jitis.get(folder) ?? createJiti(join(folder, "index.ts"), { tsconfigPaths: true });
  jitis.set(folder, jiti);
  return jiti;
}

function transform(path: string, bytes: Buffer): string {
  if (!isUtf8(bytes)) throw new DagwireError("INVALID_DAG", `${path} is not UTF-8 text. Save it as UTF-8.`);
  const source = new TextDecoder().decode(bytes);
  if (path.endsWith(".json")) return `module.exports = JSON.parse(${JSON.stringify(source)});`;
  return jitiBeside(path).transform({ source, filename: path, ts: TYPESCRIPT.test(path), async: true });
}

/** What is in the folder `cache` spares a process the compiler, which takes longer to load than a task to run. */
export function compile(path: string, bytes: Buffer, cache?: string): string {
  if (cache === undefined || path.endsWith(".json")) return transform(path, bytes);
  // The output holds the module's own path.
  const saved = join(cache, hashOf(bytes) + hashOf(path));
  if (existsSync(saved)) return readFileSync(saved, "utf8");
  const code = transform(path, bytes);
  if (!existsSync(cache)) return code;
  writeFileSync(`${saved}.${process.pid}`, code);
  renameSync(`${saved}.${process.pid}`, saved);
  return code;
}

export function isInstalled(specifier: string, importer: string): boolean {
  const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1);
  const folders = createRequire(importer).resolve.paths(specifier) ?? [];
  return folders.some((folder) => existsSync(join(folder, ...name)));
}

/** The TypeScript file from which a JavaScript file of this name would have been compiled. */
export const typeScriptTwin = (path: string): string => path.replace(/\.([cm]?)js$/, ".$1ts");

/** jiti finds these too, but only after some hundred failed look-ups, which take as long as compiling the module. */
function nearbyFile(importer: string, specifier: string): string | undefined {
  if (!/^\.\.?\/[^?#%]*[\w-]$/.test(specifier)) return undefined;
  const target = resolve(dirname(importer), specifier);
  const endings = MODULE.test(target) ? [] : (jitiBeside(importer).options.extensions ?? []);
  const candidates = [target, typeScriptTwin(target), ...endings.map((ending) => target + ending)];
  const found = candidates.find((path) => statOf(path)?.isFile());
  return found && realpathSync(found);
}

function askJiti(importer: string, specifier: string): string {
  const url = jitiBeside(importer).esmResolve(specifier, { try: true });
  if (!url) {
    const advice = RELATIVE.test(specifier)
      ? "Check the path"
      : "Install the package in the project that holds the dags folder";
    throw new DagwireError("INVALID_DAG", `Cannot find "${specifier}", which ${importer} imports. ${advice}.`);
  }
  return fileURLToPath(url);
}

/** The real path of one of the user's own modules, or undefined for a package. */
export function resolveOnDisk(importer: string, specifier: string): string | undefined {
  const path = nearbyFile(importer, specifier) ?? askJiti(importer, specifier);
  // Outside node_modules are the targets of tsconfig paths, and linked packages, whose built code is left to Node.
  const own =
    RELATIVE.test(specifier) ||
    (!path.includes("/node_modules/") && (TYPESCRIPT.test(path) || !isInstalled(specifier, importer)));
  if (!own || !MODULE.test(path)) return undefined;
  // As for TypeScript itself, "./h.js" means h.ts, even if an old h.js lies beside that.
  const meansTwin = TYPESCRIPT.test(importer) && existsSync(typeScriptTwin(path));
  return realpathSync(meansTwin ? typeScriptTwin(path) : path);
}

/** The places where a change could bring a module that was not found. */
export function placesOf(importer: string, specifier: string): string[] {
  const target = resolve(dirname(importer), specifier);
  return RELATIVE.test(specifier)
    ? [target, dirname(target)]
    : (createRequire(importer).resolve.paths(specifier) ?? []);
}
