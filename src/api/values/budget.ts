import { DagwireError } from "../../../sdk/contract/index.js";
import { REQUEST_LIMITS } from "../transport/limits.js";

const MIB = 1024 * 1024;
/** A reply up to this size is never refused on account of others. */
const SMALL_BYTES = MIB;

function over(limit: number, what: string): DagwireError {
  return new DagwireError("LIMIT_EXCEEDED", `The operation asks for over ${limit / MIB} MiB of ${what}`);
}

/** Counts what one reply takes, so that neither one reader nor many can exhaust the server's memory. */
export class Budget {
  readonly #everyone: { bytes: number };
  readonly #streamable: number;
  #bytes = 0;
  #streamed = 0;
  #closed = false;

  /** `everyone` is shared by all replies under way. `streamable` is how much of large values this one may carry. */
  constructor(everyone: { bytes: number }, streamable = Infinity) {
    this.#everyone = everyone;
    this.#streamable = streamable;
  }

  /** For what the reply holds in memory. With 0 bytes, it only checks that there is room left. */
  spend(bytes: number): void {
    if (this.#closed) throw new DagwireError("ABORTED", "The operation has ended.");
    this.#bytes += bytes;
    this.#everyone.bytes += bytes;
    if (this.#bytes > REQUEST_LIMITS.replyBytes) throw over(REQUEST_LIMITS.replyBytes, "rows. Ask for fewer.");
    if (this.#bytes > SMALL_BYTES && this.#everyone.bytes > REQUEST_LIMITS.allRepliesBytes) {
      throw new DagwireError(
        "RATE_LIMITED",
        "The server is busy with large queries. Ask for less, or try again shortly.",
      );
    }
  }

  spendOnValue(size: number): void {
    this.#streamed += size;
    if (this.#streamed > this.#streamable) throw over(this.#streamable, "values. Ask for fewer, or use HTTP.");
  }

  /** For when a reply has been sent. A subscription's next one starts afresh. */
  reset(): void {
    this.#everyone.bytes -= this.#bytes;
    this.#bytes = this.#streamed = 0;
  }

  /** Reads that are still under way, as after a field has failed, then stop. */
  close(): void {
    this.reset();
    this.#closed = true;
  }
}
