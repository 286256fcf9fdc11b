import type { JsonText } from "../../../sdk/contract/index.js";
import type { AssetEventRow } from "../generated/rows.js";
import { readRows } from "../rows.js";
import type { Reader } from "../store.js";

/** An event from outside has no interval. */
type Interval = Pick<AssetEventRow, "intervalStart" | "intervalEnd">;

const dateOf = (epochMs: number | null): Date | null => (epochMs === null ? null : new Date(epochMs));

function ofInterval(asset: JsonText, { intervalStart, intervalEnd }: Interval) {
  return { asset, intervalStart: dateOf(intervalStart), intervalEnd: dateOf(intervalEnd) };
}

export class AssetReads {
  readonly #db: Reader;

  constructor(db: Reader) {
    this.#db = db;
  }

  async latestOfInterval(asset: JsonText, interval: Interval): Promise<AssetEventRow | undefined> {
    const where = ofInterval(asset, interval);
    return (await readRows("assetEvent", this.#db.assetEvent.findMany({ where, orderBy: { id: "desc" }, take: 1 })))[0];
  }

  /** The events of the asset that the same run made up to this one, oldest first. */
  ofSameRun(last: AssetEventRow, afterId: string, take: number): Promise<AssetEventRow[]> {
    const where = { ...ofInterval(last.asset, last), runId: last.runId, id: { gt: afterId, lte: last.id } };
    return readRows("assetEvent", this.#db.assetEvent.findMany({ where, orderBy: { id: "asc" }, take }));
  }
}
