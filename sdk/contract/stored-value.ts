// A user's value as rows and frames hold it. A small one is its JSON text. A large one, or one that holds a secret, is
// a reference: "@" and a list of parts which, joined, give that text. So values are put together from other values,
// and items are taken out of lists, without reading them.

export type StoredValue = string;
/** The characters of a piece from `from` up to `to`. */
export type Slice = [hash: string, from: number, to: number];
export type Part = string | Slice;

/** The secrets are those that the whole value holds. Only a sealed piece has any. */
export type Piece = { text: string; secrets?: string[] };

/** A row holds no longer text than this. */
export const INLINE_SIZE = 4 * 1024;
/** A frame holds no longer value than this. A round trip for each piece would cost a shorter one more than it saves. */
export const FRAMED_SIZE = 64 * 1024;
export const PIECE_SIZE = 128 * 1024;
/** Starts the hash of a sealed piece. */
export const SEALED_MARK = "!";

export function isReference(value: StoredValue): boolean {
  return value.startsWith("@");
}

export function partsOf(value: StoredValue): Part[] {
  return isReference(value) ? JSON.parse(value.slice(1)) : [value];
}

export function fromParts(parts: Part[]): StoredValue {
  const merged: Part[] = [];
  for (const part of parts) {
    if (typeof part === "string" && typeof merged.at(-1) === "string") merged[merged.length - 1] += part;
    else merged.push(part);
  }
  return merged.length === 1 && typeof merged[0] === "string" ? merged[0] : `@${JSON.stringify(merged)}`;
}

export function partSize(part: Part): number {
  return typeof part === "string" ? part.length : part[2] - part[1];
}

/** The length of the value's JSON text. */
export function valueSize(value: StoredValue): number {
  return isReference(value) ? partsOf(value).reduce((size: number, part) => size + partSize(part), 0) : value.length;
}

export function hashesIn(value: StoredValue): string[] {
  return [...new Set(partsOf(value).flatMap((part) => (typeof part === "string" ? [] : [part[0]])))];
}

export function isSealed(value: StoredValue): boolean {
  return isReference(value) && hashesIn(value).some((hash) => hash.startsWith(SEALED_MARK));
}

/** The parts that give the characters from `from` up to `to`. */
export function sliceParts(parts: Part[], from: number, to: number): Part[] {
  const found: Part[] = [];
  let offset = 0;
  for (const part of parts) {
    if (offset >= to) break;
    const [start, end] = [Math.max(0, from - offset), Math.min(partSize(part), to - offset)];
    if (start < end)
      found.push(typeof part === "string" ? part.slice(start, end) : [part[0], part[1] + start, part[1] + end]);
    offset += partSize(part);
  }
  return found;
}

/** Moves a cut back so that it does not fall inside a surrogate pair. */
export function cutAt(text: string, index: number): number {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
}

export function* cutIntoPieces(text: string): Generator<string> {
  for (let from = 0; from < text.length; ) {
    const to = cutAt(text, from + PIECE_SIZE);
    yield text.slice(from, to);
    from = to;
  }
}
