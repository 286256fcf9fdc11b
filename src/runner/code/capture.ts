import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import type { CodeFile } from "../../../sdk/contract/code.js";
import { DagwireError } from "../../../sdk/contract/index.js";
import type { FolderScan } from "../loading/scan.js";
import { realPathOf, stampOf, statOf } from "../loading/stamps.js";
import type { CodeCache } from "./cache.js";
import { hashOf } from "./digest.js";

const MAX_FILE_MIB = 64;
const HIDDEN = /(^|\/)\.(?!\.\/)/;
/** What is both source and data is kept as data, which is never shown. */
const PRECEDENCE = { present: 0, source: 1, data: 2 };

/** A file or folder that a DAG file needs. */
export interface UsedFile {
  /** Absolute. */
  path: string;
  kind: "source" | "data" | "present";
  /** It will be looked for in the version's copy by the same way from the DAG file, whatever links lead to it. */
  asWritten?: boolean;
  /** Of a module: the paths of the modules that it imports, by specifier. */
  links?: Record<string, string>;
}

/** Copies what DAG files use from the dags folder, as it is now, into the cache. */
export class Capture {
  private readonly realFolder: string;
  /** By path and stamp, so that a helper is read once for all its importers. */
  private readonly hashes = new Map<string, string>();

  constructor(
    private readonly scan: FolderScan,
    private readonly cache: CodeCache,
  ) {
    this.realFolder = realPathOf(scan.folder);
  }

  /** Gives the digest of the code. `entry` is the module that the DAG file is. */
  take(file: string, entry: string, used: UsedFile[]): string {
    const files = new Map<string, CodeFile>();
    for (const one of used.toSorted((a, b) => PRECEDENCE[a.kind] - PRECEDENCE[b.kind])) {
      const path = (one.asWritten && relative(this.scan.folder, one.path)) || this.nameOf(one.path);
      if (one.kind === "present" && HIDDEN.test(path)) continue;
      const links = one.links && Object.entries(one.links).map(([specifier, to]) => [specifier, this.nameOf(to)]);
      const known = files.get(path)?.links;
      files.set(path, { path, ...this.describe(one, path), links: links ? Object.fromEntries(links) : known });
    }
    return this.cache.add({
      file: this.nameOf(file),
      entry: this.nameOf(entry),
      files: [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1)),
      origin: { folder: this.scan.folder, cwd: process.cwd() },
    });
  }

  /** What is reached through a link in the folder goes by the link's name, since deploys change its target. */
  private nameOf(path: string): string {
    const { folder, links } = this.scan;
    const given = relative(folder, path) || ".";
    const real = relative(this.realFolder, path) || ".";
    // The targets of the links in a Kubernetes volume start with two dots as well.
    if (!given.startsWith("..")) return given;
    if (!real.startsWith("..")) return real;
    for (let target = path; target !== dirname(target); target = dirname(target)) {
      const link = links.get(target);
      if (link) return join(relative(folder, link), relative(target, path));
    }
    return given.length < real.length ? given : real;
  }

  private describe({ path, kind }: UsedFile, name: string): Omit<CodeFile, "path"> {
    if (kind === "present") return { kind };
    const stats = statOf(path);
    const hidden = basename(name).startsWith(".") || (kind === "data" && HIDDEN.test(name));
    if (stats?.isDirectory()) {
      const names = readdirSync(path)
        .filter((entry) => entry !== "__pycache__")
        .sort();
      const entries = names.map((entry) => (statOf(join(path, entry))?.isDirectory() ? `${entry}/` : entry));
      return { kind: "folder", entries, hash: hashOf(JSON.stringify(entries)) };
    }
    if (!stats?.isFile()) return { kind: hidden ? "private" : "absent" };
    if (hidden) return { kind: "private", hash: hashOf(readFileSync(path)) };
    if (stats.size > MAX_FILE_MIB * 1024 * 1024) {
      const advice = "Read it inside a task, and not while the file loads";
      throw new DagwireError("INVALID_DAG", `${name} is over ${MAX_FILE_MIB} MiB, too large to be stored. ${advice}.`);
    }
    const key = `${path}\0${stampOf(path)}`;
    const hash = this.hashes.get(key) ?? this.cache.write(readFileSync(path));
    this.hashes.set(key, hash);
    return { kind, hash, size: stats.size };
  }
}
