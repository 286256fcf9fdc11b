import DataLoader from "dataloader";
import { LRUCache } from "lru-cache";
import { DagwireError, LIMITS, type Manifest, type TaskSpec } from "../../../sdk/contract/index.js";
import type { DagVersionRow } from "../generated/rows.js";
import type { Reader } from "../store.js";

export interface DagVersion extends Pick<DagVersionRow, "number" | "hash" | "createdAt"> {
  manifest: Manifest;
  tasksById: ReadonlyMap<string, TaskSpec>;
  /** The length of the manifest's text. */
  size: number;
}

/** Versions never change. The name has more than the key, which a deleted DAG's version can pass on. */
const parsed = new LRUCache<string, DagVersion>({
  maxSize: 2 * LIMITS.manifestSize,
  sizeCalculation: ({ size }) => size,
});

function cacheName({ key, hash, createdAt }: { key: number; hash: string; createdAt: Date }): string {
  return `${key} ${hash} ${createdAt.getTime()}`;
}

async function loadVersions(reader: Reader, keys: number[]): Promise<Map<number, DagVersion | undefined>> {
  const select = { key: true, hash: true, createdAt: true };
  const heads = await reader.dagVersion.findMany({ where: { key: { in: keys } }, select });
  const versions = new Map(heads.map((head) => [head.key, parsed.get(cacheName(head))]));
  const missing = [...versions.keys()].filter((key) => !versions.get(key));
  if (missing.length === 0) return versions;

  for (const record of await reader.dagVersion.findMany({ where: { key: { in: missing } } })) {
    const manifest: Manifest = JSON.parse(record.manifest);
    const version: DagVersion = {
      number: record.number,
      hash: record.hash,
      createdAt: record.createdAt.getTime(),
      manifest,
      tasksById: new Map(manifest.tasks.map((task) => [task.id, task])),
      size: record.manifest.length,
    };
    parsed.set(cacheName(record), version);
    versions.set(record.key, version);
  }
  return versions;
}

export function versionLoader(reader: Reader): DataLoader<number, DagVersion> {
  return new DataLoader<number, DagVersion>(async (keys) => {
    const versions = await loadVersions(reader, [...keys]);
    return keys.map((key) => versions.get(key) ?? new DagwireError("DAG_NOT_FOUND", "The DAG has been deleted."));
  });
}
