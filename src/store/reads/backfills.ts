import type { BackfillRow } from "../generated/rows.js";
import { readRows } from "../rows.js";
import type { Reader } from "../store.js";
import { isOurId } from "./bulk.js";

/** The scheduler's reads of backfills. */
export class BackfillReads {
  readonly #db: Reader;

  constructor(db: Reader) {
    this.#db = db;
  }

  unfinished(): Promise<BackfillRow[]> {
    return readRows("backfill", this.#db.backfill.findMany({ where: { state: { in: ["RUNNING", "PAUSED"] } } }));
  }

  async byId(id: string): Promise<BackfillRow | undefined> {
    return isOurId(id) ? (await readRows("backfill", this.#db.backfill.findMany({ where: { id } })))[0] : undefined;
  }

  ofDag(dagKey: number): Promise<BackfillRow[]> {
    return readRows("backfill", this.#db.backfill.findMany({ where: { dagKey } }));
  }
}
