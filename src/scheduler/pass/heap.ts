export interface HeapItem {
  /** Kept by the heap that holds the item; -1 outside any. */
  heapIndex: number;
}

/** A binary heap whose items know their place, so that any of them can be taken out in logarithmic time. */
export class Heap<Item extends HeapItem> {
  readonly #items: Item[] = [];
  readonly #precedes: (a: Item, b: Item) => boolean;

  constructor(precedes: (a: Item, b: Item) => boolean) {
    this.#precedes = precedes;
  }

  /** In no particular order. */
  get items(): readonly Item[] {
    return this.#items;
  }

  get size(): number {
    return this.#items.length;
  }

  peek(): Item | undefined {
    return this.#items[0];
  }

  push(item: Item): void {
    this.#items.push(item);
    this.#sift(item, this.#items.length - 1);
  }

  pop(): Item | undefined {
    const first = this.#items[0];
    if (first) this.remove(first);
    return first;
  }

  /** Does nothing if this heap does not hold the item. */
  remove(item: Item): void {
    const index = item.heapIndex;
    if (index < 0 || this.#items[index] !== item) return;
    item.heapIndex = -1;
    const last = this.#items.pop() as Item;
    if (last !== item) this.#sift(last, index);
  }

  #sift(item: Item, from: number): void {
    const items = this.#items;
    let index = from;
    while (index > 0 && this.#precedes(item, items[(index - 1) >> 1] as Item)) {
      index = this.#move((index - 1) >> 1, index);
    }
    for (let child = 2 * index + 1; child < items.length; child = 2 * index + 1) {
      if (child + 1 < items.length && this.#precedes(items[child + 1] as Item, items[child] as Item)) child++;
      if (!this.#precedes(items[child] as Item, item)) break;
      index = this.#move(child, index);
    }
    items[index] = item;
    item.heapIndex = index;
  }

  #move(from: number, to: number): number {
    const item = this.#items[from] as Item;
    this.#items[to] = item;
    item.heapIndex = to;
    return from;
  }
}
