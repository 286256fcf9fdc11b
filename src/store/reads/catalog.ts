import { digestsWithFiles } from "../code.js";
import type { DagRow, DagVersionRow, ImportErrorRow, PoolRow, RateStartRow } from "../generated/rows.js";
import { inChunks } from "../in-chunks.js";
import { guarded, readRows } from "../rows.js";
import type { Reader } from "../store.js";

/** The numbers that have been given out, and how far events have been pruned. */
export interface StoredCounters {
  eventHighWater: number;
  eventsPrunedThrough: number;
  dagKey: number;
  versionKey: number;
}

/** The scheduler's reads of what it keeps wholly in memory. */
export class CatalogReads {
  readonly #db: Reader;

  constructor(db: Reader) {
    this.#db = db;
  }

  async counters(): Promise<StoredCounters> {
    const db = this.#db;
    const highest = { orderBy: { key: "desc" }, select: { key: true } } as const;
    const [counters, event, dag, version] = await Promise.all([
      readRows("counter", db.counter.findMany()),
      guarded(db.eventGroup.findFirst({ orderBy: { lastSeq: "desc" }, select: { lastSeq: true } })),
      guarded(db.dag.findFirst(highest)),
      guarded(db.dagVersion.findFirst(highest)),
    ]);
    const atLeast = (name: keyof StoredCounters, seen = 0): number =>
      Math.max(seen, counters.find((row) => row.name === name)?.value ?? 0);
    return {
      eventHighWater: atLeast("eventHighWater", Number(event?.lastSeq ?? 0)),
      eventsPrunedThrough: atLeast("eventsPrunedThrough"),
      dagKey: atLeast("dagKey", dag?.key),
      versionKey: atLeast("versionKey", version?.key),
    };
  }

  dags(): Promise<DagRow[]> {
    return readRows("dag", this.#db.dag.findMany({ orderBy: { key: "asc" } }));
  }

  importErrors(): Promise<ImportErrorRow[]> {
    return readRows("importError", this.#db.importError.findMany());
  }

  pools(): Promise<PoolRow[]> {
    return readRows("pool", this.#db.pool.findMany());
  }

  rateStarts(): Promise<RateStartRow[]> {
    return readRows("rateStart", this.#db.rateStart.findMany({ orderBy: { expiresAt: "asc" } }));
  }

  versions(keys: number[]): Promise<DagVersionRow[]> {
    return readVersions(this.#db, keys);
  }

  async versionKey(dagKey: number, number: number): Promise<number | undefined> {
    return (await guarded(this.#db.dagVersion.findFirst({ where: { dagKey, number }, select: { key: true } })))?.key;
  }

  /** The versions that have the code of one of these or, for one with no code, its manifest and its build. */
  versionsLike(wanted: Pick<DagVersionRow, "hash" | "code" | "build">[]): Promise<DagVersionRow[]> {
    return inChunks(wanted, (part) => {
      const codeless = part.filter(({ code }) => code === null);
      const builds = [...new Set(codeless.map(({ build }) => build))];
      const OR = [
        { code: { in: part.flatMap(({ code }) => code ?? []) } },
        ...builds.map((build) => ({ hash: { in: codeless.map(({ hash }) => hash) }, code: null, build })),
      ];
      return readRows("dagVersion", this.#db.dagVersion.findMany({ where: { OR } }));
    });
  }

  digestsWithFiles(digests: string[]): Promise<string[]> {
    return guarded(digestsWithFiles(this.#db, digests));
  }
}

export function readVersions(db: Reader, keys: number[]): Promise<DagVersionRow[]> {
  return inChunks(keys, (part) => readRows("dagVersion", db.dagVersion.findMany({ where: { key: { in: part } } })));
}
