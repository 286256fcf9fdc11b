import { fromParts, type Part, type StoredValue, sliceParts } from "./stored-value.js";

const [QUOTE, BACKSLASH, COMMA, COLON, SPACE] = [...'"\\,: '].map((char) => char.charCodeAt(0)) as number[];
/** Brackets and braces differ in this bit alone. */
const BRACE_BIT = 0x20;
const [OPEN, CLOSE] = [..."{}"].map((char) => char.charCodeAt(0));

/** Finds the items of a JSON array, or the entries of an object, in text that comes bit by bit and is never parsed. */
export class ListIndex {
  /** The positions of the outermost brackets, and of the commas and colons directly inside them. */
  readonly #marks: number[] = [];
  #kind: "[" | "{" | "other" | undefined;
  #empty = true;
  #position = 0;
  #depth = 0;
  #inString = false;
  #escaped = false;

  static of(text: string): ListIndex {
    const index = new ListIndex();
    index.push(text);
    return index;
  }

  /** -1 for a value that is no array or object. */
  get length(): number {
    if (this.#kind !== "[" && this.#kind !== "{") return -1;
    return this.#empty ? 0 : (this.#marks.length - 1) / (this.#kind === "[" ? 1 : 2);
  }

  push(text: string): void {
    if (this.#kind === undefined) {
      const first = /\S/.exec(text)?.[0];
      this.#kind = first === "[" || first === "{" || first === undefined ? first : "other";
    }
    for (let at = 0; at < text.length && this.#kind !== "other"; at++) {
      const code = text.charCodeAt(at);
      if (this.#inString) {
        if (code === QUOTE && !this.#escaped) this.#inString = false;
        this.#escaped = code === BACKSLASH && !this.#escaped;
        continue;
      }
      const opens = (code | BRACE_BIT) === OPEN;
      if ((code | BRACE_BIT) === CLOSE) this.#depth--;
      else if (this.#depth > 0 && code > (SPACE as number)) this.#empty = false;
      const separates = this.#depth === 1 && (code === COMMA || code === COLON);
      if (separates || (this.#depth === 0 && code > (SPACE as number))) this.#marks.push(this.#position + at);
      if (opens) this.#depth++;
      else this.#inString = code === QUOTE;
    }
    this.#position += text.length;
  }

  /** The item at a position of the list that these parts make. An object's is `[key, value]`. */
  item(list: Part[], position: number): StoredValue {
    const between = (mark: number): Part[] =>
      sliceParts(list, (this.#marks[mark] as number) + 1, this.#marks[mark + 1] as number);
    if (this.#kind === "[") return fromParts(between(position));
    return fromParts(["[", ...between(2 * position), ",", ...between(2 * position + 1), "]"]);
  }
}
