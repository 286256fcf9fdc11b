import { LRUCache } from "lru-cache";
import { seriesPrefix } from "../../../sdk/contract/serial-keys.js";
import type { RunReads } from "../../store/reads/runs.js";

/** More than a pass has commands, so that no series is forgotten before its keys are stored. */
const MOST_SERIES = 10_000;

/** Knows the highest key that each client has used on a DAG, which saves most triggers a round trip to the database. */
export class KeySeries {
  readonly #highest = new LRUCache<string, Promise<{ key: string }>>({ max: MOST_SERIES });

  constructor(private readonly reads: RunReads) {}

  /** False means only that the store must be asked. Call it for every key that may be stored. */
  async isNew(dagKey: number, key: string): Promise<boolean> {
    const prefix = seriesPrefix(key);
    if (prefix === undefined) return false;
    const id = dagKey + prefix;
    let known = this.#highest.get(id);
    if (!known) {
      known = this.reads.highestKey(dagKey, prefix).then((key = "") => ({ key }));
      this.#highest.set(id, known);
    }
    const highest = await known;
    if (key <= highest.key) return false;
    highest.key = key;
    return true;
  }
}
