import type { Readable } from "node:stream";
import { getDefaultHighWaterMark, setDefaultHighWaterMark } from "node:stream";

/** After a read this short the pipe rests, or a task that prints line by line would wake the worker for each. */
const SHORT_READ = 32 * 1024;
const REST_MS = 1;
const READ_AHEAD_BYTES = 1024;

/** A stream reads ahead until its buffer is full, and `spawn` has no option for that buffer's size. */
export function withLittleReadAhead<Result>(spawn: () => Result): Result {
  const usual = getDefaultHighWaterMark(false);
  setDefaultHighWaterMark(false, READ_AHEAD_BYTES);
  try {
    return spawn();
  } finally {
    setDefaultHighWaterMark(false, usual);
  }
}

/** What a child process prints. While it is not read, a process that writes is made to wait. */
export class OutputPipe {
  private held = false;
  private resting = false;
  private draining = false;

  constructor(
    private readonly stream: Readable,
    private readonly onText: (text: string) => void,
  ) {
    stream.setEncoding("utf8").on("readable", () => this.read());
  }

  hold(held: boolean): void {
    this.held = held;
    this.read();
  }

  /** While on, all that has been written is read without delay, held or not. */
  drain(on: boolean): void {
    this.draining = on;
    this.read();
  }

  private read(): void {
    if (!this.draining && (this.held || this.resting)) return;
    const text: string | null = this.stream.read();
    if (text === null) return;
    if (text.length < SHORT_READ && !this.resting) this.rest();
    this.onText(text);
  }

  private rest(): void {
    this.resting = true;
    setTimeout(() => {
      this.resting = false;
      this.read();
    }, REST_MS);
  }
}
