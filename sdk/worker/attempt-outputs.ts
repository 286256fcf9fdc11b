import type { Clock } from "../contract/clock.js";
import type { JsonText } from "../contract/index.js";
import type { Masker } from "../contract/masker.js";

const CHUNK_SIZE = 64 * 1024;
const CHUNK_VALUES = 1_000;
const FLUSH_MS = 25;
/** Many strings end in a secret's first letter or two, and must not wait for that. */
const SUSPECT_LENGTH = 4;
const MOST_HELD = 1_000;

/** Turns the values that an attempt emits into masked chunks. None is dropped. */
export class AttemptOutputs {
  private pending: string[] = [];
  private pendingSize = 0;
  private cancelFlush: (() => void) | undefined;
  /** Strings in a row are one text, such as a model's tokens. These wait because it ends as a secret starts. */
  private held: string[] = [];
  /** The end of the strings that were let go, if it is too short to tell whether a secret starts there. */
  private before = "";

  constructor(
    private readonly masker: Masker,
    private readonly clock: Clock,
    private readonly send: (outputs: JsonText) => void,
  ) {}

  emit(value: JsonText): void {
    if (value.startsWith('"')) {
      this.held.push(JSON.parse(value));
      this.release(this.held.length === MOST_HELD);
      return;
    }
    this.release(true);
    const masked = this.masker.secretsInJson(value).length > 0 ? this.masker.maskJson(value) : value;
    this.add(masked, masked !== value);
  }

  close(): void {
    this.release(true);
    this.flush();
  }

  private release(now: boolean): void {
    if (this.held.length === 0) return;
    const text = this.before + this.held.join("");
    const undecided = text.slice(this.masker.undecidedFrom(text));
    if (undecided.length >= SUSPECT_LENGTH && !now) return;
    const masked = this.masker.mask(text);
    if (masked === text) for (const value of this.held) this.add(JSON.stringify(value), false);
    else {
      let sent = 0;
      while (sent < this.before.length && masked[sent] === this.before[sent]) sent++;
      this.add(JSON.stringify(masked.slice(sent)), true);
    }
    this.held = [];
    this.before = undecided;
  }

  private add(value: JsonText, masked: boolean): void {
    this.pending.push(`[${value},${Number(masked)}]`);
    this.pendingSize += value.length;
    if (this.pendingSize >= CHUNK_SIZE || this.pending.length === CHUNK_VALUES) this.flush();
    else this.cancelFlush ??= this.clock.after(FLUSH_MS, () => this.flush());
  }

  private flush(): void {
    this.cancelFlush?.();
    this.cancelFlush = undefined;
    if (this.pending.length > 0) this.send(`[${this.pending.join(",")}]`);
    this.pending = [];
    this.pendingSize = 0;
  }
}
