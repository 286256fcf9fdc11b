// PostgreSQL guesses a bound parameter's type, and compares 10 with 9 as text. Airflow's driver writes literals instead.
import { DagwireError } from "../../../../../sdk/contract/index.js";
import type { SqlSyntax } from "../../../../sql/lexer.js";
import { tokenAt, tokensOf } from "../../../../sql/lexer.js";
import { type Copy, DISCARD, type RowSink, type SqlSession, type Statement } from "../session.js";
import { postgresLiteral, type Wanted } from "./literals.js";

const JSON_CAST = /\s*(?:::|as\s)\s*jsonb?(?:(?<=::\s*\w+)\b(?!\s*\[)|\s*\))/iy;
const CAST = /\s*::/y;

export interface PostgresDriver {
  /** Sends text that has no parameters. An error may have a `position` in it, in characters from 1. */
  send(text: string, sink: RowSink, copy?: Copy): Promise<number | undefined>;
  /** For each of the statement's values, as far as the server can tell. */
  wanted?(statement: Statement): Promise<(Wanted | undefined)[]>;
}

/** Where a placeholder stood, and what was sent for it. */
interface Replacement {
  start: number;
  placeholder: string;
  literal: string;
}

function follows(pattern: RegExp, text: string, at: number): boolean {
  pattern.lastIndex = at;
  return pattern.test(text);
}

function replacementsIn({ text, values }: Statement, syntax: SqlSyntax, wanted: (Wanted | undefined)[]): Replacement[] {
  const found: Replacement[] = [];
  for (const { kind, text: placeholder, start } of tokensOf(text, syntax)) {
    if (kind !== "placeholder" || !placeholder.startsWith("$")) continue;
    const value = values[found.length];
    if (value === undefined || placeholder !== `$${found.length + 1}`) {
      throw new DagwireError(
        "INVALID_INPUT",
        `A statement with parameters cannot have its own ${placeholder} as well.`,
      );
    }
    const end = start + placeholder.length;
    const literal = postgresLiteral(value, follows(JSON_CAST, text, end) ? "json" : wanted[found.length]);
    // A cast binds tighter than a minus. The spaces keep a literal from joining its neighbours, as in 1--2.
    const bracketed = literal.startsWith("-") && follows(CAST, text, end);
    found.push({ start, placeholder, literal: bracketed ? `(${literal})` : ` ${literal} ` });
  }
  if (found.length === values.length) return found;
  throw new DagwireError("INVALID_INPUT", "A placeholder is inside quotes since standard_conforming_strings changed.");
}

function replaced(text: string, replacements: Replacement[]): string {
  let result = "";
  let copied = 0;
  for (const { start, placeholder, literal } of replacements) {
    result += text.slice(copied, start) + literal;
    copied = start + placeholder.length;
  }
  return result + text.slice(copied);
}

/** Finds a position of the text that was sent in the text that was logged, and the value that lies there, if one does. */
function locate(position: number, sent: string, replacements: Replacement[]): { at: number; within?: Replacement } {
  let at = 0;
  for (let count = 1; count < position; count++) at += (sent.codePointAt(at) ?? 0) > 0xffff ? 2 : 1;
  for (const each of replacements) {
    if (at < each.start) break;
    if (at < each.start + each.literal.length) return { at: each.start, within: each };
    at -= each.literal.length - each.placeholder.length;
  }
  return { at };
}

function explain(message: string, text: string, { at, within }: ReturnType<typeof locate>, syntax: SqlSyntax): string {
  const lines = text.slice(0, at).split("\n");
  const place = `At line ${lines.length}, column ${[...(lines.at(-1) ?? "")].length + 1} of the statement.`;
  // A secret that was quoted twice over would not be masked.
  if (within) return `${message.replace(`"${within.literal.trim()}"`, () => `"${within.placeholder}"`)}\n${place}`;
  const token = tokenAt(text, at, syntax);
  const advice = `If that is a placeholder, parameters has no value for ${token.text}.`;
  return [message, place, ...(token.kind === "placeholder" ? [advice] : [])].join("\n");
}

/** An earlier statement may have changed the mode, which matters only to text with a backslash. */
async function currentSyntax({ text, values }: Statement, driver: PostgresDriver): Promise<SqlSyntax> {
  const syntax: SqlSyntax = { dialect: "postgresql", backslashEscapes: false };
  if (values.length === 0 || !text.includes("\\")) return syntax;
  const row: RowSink["row"] = ([setting]) => {
    syntax.backslashEscapes = setting === "off";
  };
  await driver.send("SHOW standard_conforming_strings", { ...DISCARD, row });
  return syntax;
}

/** Writes values in place of `$1`, `$2` and so on at the last moment, so that the task's log never has them. */
export function inliningValues(driver: PostgresDriver): Pick<SqlSession, "placeholder" | "execute"> {
  return {
    placeholder: (position) => `$${position}`,
    async execute(statement, sink) {
      const syntax = await currentSyntax(statement, driver);
      const wanted = (await driver.wanted?.(statement)) ?? [];
      const replacements = statement.values.length > 0 ? replacementsIn(statement, syntax, wanted) : [];
      const sent = replaced(statement.text, replacements);
      return driver.send(sent, sink, statement.copy).catch((error: Error & { position?: string }) => {
        if (!error.position) throw error;
        const message = explain(
          error.message,
          statement.text,
          locate(Number(error.position), sent, replacements),
          syntax,
        );
        const stack = error.stack?.replace(error.message, () => message);
        throw Object.assign(error, { message, stack });
      });
    },
  };
}
