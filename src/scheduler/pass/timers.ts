import { blame, type Owner } from "./faults.js";
import { Heap, type HeapItem } from "./heap.js";

export interface Timer extends HeapItem {
  readonly at: number;
  readonly order: number;
  readonly owner: Owner | undefined;
  readonly fire: () => void;
}

/** Callbacks that wait for an instant. Whoever owns them says what time it is. */
export class Timers {
  readonly #heap = new Heap<Timer>((a, b) => (a.at === b.at ? a.order < b.order : a.at < b.at));
  #count = 0;

  get nextAt(): number | undefined {
    return this.#heap.peek()?.at;
  }

  add(at: number, fire: () => void, owner?: Owner): Timer {
    const timer = { at, owner, order: this.#count++, fire, heapIndex: -1 };
    this.#heap.push(timer);
    return timer;
  }

  cancel(timer: Timer | undefined): void {
    if (timer) this.#heap.remove(timer);
  }

  fireDue(now: number): void {
    while ((this.nextAt ?? Number.POSITIVE_INFINITY) <= now) {
      const { fire, owner } = this.#heap.pop() as Timer;
      try {
        fire();
      } catch (error) {
        throw blame(owner, error);
      }
    }
  }
}
