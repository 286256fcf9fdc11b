import type { SqlDialect } from "../../../sdk/contract/quoting.js";
import { type Quotes, type SqlSyntax, type Token, tokensOf } from "../../sql/lexer.js";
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

/** In a dialect that we do not know, these may open a quotation or a comment. */
const DIFFERS = /[`[#]|[\p{L}\p{N}_\0]*\$|\/\/|n?q'|--\S/iuy;
/** The lexer reads a value as a letter, which is the most that a value outside quotes may be. */
const LETTER = "\uffff";

/** Chooses each value's encoding by the token that it lies in. */
class SqlQuoter {
  private lost: Encoder | undefined;
  private readonly dialect: SqlDialect;

  constructor(
    private readonly draft: Draft,
    private readonly syntax: SqlSyntax,
    /** The position after which a script may have changed the session's mode. */
    private readonly modeKnownUntil: number,
  ) {
    this.dialect = syntax.dialect;
  }

  private loseTrack(construct: string): void {
    this.lost ??= only(`in or after ${construct}`, BIND, INERT);
  }

  private fill({ start, text }: Token, encoderAt: (at: number) => Encoder): void {
    if (text.includes(LETTER)) this.draft.fill(start, start + text.length, (at) => this.lost ?? encoderAt(at));
  }

  /** `shape` is the skeleton, or its beginning, with a letter for each value. */
  scan(shape: string, start = 0): void {
    for (const token of tokensOf(shape, this.syntax, start)) {
      if (this.dialect === "jdbc" && this.draft.match(DIFFERS, token.start))
        this.loseTrack("syntax that differs between databases");
      if (token.kind === "comment" || token.kind === "executable comment") this.comment(token);
      else if (token.quotes?.open.startsWith("$")) this.dollarQuoted(token, token.quotes, shape);
      else if (token.quotes) this.quoted(token, token.quotes);
      else this.fill(token, (at) => this.bare(at));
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
        // On MySQL, the space that follows would make a comment of the dashes.
        if (value.startsWith("-") && before === "--")
          refuse("that is negative, after two dashes", "Put it in parentheses");
        // Two minus signs in a row would start a comment.
        return value.startsWith("-") && /[^\s(,]$/.test(before) ? ` ${value}` : value;
      } else if (value === "" && this.draft.match(/\0[\p{L}_]/uy, at)) return value;
      return refuse(
        "outside quotes that is neither a number nor a plain name",
        `Put it in single quotes, or p${BIND.slice(1)}`,
      );
    };
  }

  private comment(token: Token): void {
    const { dialect } = this;
    if (token.text.startsWith("/*")) {
      // MySQL runs what is in these.
      if (dialect === "mysql" && this.draft.match(/\/\*(M?!|[+\0]|M\0)/y, token.start))
        this.loseTrack("an executable comment");
      // The engines behind these dialects disagree on whether comments nest.
      if ((dialect === "hive" || dialect === "jdbc") && token.text.includes("/*", 2))
        this.loseTrack("a comment inside a comment");
    } else if (token.text.includes("\r") || (dialect === "hive" && token.text.endsWith("\\"))) {
      this.loseTrack("a comment whose end is unclear");
    }
    this.fill(token, () => defused);
  }

  private quoted(token: Token, { open, close, isString, doubles, backslashEscapes: backslashes }: Quotes): void {
    const { draft, dialect } = this;
    const { text: literal, start } = token;
    const before = draft.before(start);
    const prefix = /(?<![\p{L}\p{N}_$])(u&|r)$/iu.exec(before)?.[0].toLowerCase();
    if (dialect === "jdbc" && literal.includes("\\")) this.loseTrack("a backslash, which differs between databases");
    const followsMode = open === "'" || (open === '"' && dialect === "mysql");
    const modeUnknown = followsMode && start > this.modeKnownUntil;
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
    this.fill(token, (at) => {
      if (backslashes && draft.afterBackslash(at)) refuse("right after a backslash", "Double the backslash");
      return restricted ? only(restricted, BIND, INERT) : encode;
    });
    // A string on the next line continues this one, in its mode.
    if (/^e/i.test(open) && draft.match(/(?:\s|--[^\n]*\n)+'/y, start + literal.length))
      this.loseTrack("a continued E'...' string");
  }

  private dollarQuoted(token: Token, { open: tag }: Quotes, shape: string): void {
    const { draft, dialect } = this;
    if (tag.includes(LETTER)) refuse("that touches a quote or a dollar sign", "Put a space between them");
    // MariaDB has no such quotes, and reads on.
    if (dialect === "mysql") this.loseTrack("dollar-quoted code");
    const before = draft.before(token.start);
    const start = token.start + tag.length;
    const end = token.start + token.text.length - (token.text.slice(tag.length).endsWith(tag) ? tag.length : 0);
    // On Trino they hold only the body of a function in another language.
    const isCode = dialect === "trino" || RUNS_STRING.test(before) || /\b(as|language\s+\w+)\s*$/i.test(before);
    if (
      isCode &&
      dialect === "postgresql" &&
      !this.lost &&
      !/\blanguage\s+(?!'?(plpgsql|sql)\b)\S/i.test(draft.skeleton)
    ) {
      new SqlQuoter(draft, this.syntax, this.modeKnownUntil).scan(shape.slice(0, end), start);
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
  }
}

export function quoteSql(
  draft: Draft,
  dialect: SqlDialect,
  backslashEscapes = dialect === "mysql" || dialect === "hive",
  ansiQuotes = false,
  changed = false,
): void {
  const { skeleton } = draft;
  const modeKnownUntil = changed ? -1 : (SETS_MODE.exec(skeleton)?.index ?? skeleton.length);
  new SqlQuoter(draft, { dialect, backslashEscapes, ansiQuotes }, modeKnownUntil).scan(
    skeleton.replaceAll(HOLE, LETTER),
  );
}
