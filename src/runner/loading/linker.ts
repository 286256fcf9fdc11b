// jiti compiles and resolves the user's files, and imports packages. Linking the user's files is done here, because
// jiti always reads the disk, and hands plain ES modules to Node, where their imports cannot be seen or replayed.
import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { compileFunction } from "node:vm";
import type { Jiti } from "jiti";
import { DagwireError } from "../../../sdk/contract/index.js";
import type { CompiledModule, Snapshot } from "../messages.js";

const OURS = /^dagwire(?:-sdk)?(?=\/|$)/;
const RELATIVE = /^(\.{0,2}\/|\.{1,2}$|file:|#)/;
const SOURCE = /\.([cm]?[jt]s|json)$/;
const TYPESCRIPT = /\.[cm]?ts$/;
/** The names that jiti's output expects. */
const SCOPE = ["exports", "require", "module", "__filename", "__dirname", "jitiImport", "jitiESMResolve", "__ended"];

interface Instance {
  module: { exports: unknown };
  evaluation: Promise<void>;
  ended: boolean;
}

export interface LinkerHooks {
  /** This file is about to be read. */
  dependsOn?(path: string): void;
  /** A module was not found. It may be, once something changes at this path. */
  missing?(path: string): void;
  /** A module has run to its end, after those that it imports. */
  evaluated?(path: string, exports: unknown): void;
}

const require = createRequire(import.meta.url);
const jitis = new Map<string, Jiti>();

/** Loaded on first use: a task process whose DAG imports only Dagwire never needs it. */
function jitiBeside(path: string): Jiti {
  const folder = dirname(path);
  const { createJiti } = require("jiti") as typeof import("jiti");
  const jiti = jitis.get(folder) ?? createJiti(join(folder, "index.ts"), { tsconfigPaths: true });
  jitis.set(folder, jiti);
  return jiti;
}

function isInstalled(specifier: string, importer: string): boolean {
  const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1);
  const folders = createRequire(importer).resolve.paths(specifier) ?? [];
  return folders.some((folder) => existsSync(join(folder, ...name)));
}

function compile(path: string): CompiledModule {
  const bytes = readFileSync(path);
  if (!isUtf8(bytes)) throw new DagwireError("INVALID_DAG", `${path} is not UTF-8 text. Save it as UTF-8.`);
  const source = new TextDecoder().decode(bytes);
  const code = path.endsWith(".json")
    ? `module.exports = JSON.parse(${JSON.stringify(source)});`
    : jitiBeside(path).transform({ source, filename: path, ts: TYPESCRIPT.test(path), async: true });
  return { path, code, links: {} };
}

/** jiti turns a file that it cannot parse into a module that exports the fault. */
function throwSyntaxError(path: string, exports: unknown): void {
  const fault = (exports as { __JITI_ERROR__?: { message: string; line: number } } | null)?.__JITI_ERROR__;
  if (!fault) return;
  const error = new DagwireError("INVALID_DAG", `Syntax error at ${path}:${fault.line}: ${fault.message.trim()}`);
  // Its frames would point into that module, at lines that the file does not have.
  error.stack = String(error);
  throw error;
}

/** Evaluates each of the user's modules once. */
export class Linker {
  private readonly modules = new Map<string, CompiledModule>();
  private readonly instances = new Map<string, Instance>();
  private readonly resolutions = new Map<string, string | undefined>();

  constructor(private readonly hooks: LinkerHooks = {}) {}

  /** Takes a snapshot's modules in place of the disk's. False if it holds another version of one of them. */
  adopt({ modules }: Snapshot): boolean {
    if (modules.some(({ path, code }) => (this.modules.get(path)?.code ?? code) !== code)) return false;
    for (const module of modules) if (!this.modules.has(module.path)) this.modules.set(module.path, module);
    return true;
  }

  /** Gives the exports of the module at this real path. */
  import(path: string): Promise<unknown> {
    return this.importLocal(path, []);
  }

  /** The paths that the module has led to, itself included. */
  reachedFrom(entry: string): string[] {
    const paths = new Set([entry]);
    for (const path of paths) for (const link of Object.values(this.modules.get(path)?.links ?? {})) paths.add(link);
    return [...paths];
  }

  snapshot(entry: string): Snapshot {
    return { entry, modules: this.reachedFrom(entry).flatMap((path) => this.modules.get(path) ?? []) };
  }

  private async importLocal(path: string, importers: string[]): Promise<unknown> {
    const instance = this.instantiate(path, importers);
    // In a cycle the importer sees what has been exported so far.
    if (!importers.includes(path)) await instance.evaluation;
    return instance.module.exports;
  }

  private requireLocal(path: string, importers: string[]): unknown {
    const instance = this.instantiate(path, importers);
    if (instance.ended || importers.includes(path)) return instance.module.exports;
    instance.evaluation.catch(() => {});
    throw new DagwireError("INVALID_DAG", `${path} cannot be required: it fails, or is an ES module. Use import.`);
  }

  private instantiate(path: string, importers: string[]): Instance {
    const known = this.instances.get(path);
    if (known) return known;
    if (!this.modules.has(path)) this.hooks.dependsOn?.(path);
    const compiled = this.modules.get(path) ?? compile(path);
    this.modules.set(path, compiled);
    const body = `return async () => { ${compiled.code}\n;__ended(); };`;
    const evaluate = compileFunction(body, SCOPE, { filename: path });

    const module = { exports: {} };
    const instance: Instance = { module, evaluation: Promise.resolve(), ended: false };
    this.instances.set(path, instance);
    const chain = [...importers, path];
    const requireFrom = (specifier: string): unknown => {
      if (OURS.test(specifier)) return require(specifier.replace(OURS, "dagwire"));
      const local = this.localPath(compiled, specifier);
      return local ? this.requireLocal(local, chain) : jitiBeside(path)(specifier);
    };
    const importFrom = async (target: string | URL): Promise<unknown> => {
      const specifier = String(target);
      // This package's own copy, by Node's own loader: it is there even if the folder has no node_modules.
      if (OURS.test(specifier) || isBuiltin(specifier)) {
        return Object.defineProperty({ ...(await import(specifier.replace(OURS, "dagwire"))) }, "__esModule", {
          value: true,
        });
      }
      const local = this.localPath(compiled, specifier);
      return local ? this.importLocal(local, chain) : jitiBeside(path).import(specifier);
    };
    instance.evaluation = evaluate(
      module.exports,
      Object.assign(requireFrom, { resolve: (specifier: string) => jitiBeside(path).resolve(specifier) }),
      module,
      path,
      dirname(path),
      importFrom,
      (specifier: string) => String(jitiBeside(path).esmResolve(specifier)),
      () => {
        throwSyntaxError(path, module.exports);
        instance.ended = true;
        this.hooks.evaluated?.(path, module.exports);
      },
    )();
    return instance;
  }

  /** Undefined when the specifier names a package, and not one of the user's own files. */
  private localPath(importer: CompiledModule, specifier: string): string | undefined {
    if (Object.hasOwn(importer.links, specifier)) return importer.links[specifier];
    if (isBuiltin(specifier)) return undefined;
    const key = `${dirname(importer.path)}\0${specifier}`;
    if (!this.resolutions.has(key)) this.resolutions.set(key, this.resolve(importer.path, specifier));
    const path = this.resolutions.get(key);
    if (path) importer.links[specifier] = path;
    return path;
  }

  private resolve(importer: string, specifier: string): string | undefined {
    const url = jitiBeside(importer).esmResolve(specifier, { try: true });
    if (!url) throw this.notFound(importer, specifier);
    const path = fileURLToPath(url);
    // Outside node_modules are the targets of tsconfig paths, and linked packages, whose built code is left to Node.
    const own =
      RELATIVE.test(specifier) ||
      (!path.includes("/node_modules/") && (TYPESCRIPT.test(path) || !isInstalled(specifier, importer)));
    return own && SOURCE.test(path) ? realpathSync(path) : undefined;
  }

  private notFound(importer: string, specifier: string): DagwireError {
    const target = resolve(dirname(importer), specifier);
    const relative = RELATIVE.test(specifier);
    const places = relative ? [target, dirname(target)] : createRequire(importer).resolve.paths(specifier);
    for (const place of places ?? []) this.hooks.missing?.(place);
    const advice = relative ? "Check the path" : "Install the package in the project that holds the dags folder";
    return new DagwireError("INVALID_DAG", `Cannot find "${specifier}", which ${importer} imports. ${advice}.`);
  }
}
