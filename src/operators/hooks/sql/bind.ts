import { DagwireError } from "../../../../sdk/contract/index.js";
import { type Token, tokensOf } from "../../../sql/lexer.js";
import type { SqlParameter, SqlParameters, SqlSession, SqlValue, Statement } from "./session.js";
import { boundValueOf } from "./values.js";

type Binder = Pick<SqlSession, "syntax" | "placeholder">;

interface Placeholder extends Token {
  /** Whether it comes right after `IN`, or is all that `IN (...)` holds. */
  membership?: "bare" | "bracketed";
}

type Use = [token: Placeholder, value: SqlParameter];

const NUMBERED = /^[$?:]\d+$/;

function invalid(message: string): DagwireError {
  return new DagwireError("INVALID_INPUT", message);
}

function placeholdersIn(tokens: Token[]): Placeholder[] {
  return tokens.flatMap((token, index): Placeholder[] => {
    if (token.kind !== "placeholder") return [];
    const near = (offset: number): string | undefined => tokens[index + offset]?.text.toUpperCase();
    if (near(-1) === "IN") return [{ ...token, membership: "bare" }];
    return [near(-1) === "(" && near(-2) === "IN" && near(1) === ")" ? { ...token, membership: "bracketed" } : token];
  });
}

function namedUses(placeholders: Placeholder[], parameters: Record<string, SqlParameter>): Use[] {
  return placeholders.flatMap((token): Use[] => {
    const name = NUMBERED.test(token.text) ? undefined : /^(?:%\(|[:@$])([^)]+)/.exec(token.text)?.[1];
    if (name === undefined) return [];
    if (Object.hasOwn(parameters, name)) return [[token, parameters[name] ?? null]];
    // A colon has other uses, as in Hive's struct<a :int>.
    if (!token.text.startsWith("%")) return [];
    throw invalid(`The SQL uses ${token.text}, but parameters has no ${name}.`);
  });
}

function positionalUses(placeholders: Placeholder[], parameters: SqlParameter[]): Use[] {
  // PostgreSQL has an operator ?, so that is a placeholder only where there is no other kind.
  const used = [NUMBERED, /^%s$/, /^\?$/]
    .map((style) => placeholders.filter(({ text }) => style.test(text)))
    .find((tokens) => tokens.length > 0);
  if (!used) return [];
  const numbered = NUMBERED.test(used[0]?.text ?? "");
  if (!numbered && used.length !== parameters.length) {
    throw invalid(
      `A statement has ${used.length} placeholders for ${parameters.length} parameters. Each statement takes the whole list: use names to give them different values.`,
    );
  }
  return used.map((token, index) => {
    const position = numbered ? Number(token.text.slice(1)) - 1 : index;
    if (position in parameters) return [token, parameters[position] ?? null];
    throw invalid(`The SQL uses ${token.text}, but there are ${parameters.length} parameters.`);
  });
}

/** SQLite would read one of its own placeholders that has no value as NULL. */
function refuseUnbound(placeholders: Placeholder[], uses: Use[]): void {
  const bound = new Set(uses.map(([token]) => token));
  const unbound = placeholders.find((token) => !bound.has(token) && !token.text.startsWith("%"));
  if (unbound) throw invalid(`The SQL has a placeholder, but parameters has no value for ${unbound.text}.`);
}

/** Python's drivers replace a placeholder inside quotes too, where here it would pass for text. */
function refuseQuoted(tokens: Token[], parameters: Record<string, SqlParameter>): void {
  const written = new Set(tokens.filter(({ kind }) => kind === "placeholder").map(({ text }) => text));
  for (const name of Object.keys(parameters)) {
    const placeholder = `%(${name})s`;
    if (written.has(placeholder) || written.has(`:${name}`)) continue;
    if (tokens.some(({ kind, text }) => kind === "quoted" && text.includes(placeholder))) {
      throw invalid(`${placeholder} is inside quotes, where it cannot be bound. Move it out, or use a template.`);
    }
  }
}

function write(sql: string, uses: Use[], binder: Binder): Statement {
  const { dialect } = binder.syntax;
  const values: SqlValue[] = [];
  const one = (value: SqlValue): string => binder.placeholder(values.push(value), value);
  const spread = (value: SqlValue): string =>
    Array.isArray(value) ? `(${value.map(spread).join(", ")})` : one(value ?? null);
  let text = "";
  let copied = 0;
  for (const [{ start, text: placeholder, membership }, given] of uses) {
    const value = boundValueOf(given, dialect);
    if (Array.isArray(value) && membership === "bare" && value.length === 0 && dialect !== "sqlite") {
      throw invalid(`The list for IN ${placeholder} is empty, which SQL does not allow.`);
    }
    // As JSON text, the list would match nothing.
    if (Array.isArray(value) && membership === "bracketed" && dialect !== "postgresql") {
      throw invalid(`${placeholder} is a list. Write IN ${placeholder}, without parentheses.`);
    }
    text += sql.slice(copied, start) + (membership === "bare" ? spread(value) : one(value));
    copied = start + placeholder.length;
  }
  return { text: text + sql.slice(copied), values };
}

/** Rewrites `%s`, `?`, `$1`, `%(name)s` and `:name` into the driver's own placeholders. */
export function bindAll(texts: string[], parameters: SqlParameters | undefined, binder: Binder): Statement[] {
  const given = parameters && Object.keys(parameters).length > 0 ? parameters : undefined;
  const isSqlite = binder.syntax.dialect === "sqlite";
  if (!given && !isSqlite) return texts.map((text) => ({ text, values: [] }));
  const parsed = texts.map((text) => {
    const tokens = [...tokensOf(text, binder.syntax)].filter(({ kind }) => kind !== "space" && kind !== "comment");
    const placeholders = placeholdersIn(tokens);
    const uses = Array.isArray(given) ? positionalUses(placeholders, given) : namedUses(placeholders, given ?? {});
    if (isSqlite) refuseUnbound(placeholders, uses);
    return { text, tokens, uses };
  });
  if (!Array.isArray(given))
    refuseQuoted(
      parsed.flatMap(({ tokens }) => tokens),
      given ?? {},
    );
  else if (parsed.every(({ uses }) => uses.length === 0)) {
    throw invalid("The SQL has no placeholder for its parameters. Write ?, %s or $1, without quotes around it.");
  }
  return parsed.map(({ text, uses }) => write(text, uses, binder));
}
