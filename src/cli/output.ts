import { stripVTControlCharacters } from "node:util";

export const EXIT = { failure: 1, usage: 2, cancelled: 3 };

const LONGEST_CELL = 100;
// Control characters, and those that reorder the text around them.
const UNSAFE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

export interface OutputFlags {
  json?: boolean;
}

export type Columns<Row> = Record<string, (row: Row) => unknown>;

/** The escapes are JSON's, so JSON text stays valid and keeps its value. */
function printable(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** For whatever is not the command's result, so that a pipe gets the result alone. */
export function warn(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** A task's output, less its colours and cursor movements. */
export function printLog(text: string): void {
  process.stdout.write(printable(stripVTControlCharacters(text).replace(/\r\n?/g, "\n")));
}

/** Prints `value` for a script, or the text for a person. */
export function report(flags: OutputFlags, value: unknown, text: string | (() => string)): void {
  print(flags.json ? JSON.stringify(value, null, 2) : typeof text === "string" ? text : text());
}

/** As `report`, for one of many results: each is one line of JSON. */
export function reportLine(flags: OutputFlags, value: unknown, text: string): void {
  print(flags.json ? JSON.stringify(value) : text);
}

function textOf(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "boolean") return value ? "yes" : "no";
  return Array.isArray(value) ? value.join(", ") : typeof value === "object" ? JSON.stringify(value) : String(value);
}

export function oneLine(value: unknown): string {
  return printable(textOf(value).replace(/[\r\n\t]+/g, " "));
}

/** For a cell that holds free text. Ids are never shortened. */
export function brief(value: unknown): string {
  const text = textOf(value);
  return text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL - 1)}…` : text;
}

export function table<Row>(rows: Row[], columns: Columns<Row>): string {
  const heading = Object.keys(columns).map((name) => name.toUpperCase());
  const lines = [heading, ...rows.map((row) => Object.values(columns).map((cell) => oneLine(cell(row)) || "-"))];
  const widths = heading.map((_, column) => lines.reduce((most, line) => Math.max(most, line[column]?.length ?? 0), 0));
  return lines
    .map((line) =>
      line
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** One line for each field that has a value. */
export function fields(values: Record<string, unknown>): string {
  const filled = Object.entries(values).filter(([, value]) => textOf(value) !== "");
  const width = Math.max(...filled.map(([name]) => name.length)) + 3;
  return filled
    .map(([name, value]) => `${name}:`.padEnd(width) + textOf(value).replaceAll("\n", `\n${" ".repeat(width)}`))
    .join("\n");
}

/** A user's value as text. A masked one says so, so that nobody takes its `***` for data. */
export function valueText(value: unknown, masked: boolean, shorten: (text: string) => string = String): string {
  return value === null ? "" : shorten(JSON.stringify(value)) + (masked ? " (masked: it holds a secret)" : "");
}

export function sections(...parts: (string | false)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function instant(iso: string | null | undefined): string {
  return iso?.replace(/\.\d+Z$/, "Z") ?? "";
}

export function duration(milliseconds: number | null): string {
  if (milliseconds === null) return "";
  if (milliseconds < 1_000) return `${Math.round(milliseconds)}ms`;
  if (milliseconds < 60_000) return `${(milliseconds / 1_000).toFixed(1)}s`;
  const minutes = Math.floor(milliseconds / 60_000);
  return minutes < 60
    ? `${minutes}m${Math.floor(milliseconds / 1_000) % 60}s`
    : `${Math.floor(minutes / 60)}h${minutes % 60}m`;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

export function taskName({ taskId, mapIndex }: { taskId: string | null; mapIndex: number }): string {
  return mapIndex < 0 ? (taskId ?? "") : `${taskId}[${mapIndex}]`;
}

export function exitCodeOf(runState: string): number {
  return runState === "SUCCESS" ? 0 : runState === "CANCELLED" ? EXIT.cancelled : EXIT.failure;
}
