import {
  cutIntoPieces,
  FRAMED_SIZE,
  fromParts,
  isReference,
  type Json,
  type JsonText,
  type Part,
  type Piece,
  partsOf,
  type StoredValue,
  type TaskRequest,
} from "../contract/index.js";

/** In characters. It lets the instances of a mapped task share one fetch of their input. */
const CACHE_SIZE = 64 * 1024 * 1024;

/** Whether a value must be uploaded, since no frame may carry it. */
export function needsUpload(text: JsonText, secrets: string[]): boolean {
  return text.length > FRAMED_SIZE || secrets.length > 0;
}

/** Uploads and fetches values piece by piece, so that no frame and no commit is ever large. */
export class ValueTransfer {
  /** The least recently used come first. */
  private readonly cache = new Map<string, { piece: Promise<Piece>; size: number }>();
  private cacheSize = 0;

  constructor(private readonly request: (request: TaskRequest) => Promise<Json>) {}

  /** Stores a text, sealed if it holds secrets. */
  async write(text: JsonText, secrets?: string[]): Promise<StoredValue> {
    const parts: Part[] = [];
    for (const part of cutIntoPieces(text)) {
      const hash = (await this.request({ op: "piecePut", text: part, secrets })) as string;
      this.keep(hash, Promise.resolve({ text: part, secrets }));
      parts.push([hash, 0, part.length]);
    }
    return fromParts(parts);
  }

  /** `onSecret` hears of each secret that the value holds, before the value is given. */
  async read(value: StoredValue, onSecret?: (secret: string) => void): Promise<JsonText> {
    if (!isReference(value)) return value;
    let text = "";
    for (const part of partsOf(value)) {
      if (typeof part === "string") text += part;
      else {
        const piece = await this.fetch(part[0]);
        for (const secret of piece.secrets ?? []) onSecret?.(secret);
        text += piece.text.slice(part[1], part[2]);
      }
    }
    return text;
  }

  private fetch(hash: string): Promise<Piece> {
    return this.keep(hash, this.cache.get(hash)?.piece ?? (this.request({ op: "pieceGet", hash }) as Promise<Piece>));
  }

  private keep(hash: string, piece: Promise<Piece>): Promise<Piece> {
    this.forget(hash);
    const entry = { piece, size: 0 };
    this.cache.set(hash, entry);
    const count = ({ text }: Piece): void => {
      if (this.cache.get(hash) !== entry) return;
      entry.size = text.length + 200;
      this.cacheSize += entry.size;
      for (const oldest of this.cache.keys()) {
        if (this.cacheSize <= CACHE_SIZE) break;
        this.forget(oldest);
      }
    };
    piece.then(count, () => this.forget(hash));
    return piece;
  }

  private forget(hash: string): void {
    this.cacheSize -= this.cache.get(hash)?.size ?? 0;
    this.cache.delete(hash);
  }
}
