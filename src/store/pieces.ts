import { createHash } from "node:crypto";
import DataLoader from "dataloader";
import { LRUCache } from "lru-cache";
import {
  checkSize,
  cutIntoPieces,
  DagwireError,
  fromParts,
  hashesIn,
  INLINE_SIZE,
  isReference,
  isSealed,
  type JsonText,
  LIMITS,
  type Part,
  type Piece,
  partsOf,
  SEALED_MARK,
  type Slice,
  type StoredValue,
  valueSize,
} from "../../sdk/contract/index.js";
import { Masker } from "../../sdk/contract/masker.js";
import type { RowWriter } from "./batch.js";
import type { PieceRow } from "./generated/rows.js";
import { guarded } from "./rows.js";
import type { Store } from "./store.js";

const CACHE_SIZE = 16 * 1024 * 1024;
/** How long a piece that nothing uses is kept. */
export const UNUSED_PIECE_MS = 3_600_000;
const PAGE = 500;
/** Pieces are read whole for resealing. */
const RESEAL_PAGE = 10;

export interface Cipher {
  /** What the texts that each key sealed start with. The first is the present key's. */
  readonly prefixes: string[];
  seal(value: unknown, owner: string): string;
  open<T>(sealed: string, owner: string): T;
  /** A digest that tells nothing about the text to whoever lacks the key. */
  digest(text: string): string;
}

const nameOf = (hash: string): string => `value ${hash}`;
const SEALED = { gte: SEALED_MARK, lt: '"' };

/** Has the pieces of a value kept for as long as `owner` is. Removing the owner's `pieceUse` rows lets them go. */
export function keepPieces(rows: RowWriter, owner: string, value: StoredValue | null, slot = ""): void {
  if (value !== null && isReference(value))
    for (const hash of hashesIn(value)) rows.put("pieceUse", { owner, slot, hash });
}

/** The value store: texts by their hash, encrypted if they hold a secret. */
export class Pieces {
  readonly #store: Store;
  readonly #cipher: Cipher;
  readonly #now: () => number;
  readonly #cache = new LRUCache<string, Piece>({
    maxSize: CACHE_SIZE,
    sizeCalculation: ({ text }) => text.length + 200,
    ignoreFetchAbort: true,
    fetchMethod: (hash) => this.#load(hash),
  });
  /** A piece that was stored a moment ago is in no danger of going, and need not be written again. */
  readonly #storedAt = new LRUCache<string, number>({ max: 10_000 });
  /** The pieces that come in one turn share a transaction. */
  readonly #writer = new DataLoader(
    async (rows: readonly PieceRow[]) => {
      const distinct = [...new Map(rows.map((row) => [row.hash, row])).values()];
      await this.#store.putPieces(distinct.sort((a, b) => (a.hash < b.hash ? -1 : 1)));
      return rows;
    },
    { cache: false },
  );
  /** The end of the latest `inspect`. */
  #inspecting: Promise<unknown> = Promise.resolve();

  constructor(store: Store, cipher: Cipher, now: () => number = Date.now) {
    this.#store = store;
    this.#cipher = cipher;
    this.#now = now;
  }

  /** Stores one piece, beside the commits. With `secrets`, even none, it is sealed. */
  async put(piece: Piece): Promise<Slice> {
    const row = this.#toRow(piece);
    if (row.text.includes("\0")) throw new DagwireError("INVALID_VALUE", "A stored text cannot hold a NUL character.");
    if (row.storedAt - (this.#storedAt.get(row.hash) ?? 0) > UNUSED_PIECE_MS / 4) {
      await this.#writer.load(row);
      this.#storedAt.set(row.hash, row.storedAt);
    }
    this.#remember(row.hash, piece);
    return [row.hash, 0, piece.text.length];
  }

  async get(hash: string): Promise<Piece> {
    return (await this.#cache.fetch(hash)) as Piece;
  }

  /** Stores a text beside the commits, unless it is small and holds no secret. It must hold no NUL. */
  async write(text: JsonText, secrets?: string[]): Promise<StoredValue> {
    if (text.length <= INLINE_SIZE && !secrets) return text;
    const parts: Part[] = [];
    for (const part of cutIntoPieces(text)) parts.push(await this.put({ text: part, secrets }));
    return fromParts(parts);
  }

  /** Makes a value fit for a row, by moving its long texts to pieces that commit with `rows`. */
  spill(rows: RowWriter, value: StoredValue): StoredValue {
    if (value.length <= INLINE_SIZE) return value;
    const toSlice = (text: string): Slice => {
      const row = this.#toRow({ text });
      rows.put("piece", row);
      this.#remember(row.hash, { text });
      return [row.hash, 0, text.length];
    };
    return fromParts(
      partsOf(value).flatMap((part): Part[] =>
        typeof part === "string" && part.length > 100 ? [...cutIntoPieces(part)].map(toSlice) : [part],
      ),
    );
  }

  /** The value's text, if it holds no secret and needs no read. */
  peek(value: StoredValue): JsonText | undefined {
    let text = "";
    for (const part of partsOf(value)) {
      const piece: Piece | undefined = typeof part === "string" ? { text: part } : this.#cache.get(part[0]);
      if (!piece || piece.secrets) return undefined;
      text += typeof part === "string" ? part : piece.text.slice(part[1], part[2]);
    }
    return text;
  }

  /** The value's text, bit by bit and with its secrets, which are also added to `secrets`. Not for readers. */
  async *stream(value: StoredValue, secrets?: Set<string>): AsyncGenerator<string> {
    for (const part of partsOf(value)) {
      if (typeof part === "string") yield part;
      else {
        const piece = await this.get(part[0]);
        for (const secret of piece.secrets ?? []) secrets?.add(secret);
        yield piece.text.slice(part[1], part[2]);
      }
    }
  }

  /** The value's whole text, with its secrets. Not for readers. */
  async read(value: StoredValue, secrets?: Set<string>): Promise<JsonText> {
    let text = "";
    for await (const part of this.stream(value, secrets)) text += part;
    return text;
  }

  /** The value's text as a reader may see it, bit by bit. */
  async *streamMasked(value: StoredValue): AsyncGenerator<string> {
    if (!isSealed(value)) yield* this.stream(value);
    else if (valueSize(value) > LIMITS.inspectedSize) yield '"***"';
    else yield await this.inspect(value, "The value", (text, secrets) => Masker.of(secrets).maskJson(text));
  }

  /** Hands a value's whole text to `use`. References take turns, so that memory holds one at a time. */
  async inspect<Result>(
    value: StoredValue,
    what: string,
    use: (text: JsonText, secrets: string[]) => Result,
  ): Promise<Result> {
    if (!isReference(value)) return use(value, []);
    checkSize(value, what, LIMITS.inspectedSize);
    const result = this.#inspecting.then(async () => {
      const secrets = new Set<string>();
      const text = await this.read(value, secrets);
      return use(text, [...secrets]);
    });
    this.#inspecting = result.catch(() => {});
    return result;
  }

  /** Encrypts every sealed piece that it can open with the present key, and gives how many that changed. */
  async reseal(): Promise<number> {
    const older = this.#cipher.prefixes.slice(1).map((prefix) => ({ text: { startsWith: prefix } }));
    let count = 0;
    for (let after = ""; ; ) {
      const where = { hash: { ...SEALED, gt: after }, OR: older };
      const page = await this.#store.slowReads.piece.findMany({ where, orderBy: { hash: "asc" }, take: RESEAL_PAGE });
      if (page.length === 0) return count;
      for (const { hash, text } of page) {
        const sealed = this.#cipher.seal(this.#cipher.open(text, nameOf(hash)), nameOf(hash));
        await this.#store.putPieces([{ hash, storedAt: this.#now(), text: sealed }]);
        after = hash;
        count++;
      }
    }
  }

  /** Yields the pieces that can go, a few at a time. Remove each by both columns: storing it again then saves it. */
  async *unused(): AsyncGenerator<Pick<PieceRow, "hash" | "storedAt">[]> {
    const before = this.#now() - UNUSED_PIECE_MS;
    for (let after = ""; ; ) {
      const query = { where: { hash: { gt: after } }, orderBy: { hash: "asc" }, take: PAGE } as const;
      const page = await this.#store.slowReads.piece.findMany({ ...query, select: { hash: true } });
      const last = page.at(-1)?.hash;
      if (last === undefined) return;
      const where = { hash: { gt: after, lte: last }, storedAt: { lt: new Date(before) }, uses: { none: {} } };
      const found = await this.#store.slowReads.piece.findMany({ where, select: { hash: true, storedAt: true } });
      yield found.map(({ hash, storedAt }) => ({ hash, storedAt: storedAt.getTime() }));
      after = last;
    }
  }

  #toRow(piece: Piece): PieceRow {
    const storedAt = this.#now();
    if (!piece.secrets) {
      const hash = createHash("sha256").update(piece.text).digest("base64url").slice(0, 32);
      return { hash, storedAt, text: piece.text };
    }
    const hash = SEALED_MARK + this.#cipher.digest(JSON.stringify(piece)).slice(0, 32);
    return { hash, storedAt, text: this.#cipher.seal(piece, nameOf(hash)) };
  }

  /** A slice of a string keeps the whole string alive, so the cache takes a copy. */
  #remember(hash: string, piece: Piece): void {
    this.#cache.set(hash, { ...piece, text: structuredClone(piece.text) });
  }

  async #load(hash: string): Promise<Piece> {
    const row = await guarded(this.#store.reads.piece.findUnique({ where: { hash }, select: { text: true } }));
    if (!row) throw new DagwireError("NOT_FOUND", "A part of the value is no longer stored.");
    return hash.startsWith(SEALED_MARK) ? this.#cipher.open<Piece>(row.text, nameOf(hash)) : row;
  }
}
