import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { canonicalJson, LIMITS, type StoredValue, valueSize } from "../../../sdk/contract/index.js";
import type { TaskNode } from "../../core/graph.js";
import { itemKeys } from "../../core/mapping.js";
import type { Instance } from "../../core/run-task.js";
import type { Pieces } from "../../store/pieces.js";
import { RETURN_KEY, type ValueReads } from "../../store/reads/values.js";
import type { Items } from "./items.js";

const KEY_LENGTH = 22;
/** Items read before other work gets a turn. */
const ITEMS_AT_ONCE = 500;

const digest = (text: string): string => createHash("sha256").update(text).digest("base64url").slice(0, KEY_LENGTH);

/** Tells the items of mapped tasks apart, from their lists as the store has them. It holds one item at a time. */
export class ItemKeys {
  constructor(private readonly parts: { pieces: Pieces; items: Items; reads: ValueReads }) {}

  /** A key for each map index. `instancesOf` gives a task's instances, without the removed ones. */
  async read(runId: string, node: TaskNode, instancesOf: (node: TaskNode) => Instance[]): Promise<string[]> {
    const lists = new Map<string, string[]>();
    for (const source of node.sources) {
      const keys: string[] = [];
      for await (const item of this.#items(runId, source, instancesOf(source))) {
        if (keys.push(await this.#key(item)) % ITEMS_AT_ONCE === 0) await setImmediate();
      }
      lists.set(source.spec.id, keys);
    }
    return itemKeys(node.axes ?? [], lists, digest);
  }

  async *#items(runId: string, source: TaskNode, instances: Instance[]): AsyncGenerator<StoredValue> {
    const { items, reads } = this.parts;
    const valued = new Set(instances.filter(({ valueLength }) => valueLength !== null).map(({ mapIndex }) => mapIndex));
    for await (const { mapIndex, value } of reads.mappedXcoms(runId, source.spec.id, RETURN_KEY)) {
      if (!valued.has(mapIndex)) continue;
      if (source.axes) yield value;
      else {
        const list = await items.split(value);
        for (let position = 0; position < list.length; position++) yield await list.item(position);
      }
    }
  }

  /** It is made from what a reader may see, so that it gives no secret away. An item too large to parse counts as text. */
  async #key(item: StoredValue): Promise<string> {
    const parsed = valueSize(item) <= LIMITS.inspectedSize;
    let text = "";
    for await (const part of this.parts.pieces.streamMasked(item)) text = parsed ? text + part : digest(text + part);
    // Only objects have an order to undo, and parsing would round a long number.
    return digest(parsed && text.includes("{") ? canonicalJson(JSON.parse(text)) : text);
  }
}
