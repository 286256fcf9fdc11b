import type { Commit } from "../../scheduler/types.js";
import { Stream } from "./stream.js";

const MIN_GAP_MS = 100;

/** Yields what `select` has found in commits: none at first, then a few times a second at most. */
export class ChangeStream extends Stream<string[]> {
  readonly #select: (commit: Commit) => Iterable<string>;
  readonly #onRelease: () => void;
  readonly #changed = new Set<string>();
  #pause: NodeJS.Timeout | undefined;
  #started = false;

  constructor(select: (commit: Commit) => Iterable<string>, onRelease: () => void) {
    super();
    this.#select = select;
    this.#onRelease = onRelease;
  }

  offer(commit: Commit): void {
    for (const kind of this.#select(commit)) this.#changed.add(kind);
    if (!this.#pause && this.#changed.size > 0) this.wake();
  }

  protected poll(): string[] | undefined {
    if (this.#pause || (this.#started && this.#changed.size === 0)) return undefined;
    this.#started = true;
    const kinds = [...this.#changed];
    this.#changed.clear();
    this.#pause = setTimeout(() => {
      this.#pause = undefined;
      this.wake();
    }, MIN_GAP_MS);
    return kinds;
  }

  protected release(): void {
    clearTimeout(this.#pause);
    this.#onRelease();
  }
}
