import { LRUCache } from "lru-cache";
import { type JsonText, LIMITS } from "../../../sdk/contract/index.js";
import type { LogChunkRow } from "../../store/generated/rows.js";
import type { Store } from "../../store/store.js";

/** Workers keep a log's head and tail within the limit. The margin is for their note on what they left out. */
const MAX_STORED = Math.max(LIMITS.logSize, LIMITS.outputsSize) + 1024 * 1024;
const CUT_NOTE = `\n[The log passed its limit of ${LIMITS.logSize} characters. The rest was dropped.]\n`;

export interface LogKey {
  runId: string;
  taskId: string;
  mapIndex: number;
  attempt: number;
}

export interface LogChunk extends LogKey {
  part: number;
  seq: number;
  text: string;
  outputs?: JsonText;
  at?: number;
}

export interface LogEntry {
  chunk: LogChunk;
  /** Resolves to false when the chunk must not be stored. */
  allowed?: () => Promise<boolean>;
}

interface Usage {
  size: number;
  part: number;
  seq: number;
}

/** Writes chunks in order, one transaction at a time. Those that arrive meanwhile share the next. */
export class LogWriter {
  readonly #store: Store;
  readonly #onStored: (chunks: LogChunk[]) => void;
  readonly #usage = new LRUCache<string, Usage>({ max: 20_000 });
  #waiting: LogEntry[] | undefined;
  #lastWrite: Promise<void> | undefined;

  constructor(store: Store, onStored: (chunks: LogChunk[]) => void) {
    this.#store = store;
    this.#onStored = onStored;
  }

  /** A failed write fails those queued behind it too, so that no later chunk is stored before an earlier one. */
  append(entries: LogEntry[]): Promise<void> {
    if (this.#waiting && this.#lastWrite) {
      for (const entry of entries) this.#waiting.push(entry);
      return this.#lastWrite;
    }
    const waiting = [...entries];
    const write: Promise<void> = (this.#lastWrite ?? Promise.resolve())
      .finally(() => {
        this.#waiting = undefined;
      })
      .then(() => this.#write(waiting))
      .finally(() => {
        if (this.#lastWrite === write) this.#lastWrite = undefined;
      });
    this.#waiting = waiting;
    this.#lastWrite = write;
    return write;
  }

  /** Resolves when everything appended so far has been stored, or has failed. */
  async settled(): Promise<void> {
    await Promise.allSettled([this.#lastWrite]);
  }

  async #write(entries: LogEntry[]): Promise<void> {
    const allowed = await Promise.all(entries.map((entry) => entry.allowed?.() ?? true));
    const chunks = entries.flatMap(({ chunk }, index) => (allowed[index] ? this.#withinLimit(chunk) : []));
    if (chunks.length === 0) return;
    const now = Date.now();
    await this.#store.appendLogs(
      chunks.map(
        ({ text, outputs = null, at = now, ...key }): LogChunkRow => ({
          ...key,
          text: JSON.stringify(text),
          outputs,
          createdAt: at,
        }),
      ),
    );
    this.#onStored(chunks);
  }

  #withinLimit(chunk: LogChunk): LogChunk[] {
    const { runId, taskId, mapIndex, attempt, part, seq, outputs } = chunk;
    const text = outputs ?? chunk.text;
    // Emitted values have an allowance of their own, which the worker keeps to for each part.
    const key = `${runId}/${taskId}/${mapIndex}/${attempt}${outputs === undefined ? "" : `/${part}`}`;
    const usage = this.#usage.get(key);
    const order = usage ? part - usage.part || seq - usage.seq : 1;
    // A chunk that is sent again has been counted. The latest is the only one that can have been cut.
    if (order < 0) return [chunk];
    const size = (usage?.size ?? 0) + (order > 0 ? text.length : 0);
    if (order > 0 && usage && usage.size > MAX_STORED) return [];
    this.#usage.set(key, { size, part, seq });
    if (size <= MAX_STORED) return [chunk];
    if (outputs !== undefined) return [];
    return [{ ...chunk, text: text.slice(0, Math.max(0, text.length - (size - MAX_STORED))) + CUT_NOTE }];
  }
}
