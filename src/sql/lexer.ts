// The one reader of SQL text. Templates quote by it and hooks split and bind by it, so they cannot disagree.
import type { SqlDialect } from "../../sdk/contract/quoting.js";

export interface SqlSyntax {
  dialect: SqlDialect;
  /** Whether `\` escapes inside ordinary string literals. */
  backslashEscapes: boolean;
  /** On MySQL, whether `"` quotes a name instead of a string. */
  ansiQuotes?: boolean;
}

export interface Quotes {
  /** Such as `'`, `E'`, `[` or `$body$`. */
  open: string;
  close: string;
  /** False for a quoted name. */
  isString: boolean;
  backslashEscapes: boolean;
  /** Whether the closing quote, written twice, stands for itself. */
  doubles: boolean;
}

export interface Token {
  /** MySQL runs the text of an executable comment, and its dumps are full of them. */
  kind: "space" | "comment" | "executable comment" | "quoted" | "word" | "placeholder" | "symbol";
  text: string;
  start: number;
  /** Of a quoted token. */
  quotes?: Quotes;
}

interface Grammar {
  /** What opens a quotation. */
  quote: RegExp;
  lineComment: RegExp;
  nestsComments?: true;
  placeholder?: RegExp;
}

const SPACE = /\s+/y;
const WORD = /[\w\u0080-\uffff][\w$\u0080-\uffff]*/y;
const PLACEHOLDER = /%s\b|%\(\w+\)s|\?|\$\d+|(?<![:\w]):[A-Za-z_]\w*/y;
const DASHES = /--[^\n]*/y;
const DASHES_UNTIL_RETURN = /--[^\n\r]*/y;
const DOLLAR_TAG = String.raw`\$(?:[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*)?\$`;

const GRAMMARS: Record<SqlDialect, Grammar> = {
  postgresql: {
    quote: new RegExp(`[Ee]?'|"|${DOLLAR_TAG}`, "y"),
    lineComment: DASHES_UNTIL_RETURN,
    nestsComments: true,
  },
  mysql: {
    // Dollars quote only the body of a routine. Elsewhere `$$` is likely to be a script's delimiter.
    quote: /['"`]|(?=\$)(?<=\bas\s+)\$\w*\$/iy,
    // The dashes need a space or a control character after them.
    lineComment: /(?:--(?![!-~\u0080-\uffff])|#)[^\n]*/y,
  },
  sqlite: { quote: /['"`[]/y, lineComment: DASHES, placeholder: /%s\b|%\(\w+\)s|\?\d*|[:@$#][\w$\u0080-\uffff]+/y },
  mssql: { quote: /['"[]/y, lineComment: DASHES, nestsComments: true },
  trino: { quote: /['"`]|\$\$/y, lineComment: DASHES_UNTIL_RETURN },
  hive: { quote: /['"`]/y, lineComment: DASHES },
  jdbc: { quote: new RegExp(`['"\`]|${DOLLAR_TAG}`, "y"), lineComment: DASHES },
};

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

function quotesOf(open: string, { dialect, backslashEscapes, ansiQuotes }: SqlSyntax): Quotes {
  if (open.startsWith("$")) return { open, close: open, isString: true, backslashEscapes: false, doubles: false };
  const close = open === "[" ? "]" : open.slice(-1);
  const isString = close === "'" || (close === '"' && !ansiQuotes && (dialect === "mysql" || dialect === "hive"));
  return {
    open,
    close,
    isString,
    backslashEscapes: isString && (backslashEscapes || /^e/i.test(open)),
    doubles: !(dialect === "sqlite" && open === "["),
  };
}

/** Whatever is left open runs to the end of the text, and the database names the fault. */
function endOfQuoted(text: string, start: number, { open, close, backslashEscapes, doubles }: Quotes): number {
  for (let at = start + open.length; at < text.length; at++) {
    if (backslashEscapes && text[at] === "\\") at++;
    else if (!text.startsWith(close, at)) continue;
    else if (doubles && text[at + 1] === close) at++;
    else return at + close.length;
  }
  return text.length;
}

function endOfBlockComment(text: string, start: number, { nestsComments }: Grammar): number {
  const marks = nestsComments ? /\/\*|\*\//g : /\*\//g;
  marks.lastIndex = start + 2;
  for (let depth = 1; depth > 0; ) {
    const mark = marks.exec(text);
    if (!mark) return text.length;
    depth += mark[0] === "/*" ? 1 : -1;
  }
  return marks.lastIndex;
}

/** Reads just enough of SQL to tell code from quotations and comments. */
export function tokenAt(text: string, start: number, syntax: SqlSyntax): Token {
  const grammar = GRAMMARS[syntax.dialect];
  const open = matchAt(grammar.quote, text, start);
  if (open) {
    const quotes = quotesOf(open, syntax);
    return { kind: "quoted", text: text.slice(start, endOfQuoted(text, start, quotes)), start, quotes };
  }
  if (text.startsWith("/*", start)) {
    const comment = text.slice(start, endOfBlockComment(text, start, grammar));
    const runs = syntax.dialect === "mysql" && /^\/\*M?!/.test(comment);
    return { kind: runs ? "executable comment" : "comment", text: comment, start };
  }
  const patterns = [
    ["space", SPACE],
    ["word", WORD],
    ["comment", grammar.lineComment],
    ["placeholder", grammar.placeholder ?? PLACEHOLDER],
  ] as const;
  for (const [kind, pattern] of patterns) {
    const found = matchAt(pattern, text, start);
    if (found) return { kind, text: found, start };
  }
  return { kind: "symbol", text: text.charAt(start), start };
}

export function* tokensOf(text: string, syntax: SqlSyntax, start = 0): Generator<Token> {
  for (let at = start; at < text.length; ) {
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
