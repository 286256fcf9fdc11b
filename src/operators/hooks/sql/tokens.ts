import type { SqlSyntax } from "./session.js";

export interface Token {
  kind: "space" | "comment" | "quoted" | "word" | "placeholder" | "symbol";
  text: string;
  start: number;
}

const SPACE = /\s+/y;
const WORD = /[\w\u0080-\uffff][\w$\u0080-\uffff]*/y;
const PLACEHOLDER = /%s\b|%\(\w+\)s|\?|\$\d+|(?<![:\w]):[A-Za-z_]\w*/y;
const SQLITE_PLACEHOLDER = /%s\b|%\(\w+\)s|\?\d*|[:@$#][\w$\u0080-\uffff]+/y;
const DOLLAR_QUOTE = /\$(?:[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*)?\$/y;
/** MySQL takes one only as the body of a routine. Elsewhere `$$` is likely to be a script's delimiter. */
const DOLLAR_BODY = /(?<=\bas\s+)\$\w*\$/iy;
const DOLLAR_QUOTES: Partial<Record<SqlSyntax["dialect"], RegExp>> = {
  postgresql: DOLLAR_QUOTE,
  jdbc: DOLLAR_QUOTE,
  trino: DOLLAR_QUOTE,
  mysql: DOLLAR_BODY,
};
const LINE_COMMENT = /--[^\n]*/y;
const LINE_COMMENTS: Partial<Record<SqlSyntax["dialect"], RegExp>> = {
  // The dashes need a space or a control character after them.
  mysql: /(?:--(?![!-~\u0080-\uffff])|#)[^\n]*/y,
  postgresql: /--[^\n\r]*/y,
  trino: /--[^\n\r]*/y,
};

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

/** Whatever is left open runs to the end of the text, and the database names the fault. */
function endOfQuoted(text: string, start: number, close: string, escapes: boolean): number {
  for (let at = start + 1; at < text.length; at++) {
    if (escapes && text[at] === "\\") at++;
    else if (text[at] === close && text[++at] !== close) return at;
  }
  return text.length;
}

function endOfBlockComment(text: string, start: number, nests: boolean): number {
  const marks = nests ? /\/\*|\*\//g : /\*\//g;
  marks.lastIndex = start + 2;
  for (let depth = 1; depth > 0; ) {
    const mark = marks.exec(text);
    if (!mark) return text.length;
    depth += mark[0] === "/*" ? 1 : -1;
  }
  return marks.lastIndex;
}

function endOfQuotation(text: string, at: number, syntax: SqlSyntax): number | undefined {
  const { dialect, backslashEscapes, ansiQuotes } = syntax;
  const first = text[at];
  if (first === "'") return endOfQuoted(text, at, first, backslashEscapes);
  if (first === '"') {
    return endOfQuoted(text, at, first, backslashEscapes && !ansiQuotes && ["mysql", "hive"].includes(dialect));
  }
  if (first === "`" && dialect !== "postgresql") return endOfQuoted(text, at, first, false);
  if (first === "[" && ["mssql", "sqlite"].includes(dialect)) return endOfQuoted(text, at, "]", false);
  if ((first === "E" || first === "e") && text[at + 1] === "'" && dialect === "postgresql") {
    return endOfQuoted(text, at + 1, "'", true);
  }
  const opening = first === "$" && DOLLAR_QUOTES[dialect];
  const tag = opening && matchAt(opening, text, at);
  if (!tag) return undefined;
  const close = text.indexOf(tag, at + tag.length);
  return close < 0 ? text.length : close + tag.length;
}

/** Reads just enough of SQL to tell code from quotations and comments. */
export function tokenAt(text: string, start: number, syntax: SqlSyntax): Token {
  const { dialect } = syntax;
  const quotationEnd = endOfQuotation(text, start, syntax);
  if (quotationEnd) return { kind: "quoted", text: text.slice(start, quotationEnd), start };
  if (text.startsWith("/*", start)) {
    const comment = text.slice(start, endOfBlockComment(text, start, ["postgresql", "mssql"].includes(dialect)));
    // MySQL executes the text of /*! ... */, and its dumps are full of them.
    return { kind: dialect === "mysql" && /^\/\*M?!/.test(comment) ? "quoted" : "comment", text: comment, start };
  }
  const patterns = [
    ["space", SPACE],
    ["word", WORD],
    ["comment", LINE_COMMENTS[dialect] ?? LINE_COMMENT],
    ["placeholder", dialect === "sqlite" ? SQLITE_PLACEHOLDER : PLACEHOLDER],
  ] as const;
  for (const [kind, pattern] of patterns) {
    const found = matchAt(pattern, text, start);
    if (found) return { kind, text: found, start };
  }
  return { kind: "symbol", text: text.charAt(start), start };
}

export function* tokensOf(text: string, syntax: SqlSyntax): Generator<Token> {
  for (let at = 0; at < text.length; ) {
    const token = tokenAt(text, at, syntax);
    yield token;
    at += token.text.length;
  }
}

/** A statement's opening words in upper case, which tell what kind it is. */
export function firstWords(text: string, syntax: SqlSyntax, count = 4): string {
  const words: string[] = [];
  for (const token of tokensOf(text, syntax)) {
    if (token.kind === "word" && words.push(token.text) === count) break;
  }
  return words.join(" ").toUpperCase();
}
