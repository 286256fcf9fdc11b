import type { DagVersionRow } from "../generated/rows.js";
import { inChunks } from "../in-chunks.js";
import { readRows } from "../rows.js";
import type { Reader } from "../store.js";

export function readVersions(db: Reader, keys: number[]): Promise<DagVersionRow[]> {
  return inChunks(keys, (part) => readRows("dagVersion", db.dagVersion.findMany({ where: { key: { in: part } } })));
}
