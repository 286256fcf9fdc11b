import type { Clock } from "../../contract/clock.js";

type Timer = ReturnType<typeof setTimeout>;

/** Its timers do not keep a Node process alive. A browser's timer is a number, and keeps nothing alive. */
export const backgroundClock: Pick<Clock, "after"> = {
  after(delayMs, callback) {
    const timer = setTimeout(callback, delayMs);
    timer.unref?.();
    return () => clearTimeout(timer);
  },
};

const LONGEST_DELAY_MS = 2 ** 31 - 1;

/** Keeps a Node process alive for as long as somebody waits for the server. */
export class KeepAlive {
  #timer: Timer | undefined;
  #holders = 0;

  hold(): void {
    if (this.#holders++ === 0) this.#timer = setInterval(() => {}, LONGEST_DELAY_MS);
  }

  release(): void {
    if (--this.#holders === 0) clearInterval(this.#timer);
  }
}
