import type { Clock } from "../contract/clock.js";
import { cutAt, LIMITS } from "../contract/index.js";
import type { Masker } from "../contract/masker.js";

const CHUNK_SIZE = 128 * 1024;
const FLUSH_MS = 50;
const TAIL_SIZE = 1024 * 1024;
/** Leaves room for the tail and the note between the two. */
const HEAD_SIZE = LIMITS.logSize - TAIL_SIZE - 1024;

export interface LogOutlet {
  /** `at` is when the first of it was written. */
  send(text: string, at: number): void;
  /** True when no more can be held for the server. */
  full(): boolean;
}

/** Turns an attempt's output into masked chunks. Past the limit it keeps the head and the tail. */
export class AttemptLog {
  private pending = "";
  private cancelFlush: (() => void) | undefined;
  private writtenAt = 0;
  private room = HEAD_SIZE;
  private tail = "";
  private dropped = 0;
  private endsLine = true;

  constructor(
    private readonly masker: Masker,
    private readonly clock: Clock,
    private readonly outlet: LogOutlet,
  ) {}

  write(text: string): void {
    if (!text) return;
    if (!this.pending) this.writtenAt = Date.now();
    this.pending += text;
    this.endsLine = text.endsWith("\n");
    if (this.pending.length >= CHUNK_SIZE) this.flush(false);
    else this.cancelFlush ??= this.clock.after(FLUSH_MS, () => this.flush(false));
  }

  writeLine(line: string): void {
    this.write(`${this.endsLine ? "" : "\n"}${line}\n`);
  }

  close(): void {
    this.flush(true);
    this.sendTail();
  }

  private flush(last: boolean): void {
    this.cancelFlush?.();
    this.cancelFlush = undefined;
    const text = this.masker.push(this.pending, last);
    this.pending = "";
    const full = this.outlet.full();
    if (!full && this.tail && this.tail.length < this.room) this.sendTail();
    const fits = full || this.tail ? 0 : cutAt(text, Math.min(text.length, Math.max(this.room, 0)));
    this.send(text.slice(0, fits));
    this.keepInTail(text.slice(fits));
  }

  private keepInTail(text: string): void {
    this.tail += text;
    if (this.tail.length > 2 * TAIL_SIZE) this.trimTail();
  }

  private trimTail(): void {
    const excess = cutAt(this.tail, Math.max(0, this.tail.length - TAIL_SIZE));
    this.dropped += excess;
    this.tail = this.tail.slice(excess);
  }

  private sendTail(): void {
    this.trimTail();
    const note = this.dropped > 0 ? `\n[... ${this.dropped} characters of output were left out ...]\n` : "";
    this.send(note + this.tail);
    this.tail = "";
    this.dropped = 0;
  }

  private send(text: string): void {
    this.room -= text.length;
    for (let from = 0; from < text.length; ) {
      const to = cutAt(text, from + CHUNK_SIZE);
      this.outlet.send(text.slice(from, to), this.writtenAt);
      from = to;
    }
  }
}
