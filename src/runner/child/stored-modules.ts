// The modules of versions' copies, for a process that runs tasks. Each sees the path that it has in the live folder,
// so that packages are found there, and what it writes beside itself lands there.
import { AsyncLocalStorage } from "node:async_hooks";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { CodeFile } from "../../../sdk/contract/code.js";
import { DagwireError } from "../../../sdk/contract/index.js";
import { compile, MODULE, resolveOnDisk, typeScriptTwin } from "../loading/compiler.js";
import type { Modules } from "../loading/linker.js";
import { realPathOf } from "../loading/stamps.js";
import type { DagSource } from "../messages.js";
import { type FileCall, interceptFileCalls } from "./file-calls.js";

const ENDINGS = ["", ".ts", ".js", ".mts", ".mjs", ".cts", ".cjs", ".json", "/index.ts", "/index.js"];

interface StoredModule {
  file: CodeFile;
  /** Where its source is. */
  stored: string;
}

/** The worker gives one process only versions that agree on every file that they share. */
export class StoredModules implements Modules {
  /** By the path that each sees. */
  private readonly modules = new Map<string, StoredModule>();
  private readonly pathsByName = new Map<string, string>();
  /** Where the copy of a data file is, by each path that may lead to the file. */
  private readonly copies = new Map<string, string>();
  /** The copies that are empty, and only show that the file was there. */
  private readonly placeholders = new Set<string>();
  private readonly loading = new AsyncLocalStorage<boolean>();
  private cache = "";

  /** Gives the path of the DAG file's module. */
  add({ index, folder, liveFolder, compiled }: DagSource): string {
    this.cache = compiled;
    const realFolder = realPathOf(liveFolder);
    for (const file of index.files) {
      const live = join(realFolder, file.path);
      const real = realPathOf(live);
      const stored = file.kind === "private" ? live : join(folder, file.path);
      if (file.links && !this.pathsByName.has(file.path)) {
        // Kubernetes removes the folders that start with two dots at its next update.
        const path = real.includes("/..") || this.modules.has(real) ? live : real;
        this.pathsByName.set(file.path, path);
        this.modules.set(path, { file, stored });
      }
      if (file.kind === "source" || file.kind === "private") continue;
      if (this.copies.size === 0) interceptFileCalls((path, call) => this.copyOf(path, call));
      if (file.kind === "present") this.placeholders.add(stored);
      const written = join(index.origin.folder, file.path);
      const fromCwd = resolve(relative(index.origin.cwd, written));
      for (const path of [written, fromCwd]) if (!this.copies.has(path)) this.copies.set(path, stored);
      for (const path of [live, real, join(liveFolder, file.path)]) this.copies.set(path, stored);
    }
    return this.pathsByName.get(index.entry) as string;
  }

  compiled(path: string): string {
    return compile(path, readFileSync(this.modules.get(path)?.stored as string), this.cache);
  }

  resolve(importer: string, specifier: string): string | undefined {
    const { path: name, links = {} } = (this.modules.get(importer) as StoredModule).file;
    if (Object.hasOwn(links, specifier)) return this.pathsByName.get(links[specifier] as string);

    // The specifier was computed, or names a package.
    const isPath = /^(\.{0,2}\/|file:)/.test(specifier);
    const written = specifier.startsWith("file:") ? fileURLToPath(specifier) : specifier;
    const target = isPath ? resolve(dirname(importer), written) : resolveOnDisk(importer, specifier);
    if (target === undefined || target.includes("/node_modules/")) return undefined;
    const sought = join(dirname(name), relative(dirname(importer), target));
    const names = [typeScriptTwin(sought), ...ENDINGS.map((ending) => sought + ending)];
    const found = this.modules.has(target) ? target : names.map((one) => this.pathsByName.get(one)).find(Boolean);
    if (found) return found;
    // A file elsewhere, such as one that the task has just written, is no code of the DAG's.
    const elsewhere = sought.startsWith("../") && !written.startsWith(".") && isPath;
    if (elsewhere || (/\.\w+$/.test(sought) && !MODULE.test(sought))) return undefined;
    const advice = 'If its name is computed, write out the start of its path, as in import("./steps/" + name)';
    throw new DagwireError("INVALID_DAG", `This version has no "${specifier}", which ${name} imports. ${advice}.`);
  }

  evaluate<Result>(_: string, run: () => Result): Result {
    return this.loading.run(true, run);
  }

  private copyOf(path: string, call: FileCall): string | undefined {
    const copy = call !== "realpath" && this.loading.getStore() ? this.copies.get(path) : undefined;
    if (copy === undefined || !this.placeholders.has(copy)) return copy;
    // The live file gives the true size and times.
    return call === "probe" && !this.loading.run(false, existsSync, path) ? copy : undefined;
  }
}
