import { isReference, isSealed, PIECE_SIZE, type StoredValue, valueSize } from "../../../sdk/contract/index.js";
import type { Table } from "../../store/batch.js";
import { type Rows, TABLES } from "../../store/generated/rows.js";
import { isOutage } from "../../store/outage.js";
import type { Pieces } from "../../store/pieces.js";
import { type ColumnAddress, type ColumnQueries, leftBehind } from "../../store/queries/columns.js";
import { Allowance } from "./allowance.js";

const MIB = 1024 * 1024;
const PREVIEW_LENGTH = 200;

/** A user's value as a row holds it, or else where to find the column, which holds a reference or JSON text. */
export type Source = StoredValue | (ColumnAddress & { head: string });

export interface Description {
  source: Source;
  /** Of its JSON text, in characters. */
  size: number;
  /** It holds a secret, which readers get as `***`. */
  masked: boolean;
}

export function sourceOf<T extends Table>(
  table: T,
  row: Partial<Rows[T]>,
  name: keyof Rows[T] & string,
): Source | null {
  const text = row[name] as string | null;
  const left = text === null ? undefined : leftBehind(text);
  if (!left) return text;
  return { table, name, key: TABLES[table].key.map((part) => row[part as keyof Rows[T]] as string | number), ...left };
}

/** Gives users' values to readers: masked, and within a fixed amount of memory however many ask. */
export class StoredValues {
  readonly #columns: ColumnQueries;
  readonly #pieces: Pieces;
  /** For what is read and let go at once, so that it never waits for a slow reader. */
  readonly #glances = new Allowance(4 * MIB);
  readonly #sends = new Allowance(32 * MIB);

  constructor(columns: ColumnQueries, pieces: Pieces) {
    this.#columns = columns;
    this.#pieces = pieces;
  }

  async describe(source: Source): Promise<Description> {
    const of = (value: StoredValue): Description => ({ source, size: valueSize(value), masked: isSealed(value) });
    if (typeof source === "string") return of(source);
    if (!isReference(source.head)) return { source, size: source.bytes, masked: false };
    return this.#glance(source.bytes, async () => of(await this.#reference(source)));
  }

  /** The first characters of its JSON text. */
  async preview(source: Source): Promise<string> {
    let text = typeof source === "string" ? source : source.head;
    if (isReference(text)) {
      text = await this.#glance(heldFor(await this.describe(source)) + PIECE_SIZE, async () => {
        let start = "";
        for await (const part of this.#text(source)) {
          start += part;
          if (start.length >= 2 * PREVIEW_LENGTH) break;
        }
        return start;
      });
    }
    return Array.from(text.slice(0, 2 * PREVIEW_LENGTH))
      .slice(0, PREVIEW_LENGTH)
      .join("");
  }

  /** Its JSON text, part by part. */
  async *stream(value: Description): AsyncGenerator<string> {
    const bytes = heldFor(value);
    const giveBack = bytes > PIECE_SIZE ? await this.#sends.take(bytes) : undefined;
    try {
      yield* this.#text(value.source);
    } finally {
      giveBack?.();
    }
  }

  async *#text(source: Source): AsyncGenerator<string> {
    if (typeof source !== "string" && !isReference(source.head)) return yield* this.#columns.stream(source);
    const value = typeof source === "string" ? source : await this.#reference(source);
    try {
      yield* this.#pieces.streamMasked(value);
    } catch (error) {
      // A sealed value comes in one part. If its key is lost, all of it is masked.
      if (isOutage(error) || !isSealed(value)) throw error;
      yield '"***"';
    }
  }

  async #reference(address: ColumnAddress): Promise<StoredValue> {
    let value = "";
    for await (const part of this.#columns.stream(address)) value += part;
    return value;
  }

  async #glance<Result>(bytes: number, read: () => Promise<Result>): Promise<Result> {
    const giveBack = await this.#glances.take(bytes);
    return read().finally(giveBack);
  }
}

/** What must stay in memory while a value is sent. A secret may span pieces, so a sealed value is masked whole. */
function heldFor({ source, size, masked }: Description): number {
  return (typeof source !== "string" && isReference(source.head) ? source.bytes : 0) + (masked ? size : 0);
}
