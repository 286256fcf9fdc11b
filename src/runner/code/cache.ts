import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { CodeFile, CodeIndex } from "../../../sdk/contract/code.js";
import { digestOf, hashOf } from "./digest.js";

/** Code that is not in the dags folder any more is kept for this long after its last task. */
const UNUSED_MS = 600_000;
/** How long a copy is trusted to be whole. Systems clean up their temporary folders. */
const CHECKED_MS = 1_000;

/** One version's files on this worker. They never change. */
export interface CodeCopy {
  digest: string;
  index: CodeIndex;
  /** Stands for the dags folder. It holds only the files of the index, and those outside the folder lie around it. */
  folder: string;
}

interface Entry extends CodeCopy {
  usedAt: number;
  checkedAt?: number;
}

export const isStored = ({ kind }: CodeFile): boolean => kind === "source" || kind === "data";

/** A worker's own store of code: each file once, by its hash, and a tree of links to them for each version in use. */
export class CodeCache {
  /** For modules that have been compiled. Their names start with their source's hash. */
  readonly compiled: string;
  private readonly contents: string;
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly root: string) {
    this.contents = join(root, "files");
    this.compiled = join(root, "compiled");
  }

  has(hash: string): boolean {
    return existsSync(join(this.contents, hash));
  }

  read(hash: string): Buffer {
    return readFileSync(join(this.contents, hash));
  }

  /** Gives the hash of the bytes. */
  write(bytes: Uint8Array): string {
    const hash = hashOf(bytes);
    if (this.has(hash)) return hash;
    const unfinished = join(this.contents, "new");
    this.makeFolders();
    rmSync(unfinished, { force: true });
    writeFileSync(unfinished, bytes, { mode: 0o400 });
    renameSync(unfinished, join(this.contents, hash));
    return hash;
  }

  /** Gives the digest of the code. */
  add(index: CodeIndex): string {
    const digest = digestOf(index);
    const climbs = index.files.reduce((most, { path }) => Math.max(most, path.split("/").lastIndexOf("..") + 1), 0);
    const folder = join(this.root, digest, "_/".repeat(climbs), "_");
    const entry = this.entries.get(digest) ?? { digest, index, folder, usedAt: 0 };
    entry.usedAt = performance.now();
    this.entries.set(digest, entry);
    return digest;
  }

  indexOf(digest: string): CodeIndex | undefined {
    return this.entries.get(digest)?.index;
  }

  /** Undefined if something of it is lacking. */
  open(digest: string): CodeCopy | undefined {
    const entry = this.entries.get(digest);
    if (!entry) return undefined;
    const now = performance.now();
    if (entry.checkedAt === undefined || now > entry.checkedAt + CHECKED_MS) {
      if (!entry.index.files.every((file) => this.place(entry.folder, file))) return undefined;
      for (const file of entry.index.files) this.placeEntries(entry.folder, file);
      entry.checkedAt = now;
    }
    entry.usedAt = now;
    return { digest, index: entry.index, folder: entry.folder };
  }

  /** Removes the code that has not been used for a while, other than `needed`. */
  sweep(needed: ReadonlySet<string>, longAgo: number = performance.now() - UNUSED_MS): void {
    const old = [...this.entries.values()].filter(({ digest, usedAt }) => usedAt < longAgo && !needed.has(digest));
    if (old.length === 0) return;
    for (const { digest } of old) {
      this.entries.delete(digest);
      rmSync(join(this.root, digest), { recursive: true, force: true });
    }
    const kept = new Set([...this.entries.values()].flatMap(({ index }) => index.files.map(({ hash }) => hash)));
    this.makeFolders();
    for (const folder of [this.contents, this.compiled])
      for (const name of readdirSync(folder))
        if (!kept.has(name.slice(0, 32))) rmSync(join(folder, name), { force: true });
  }

  makeFolders(): void {
    for (const folder of [this.contents, this.compiled]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  }

  private place(folder: string, file: CodeFile): boolean {
    const path = join(folder, file.path);
    if (!(isStored(file) || file.kind === "present") || existsSync(path)) return true;
    if (file.hash !== undefined && !this.has(file.hash)) return false;
    mkdirSync(dirname(path), { recursive: true });
    if (file.hash === undefined) writeFileSync(path, "");
    else linkSync(join(this.contents, file.hash), path);
    return true;
  }

  /** What a listed folder held, and nothing read, is there by name only. */
  private placeEntries(folder: string, { path, entries }: CodeFile): void {
    if (entries) mkdirSync(join(folder, path), { recursive: true });
    for (const name of entries ?? []) {
      const entry = join(folder, path, name);
      if (existsSync(entry)) continue;
      if (name.endsWith("/")) mkdirSync(entry);
      else writeFileSync(entry, "");
    }
  }
}
