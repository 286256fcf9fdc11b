// jiti compiles and resolves the user's files, and imports packages. Linking the user's files is done here, because
// jiti always reads the disk, and hands plain ES modules to Node, where their imports cannot be seen or replayed.
import { createRequire, isBuiltin } from "node:module";
import { dirname } from "node:path";
import { compileFunction } from "node:vm";
import { DagwireError } from "../../../sdk/contract/index.js";
import { jitiBeside, OURS } from "./compiler.js";

/** The names that jiti's output expects. */
const SCOPE = ["exports", "require", "module", "__filename", "__dirname", "jitiImport", "jitiESMResolve", "__ended"];

/** Where the user's own modules come from. Each goes by the absolute path that it sees as its own. */
export interface Modules {
  compiled(path: string): string;
  /** Undefined when the specifier names a package, and not one of the user's own files. */
  resolve(importer: string, specifier: string): string | undefined;
  /** Runs a module's top level. */
  evaluate?<Result>(path: string, run: () => Result): Result;
  importPackage?<Result>(importer: string, specifier: string, run: () => Result): Result;
  /** A module has run to its end, after those that it imports. */
  evaluated?(path: string, exports: unknown): void;
}

interface Instance {
  module: { exports: unknown };
  evaluation: Promise<void>;
  ended: boolean;
}

const require = createRequire(import.meta.url);

/** Node's modules, and this package's own copy, which is there even if the folder has no node_modules. */
function providedName(specifier: string): string | undefined {
  return OURS.test(specifier) || isBuiltin(specifier) ? specifier.replace(OURS, "dagwire") : undefined;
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
  private readonly instances = new Map<string, Instance>();

  /** `preloaded` has entry points of this package, by name, that need not be loaded again. */
  constructor(
    private readonly modules: Modules,
    private readonly preloaded: Record<string, object> = {},
  ) {}

  /** Gives the exports of the module at this path. */
  import(path: string): Promise<unknown> {
    return this.importLocal(path, []);
  }

  /** Has these modules evaluated again when they are next imported. */
  forget(which: (path: string) => boolean): void {
    for (const path of this.instances.keys()) if (which(path)) this.instances.delete(path);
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
    const { modules, instances, preloaded } = this;
    const known = instances.get(path);
    if (known) return known;
    const body = `return async () => { ${modules.compiled(path)}\n;__ended(); };`;
    const bind = compileFunction(body, SCOPE, { filename: path });

    const module = { exports: {} };
    const instance: Instance = { module, evaluation: Promise.resolve(), ended: false };
    instances.set(path, instance);
    const chain = [...importers, path];
    const importPackage = (specifier: string, run: () => unknown): unknown =>
      modules.importPackage ? modules.importPackage(path, specifier, run) : run();
    const requireFrom = (specifier: string): unknown => {
      const provided = providedName(specifier);
      if (provided) return preloaded[provided] ?? require(provided);
      const local = modules.resolve(path, specifier);
      return local ? this.requireLocal(local, chain) : importPackage(specifier, () => jitiBeside(path)(specifier));
    };
    const importFrom = async (target: string | URL): Promise<unknown> => {
      const specifier = String(target);
      const provided = providedName(specifier);
      if (provided)
        return Object.defineProperty({ ...(preloaded[provided] ?? (await import(provided))) }, "__esModule", {
          value: true,
        });
      const local = modules.resolve(path, specifier);
      return local
        ? this.importLocal(local, chain)
        : importPackage(specifier, () => jitiBeside(path).import(specifier));
    };
    const topLevel = bind(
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
        modules.evaluated?.(path, module.exports);
      },
    );
    instance.evaluation = modules.evaluate ? modules.evaluate(path, topLevel) : topLevel();
    return instance;
  }
}
