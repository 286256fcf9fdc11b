import type { Timer, Timers } from "./timers.js";

/** One timer for many due times that are kept in the store. It fires at the earliest that it has been given. */
export class EarliestTimer {
  #timer: Timer | undefined;

  constructor(private readonly fire: () => void) {}

  setBy(timers: Timers, at: number | null): void {
    if (at === null || (this.#timer && this.#timer.at <= at)) return;
    timers.cancel(this.#timer);
    this.#timer = timers.add(at, () => {
      this.#timer = undefined;
      this.fire();
    });
  }
}
