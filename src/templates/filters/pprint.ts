// Python's `pprint.pformat`: keys are sorted, and what does not fit in 80 columns gets a line for each item.
import { compare } from "../python/compare.js";
import { joinPrinted, repr } from "../python/print.js";
import { splitLines } from "../python/strings.js";
import { isString, tuple, type Value } from "../python/values.js";
import { Text } from "../text.js";

const WIDTH = 80;

const length = (text: string): number => [...text].length;
const newLine = (column: number): string => `\n${" ".repeat(column)}`;

function withSortedKeys(value: Value): Value {
  if (value instanceof Map) {
    const pairs = [...value].sort(([a], [b]) => compare(a, b));
    return new Map(pairs.map(([key, item]) => [key, withSortedKeys(item)]));
  }
  if (!Array.isArray(value)) return value;
  return Object.isFrozen(value) ? tuple(value.map(withSortedKeys)) : value.map(withSortedKeys);
}

/** Literals that add up to the text. Each has `room`, and the last must leave `trailing` of it. */
function literals(text: string, room: number, trailing: number): string[] {
  const pieces: string[] = [];
  const lines = splitLines(text, true);
  for (const [row, line] of lines.entries()) {
    const words = line.split(/(?<=\p{White_Space})(?!\p{White_Space})/u);
    let piece = "";
    for (const [at, word] of words.entries()) {
      const isLast = row === lines.length - 1 && at === words.length - 1;
      if (piece && length(repr(piece + word)) > room - (isLast ? trailing : 0)) {
        pieces.push(piece);
        piece = "";
      }
      piece += word;
    }
    pieces.push(piece);
  }
  return pieces.map(repr);
}

/** Lays out a value that starts at `column`, and is followed by `trailing` characters on its last line. */
function layOut(value: Value, column: number, trailing: number): string {
  const flat = repr(value);
  if (column + length(flat) + trailing <= WIDTH) return flat;
  if (isString(value) && value.length > 0 && !(value instanceof Text && value.markup)) {
    // Only the outermost value starts at the margin, and there the literals need brackets.
    const bracket = column === 0 ? 1 : 0;
    const parts = literals(value.toString(), WIDTH - column - bracket, trailing + bracket);
    const joined = joinPrinted(parts, (part) => part, newLine(column + bracket));
    return bracket && parts.length > 1 ? `(${joined})` : joined;
  }
  if (!(value instanceof Map || Array.isArray(value))) return flat;
  const items: [string, Value][] =
    value instanceof Map ? [...value].map(([key, item]) => [`${repr(key)}: `, item]) : value.map((item) => ["", item]);
  const closer = flat.slice(Object.isFrozen(value) && items.length === 1 ? -2 : -1);
  const layOutItem = ([at, [label, item]]: [number, [string, Value]]): string =>
    label + layOut(item, column + 1 + length(label), at === items.length - 1 ? trailing + closer.length : 1);
  return flat[0] + joinPrinted([...items.entries()], layOutItem, `,${newLine(column + 1)}`) + closer;
}

export function prettyPrint(value: Value): string {
  // Sorting makes copies, which would lose the marks of what cannot be printed.
  repr(value);
  return layOut(withSortedKeys(value), 0, 0);
}
