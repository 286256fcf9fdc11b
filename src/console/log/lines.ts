// biome-ignore lint/suspicious/noControlCharactersInRegex: these are a terminal's colour and cursor codes
const ESCAPES = /\u001b\[[0-9;?]*[A-Za-z]/g;

/** What a terminal would leave on the screen: a progress bar rewrites its line after a carriage return. */
function visible(line: string): string {
  const end = line.endsWith("\r") ? line.length - 1 : line.length;
  return line.slice(line.lastIndexOf("\r", end - 1) + 1, end).replace(ESCAPES, "");
}

/** A log that grows by pieces, which may end anywhere. */
export class LogLines {
  /** The log as it was written. */
  readonly pieces: string[] = [];
  readonly lines: string[] = [];
  /** When each line was begun. A log from before times were recorded has none. */
  readonly times: (string | undefined)[] = [];
  #unfinished = "";

  /** `times` says from which offset on the page was written when. */
  appendPage(text: string, times: { offset: number; at: string }[]): void {
    this.append(text.slice(0, times[0]?.offset));
    for (const [index, { offset, at }] of times.entries())
      this.append(text.slice(offset, times[index + 1]?.offset), at);
  }

  append(piece: string, at?: string): void {
    if (!piece) return;
    this.pieces.push(piece);
    if (this.#unfinished) this.lines.pop();
    const parts = (this.#unfinished + piece).split("\n");
    this.#unfinished = parts.pop() ?? "";
    for (const part of parts) this.lines.push(visible(part));
    if (this.#unfinished) this.lines.push(visible(this.#unfinished));
    while (this.times.length < this.lines.length) this.times.push(at);
  }
}

/** Finds the text as it is, in any letter case. Its one group makes `split` keep the matches. */
export function patternOf(text: string): RegExp | undefined {
  return text ? new RegExp(`(${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i") : undefined;
}
