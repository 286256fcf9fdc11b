import { LRUCache } from "lru-cache";
import { LIMITS, type Manifest } from "../../sdk/contract/index.js";
import { Graph } from "../core/graph.js";
import { createTimetable } from "../core/timetable/index.js";
import type { Timetable } from "../core/timetable/types.js";
import type { DagVersionRow } from "./generated/rows.js";

/** A stored manifest, with what is compiled from it on first use. */
export class Version {
  readonly row: DagVersionRow;
  readonly manifest: Manifest;
  #graph: Graph | undefined;
  #timetable: Timetable | undefined;

  constructor(row: DagVersionRow, manifest: Manifest = JSON.parse(row.manifest)) {
    this.row = row;
    this.manifest = manifest;
  }

  get graph(): Graph {
    this.#graph ??= new Graph(this.manifest);
    return this.#graph;
  }

  get timetable(): Timetable {
    this.#timetable ??= createTimetable(this.manifest);
    return this.#timetable;
  }
}

/** Parsed versions, for the scheduler and the API alike. A version never changes, and its key is never used again. */
export class VersionCache {
  readonly #read: (keys: number[]) => Promise<DagVersionRow[]>;
  readonly #recent = new LRUCache<number, Version>({
    maxSize: 2 * LIMITS.manifestSize,
    sizeCalculation: ({ row }) => row.manifest.length,
  });

  constructor(read: (keys: number[]) => Promise<DagVersionRow[]>) {
    this.#read = read;
  }

  /** A version that has been deleted may be left out. */
  async get(keys: readonly number[]): Promise<Map<number, Version>> {
    const found = new Map<number, Version>();
    const missing = new Set<number>();
    for (const key of keys) {
      const known = this.#recent.get(key);
      if (known) found.set(key, known);
      else missing.add(key);
    }
    for (const row of await this.#read([...missing])) found.set(row.key, this.add(new Version(row)));
    return found;
  }

  /** Only for a version that is committed. */
  add(version: Version): Version {
    this.#recent.set(version.row.key, version);
    return version;
  }

  /** For when the database may have been restored from a backup. */
  clear(): void {
    this.#recent.clear();
  }
}
