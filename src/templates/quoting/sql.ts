import type { SqlDialect } from "../../../sdk/contract/quoting.js";
import { unicodeEscape } from "../python/json.js";
import { type Draft, defused, type Encoder, HOLE, only, refuse } from "./draft.js";

const BIND = 'Pass it in "parameters"';
const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;
const IDENTIFIER = /^[\p{L}_][\p{L}\p{N}_]*(\.[\p{L}_][\p{L}\p{N}_]*)*$/u;
/** Names, numbers and dates: harmless whether or not they turn out to be inside quotes. */
const INERT = /^[\p{L}\p{N}_]+([.:+-][\p{L}\p{N}_]+)*$/u;
const WORD_END = /[\p{L}\p{N}_$\0]$/u;
/** What comes before a string that the database runs as code. */
const RUNS_STRING =
  /\b(do|execute(\s+immediate)?|exec|sp_executesql|prepare\s+\w+\s+from|(function|procedure|library)\b[^;]*\bas)\s*\(?\s*[ne]?$/i;
/** After this, a script may read a backslash in another way than the session did at its start. */
export const SETS_MODE = /\b(sql_mode|standard_conforming_strings)(["`]?\s*(:?=|to\b)|'\s*,)/i;

interface Mode {
  backslashEscapes: boolean;
  ansiQuotes: boolean;
  /** By an earlier script. */
  changed: boolean;
}

interface Grammar {
  lineComment: RegExp;
  /** The quotes other than `'`. */
  quotes: string;
  /** Undefined where the engines behind a dialect disagree. */
  nestsComments: boolean | undefined;
}

const DASHES = /--[^\n]*/y;
const GRAMMARS: Record<SqlDialect, Grammar> = {
  postgresql: { lineComment: DASHES, quotes: '"', nestsComments: true },
  mysql: { lineComment: /(?:#|--(?![\0!-~\u0080-\uffff]))[^\n]*/y, quotes: '"`', nestsComments: false },
  sqlite: { lineComment: DASHES, quotes: '"`[', nestsComments: false },
  mssql: { lineComment: DASHES, quotes: '"[', nestsComments: true },
  trino: { lineComment: DASHES, quotes: '"', nestsComments: false },
  hive: { lineComment: DASHES, quotes: '"`', nestsComments: undefined },
  jdbc: { lineComment: DASHES, quotes: '"', nestsComments: undefined },
};

class SqlScanner {
  private at: number;
  private lost: Encoder | undefined;
  private readonly grammar: Grammar;
  private readonly modeKnownUntil: number;

  constructor(
    private readonly draft: Draft,
    private readonly dialect: SqlDialect,
    private readonly mode: Mode,
    start: number,
    private readonly end: number,
  ) {
    this.grammar = GRAMMARS[dialect];
    this.modeKnownUntil = mode.changed ? -1 : (SETS_MODE.exec(draft.skeleton)?.index ?? end);
    this.at = start;
  }

  private loseTrack(construct: string): void {
    this.lost ??= only(`in or after ${construct}`, BIND, INERT);
  }

  /** Moves past `length` characters and encodes the values among them. */
  private consume(length: number, encoderAt: (at: number) => Encoder): void {
    const start = this.at;
    this.at = Math.min(this.end, start + length);
    this.draft.fill(start, this.at, (at) => this.lost ?? encoderAt(at));
  }

  scan(): void {
    const { draft, dialect, grammar } = this;
    while (this.at < this.end) {
      const char = draft.skeleton[this.at] ?? "";
      const comment = draft.match(grammar.lineComment, this.at)?.[0];
      if (dialect === "jdbc" && draft.match(/[`[#$]|\/\/|\bn?q'|--\S/iy, this.at))
        this.loseTrack("syntax that differs between databases");
      if (dialect === "mysql" && char === "$" && draft.match(/(?<=\bas\s+)\$\w*\$/iy, this.at))
        this.loseTrack("dollar-quoted code");
      if (comment) {
        if (/\r|\\$/.test(comment) && (dialect === "hive" || comment.includes("\r")))
          this.loseTrack("a comment whose end is unclear");
        this.consume(comment.length, () => defused);
      } else if (draft.match(/\/\*/y, this.at)) this.blockComment();
      else if (char === "'" || grammar.quotes.includes(char)) this.quoted(char);
      else if (!(char === "$" && dialect === "postgresql" && this.dollarQuoted()))
        this.consume(1, (at) => this.bare(at));
    }
  }

  private bare(at: number): Encoder {
    const before = this.draft.before(at, 2);
    return (value) => {
      // It could become the prefix of a string, as in E'...', or the tag of a dollar quote.
      if (before.endsWith("$") || this.draft.match(/[\w\0]*&?['$]/y, at))
        refuse("that touches a quote or a dollar sign", "Put a space between them");
      if (WORD_END.test(before) && !before.endsWith(HOLE)) {
        if (value === "" || /^[\p{L}\p{N}_]+$/u.test(value) || IDENTIFIER.test(value)) return value;
      } else if (IDENTIFIER.test(value) || NUMBER.test(value)) {
        // Two minus signs in a row would start a comment.
        return value.startsWith("-") && /[^\s(,]$/.test(before) ? ` ${value}` : value;
      } else if (value === "" && this.draft.match(/\0[\p{L}_]/uy, at)) return value;
      return refuse(
        "outside quotes that is neither a number nor a plain name",
        `Put it in single quotes, or p${BIND.slice(1)}`,
      );
    };
  }

  private blockComment(): void {
    const { draft, grammar } = this;
    // MySQL runs what is in these.
    if (this.dialect === "mysql" && draft.match(/\/\*(M?!|[+\0]|M\0)/y, this.at))
      this.loseTrack("an executable comment");
    const marks = /\/\*(?!\/)|\*\//g;
    const nestedMarks = /\/\*|\*\//g;
    const pattern = grammar.nestsComments === false ? marks : nestedMarks;
    pattern.lastIndex = this.at + 2;
    let depth = 1;
    while (depth > 0) {
      const mark = pattern.exec(draft.skeleton)?.[0];
      if (mark === "/*" && grammar.nestsComments === undefined) this.loseTrack("a comment inside a comment");
      depth += mark === undefined ? -depth : mark === "*/" ? -1 : grammar.nestsComments ? 1 : 0;
    }
    this.consume((pattern.lastIndex || this.end) - this.at, () => defused);
  }

  private quoted(open: string): void {
    const { draft, dialect } = this;
    const close = open === "[" ? "]" : open;
    const before = draft.before(this.at);
    const prefix = /(?<![\p{L}\p{N}_$])(e|u&|r)$/iu.exec(before)?.[0].toLowerCase();
    const isString =
      open === "'" || (open === '"' && !this.mode.ansiQuotes && (dialect === "mysql" || dialect === "hive"));
    const isEscapeString = dialect === "postgresql" && open === "'" && prefix === "e";
    const backslashes = isString && (this.mode.backslashEscapes || isEscapeString);
    const doubles = !(dialect === "sqlite" && open === "[");
    const body = `[^\\${close}${backslashes ? "\\\\" : ""}]+${backslashes ? "|\\\\." : ""}${doubles ? `|\\${close}{2}` : ""}`;
    const literal = draft.match(new RegExp(`.(?:${body})*\\${close}?`, "sy"), this.at)?.[0] ?? open;
    if (dialect === "jdbc" && literal.includes("\\")) this.loseTrack("a backslash, which differs between databases");
    const followsMode = open === "'" ? !isEscapeString : open === '"' && dialect === "mysql";
    const modeUnknown = followsMode && this.at > this.modeKnownUntil;
    if (modeUnknown && literal.includes("\\")) this.loseTrack("a backslash that follows a change of the SQL mode");
    if (dialect === "hive" && prefix === "r") this.loseTrack("a raw string");

    const encode: Encoder = (value) => {
      if (dialect === "hive" && isString) return value.replace(/[\\'"]/g, "\\$&").replace(/[${;\n\r]/g, unicodeEscape);
      if (
        (dialect === "jdbc" && value.includes("\\")) ||
        (dialect === "hive" && /[${]/.test(value)) ||
        (!doubles && value.includes(close))
      ) {
        refuse(`with this character between ${open} and ${close}`, BIND);
      }
      if (modeUnknown && value.includes("\\")) refuse("with a backslash, after a change of the SQL mode,", BIND);
      const doubled = value.replaceAll(close, close + close);
      // SQL Server reads a backslash before a line break as a continuation, and drops both.
      if (dialect === "mssql" && isString) return doubled.replace(/\\(\r?\n)/g, "\\\\$1$1");
      return backslashes ? doubled.replaceAll("\\", "\\\\") : doubled;
    };
    const restricted =
      prefix === "u&"
        ? "in a Unicode-escaped string"
        : isString && RUNS_STRING.test(before) && "in a string that is run as SQL";
    this.consume(literal.length, (at) => {
      if (backslashes && draft.afterBackslash(at)) refuse("right after a backslash", "Double the backslash");
      return restricted ? only(restricted, BIND, INERT) : encode;
    });
    // A string on the next line continues this one, in its mode.
    if (isEscapeString && draft.match(/(?:\s|--[^\n]*\n)+'/y, this.at)) this.loseTrack("a continued E'...' string");
  }

  private dollarQuoted(): boolean {
    const { draft } = this;
    const before = draft.before(this.at);
    const tag = draft.match(/\$(?:[\p{L}_][\p{L}\p{N}_]*)?\$/uy, this.at)?.[0];
    if (!tag || /[\p{L}_][\p{L}\p{N}_$]*$/u.test(before)) return false;
    const start = this.at + tag.length;
    const closing = draft.skeleton.indexOf(tag, start);
    const end = closing < 0 ? this.end : Math.min(closing, this.end);
    const isCode = RUNS_STRING.test(before) || /\b(as|language\s+\w+)\s*$/i.test(before);
    if (isCode && !this.lost && !/\blanguage\s+(?!'?(plpgsql|sql)\b)\S/i.test(draft.skeleton)) {
      new SqlScanner(draft, this.dialect, this.mode, start, end).scan();
    } else {
      // Quotes inside suggest that the text is code for something else.
      const unclear = isCode || draft.skeleton.slice(start, end).includes("'");
      draft.fill(
        start,
        end,
        () => this.lost ?? (unclear ? only("in dollar-quoted code", BIND, INERT) : (value) => value),
      );
    }
    if ((draft.text(start, end) + tag).indexOf(tag) < draft.text(start, end).length)
      refuse(`that would close ${tag}`, "Use single quotes");
    this.at = end + tag.length;
    return true;
  }
}

export function quoteSql(
  draft: Draft,
  dialect: SqlDialect,
  backslashEscapes = dialect === "mysql" || dialect === "hive",
  ansiQuotes = false,
  changed = false,
): void {
  new SqlScanner(draft, dialect, { backslashEscapes, ansiQuotes, changed }, 0, draft.skeleton.length).scan();
}
