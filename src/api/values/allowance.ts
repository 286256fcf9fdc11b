/** Bytes that may be held at once. Those who find too few free wait their turn. */
export class Allowance {
  readonly #total: number;
  readonly #waiting: { bytes: number; start(): void }[] = [];
  #held = 0;

  constructor(total: number) {
    this.#total = total;
  }

  /** Resolves to the function that gives them back. More than the total is granted when nobody else holds any. */
  async take(bytes: number): Promise<() => void> {
    await new Promise<void>((start) => {
      this.#waiting.push({ bytes, start });
      this.#grant();
    });
    return () => {
      this.#held -= bytes;
      this.#grant();
    };
  }

  #grant(): void {
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      if (this.#held > 0 && this.#held + next.bytes > this.#total) return;
      this.#held += next.bytes;
      this.#waiting.shift();
      next.start();
    }
  }
}
