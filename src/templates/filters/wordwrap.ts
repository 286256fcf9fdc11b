// Breaks lines where Python's `textwrap` does. Widths are in code points.
import { checkLength, fail } from "../errors.js";
import { splitLines } from "../python/strings.js";

export interface WrapOptions {
  width: number;
  breakLongWords: boolean;
  breakOnHyphens: boolean;
  lineEnd: string;
}

const SPACE = "[ \\t]";
const LETTER = "[\\p{L}\\p{Nl}\\p{No}_]";
const WORD = "[\\p{L}\\p{N}_]";
const BEFORE_DASH = `(?:${WORD}|[!"'&.,?])`;
const AT_SPACES = `(?<=${SPACE})(?!${SPACE})|(?<!${SPACE})(?=${SPACE})`;
const AFTER_HYPHEN = `(?<=${LETTER}-?${LETTER}-)(?=${LETTER}-?${LETTER})`;
const AROUND_DASH = `(?<=${BEFORE_DASH})(?=--+${WORD})|(?=${WORD})(?<=${BEFORE_DASH}--+)`;
const PLAIN_BREAKS = new RegExp(AT_SPACES, "u");
const ALL_BREAKS = new RegExp(`${AT_SPACES}|${AFTER_HYPHEN}|${AROUND_DASH}`, "u");

const isBlank = (char: string): boolean => /\p{White_Space}/u.test(char);

/** How much to keep of a word that is too long for any line, of which `fitting` has room on this one. */
function cutLength(fitting: string[], atHyphen: boolean): number {
  const hyphen = atHyphen ? fitting.lastIndexOf("-") : -1;
  return hyphen > 0 && fitting.slice(0, hyphen).some((char) => char !== "-") ? hyphen + 1 : fitting.length;
}

function wrapLine(text: string, { width, breakLongWords, breakOnHyphens }: WrapOptions): string[] {
  const chars = [...text];
  let offset = 0;
  const stops = text.split(breakOnHyphens ? ALL_BREAKS : PLAIN_BREAKS).map((word) => (offset += [...word].length));
  const lines: string[] = [];
  let [at, next] = [0, 0];
  const stop = (): number => stops[next] ?? Number.POSITIVE_INFINITY;
  let visible = 0;
  while (at < chars.length) {
    while (visible < at || isBlank(chars[visible] ?? "")) visible++;
    if (lines.length > 0 && visible >= stop()) at = stops[next++] as number;
    const start = at;
    let lastPiece = at;
    for (; stop() - start <= width; next++) [lastPiece, at] = [at, stop()];
    if (at < chars.length && stop() - at > width) {
      if (breakLongWords) [lastPiece, at] = [at, at + cutLength(chars.slice(at, start + width), breakOnHyphens)];
      else if (at === start) at = stops[next++] as number;
    }
    const end = chars.slice(lastPiece, at).every(isBlank) ? lastPiece : at;
    if (end > start) lines.push(chars.slice(start, end).join(""));
  }
  return lines;
}

export function wordWrap(text: string, options: WrapOptions): string {
  if (options.width < 1) fail("the width must be above zero");
  const lines = splitLines(text).flatMap((line) => {
    const wrapped = wrapLine(line, options);
    return wrapped.length > 0 ? wrapped : "";
  });
  checkLength((lines.length - 1) * options.lineEnd.length);
  return lines.join(options.lineEnd);
}
