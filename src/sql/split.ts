import { type SqlSyntax, type Token, tokenAt } from "./lexer.js";

const DELIMITER_LINE = /delimiter[ \t]+(\S+)[^\n]*/iy;
const GO_LINE = /(?<=^[ \t]*)go[ \t]*(?:--.*)?$/imy;
const ROUTINES = new Set(["TRIGGER", "PROCEDURE", "FUNCTION", "EVENT"]);
/** Blocks that close with `END <word>` and whose opening words are too common to count. */
const UNCOUNTED_BLOCKS = new Set(["IF", "LOOP", "WHILE", "REPEAT", "FOR"]);

/** Follows one statement, to know when a semicolon lies inside parentheses or the body of a routine. */
class Nesting {
  started = false;
  private parentheses = 0;
  private blocks = 0;
  private creates = false;
  private routine = false;
  private previous = "";

  get open(): boolean {
    return this.parentheses > 0 || this.blocks > 0;
  }

  add({ kind, text }: Token): void {
    if (kind === "space" || kind === "comment") return;
    // After these, `end` is the name of a column or a variable.
    const word = kind === "word" && this.previous !== "." && this.previous !== "@" ? text.toUpperCase() : "";
    if (text === "(") this.parentheses++;
    else if (text === ")") this.parentheses--;
    else if (!this.started) this.creates = word === "CREATE" || word === "ALTER";
    else if (this.parentheses === 0) this.addWord(word);
    this.previous = word || (kind === "symbol" ? text : "");
    this.started = true;
  }

  private addWord(word: string): void {
    const closing = this.previous === "END";
    if (this.creates && ROUTINES.has(word)) this.routine = true;
    else if (word === "ATOMIC" && this.previous === "NOT" && !this.routine) [this.routine, this.blocks] = [true, 1];
    else if (!this.routine) return;
    else if (word === "BEGIN" || (word === "CASE" && !closing)) this.blocks++;
    else if (word === "END") this.blocks--;
    else if (closing && UNCOUNTED_BLOCKS.has(word)) this.blocks++;
  }
}

function matchLine(pattern: RegExp, script: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(script);
}

/**
 * Splits a script as the database's own shell does: at semicolons, at MySQL's `DELIMITER`, and for SQL Server only at
 * `GO` lines, because its variables live for one batch. Parts that hold nothing but comments are dropped.
 */
export function splitScript(script: string, syntax: SqlSyntax): string[] {
  const statements: string[] = [];
  let delimiter = ";";
  let nesting = new Nesting();
  let start = 0;
  let at = 0;
  const cut = (separatorLength: number): void => {
    if (nesting.started) statements.push(script.slice(start, at).trim());
    at += separatorLength;
    start = at;
    nesting = new Nesting();
  };
  const separatorLength = (): number | undefined => {
    if (syntax.dialect === "mssql") return matchLine(GO_LINE, script, at)?.[0].length;
    const change = syntax.dialect === "mysql" && !nesting.started && matchLine(DELIMITER_LINE, script, at);
    if (change) {
      delimiter = change[1] as string;
      return change[0].length;
    }
    return script.startsWith(delimiter, at) && (delimiter !== ";" || !nesting.open) ? delimiter.length : undefined;
  };

  while (at < script.length) {
    const length = separatorLength();
    if (length) {
      cut(length);
      continue;
    }
    const token = tokenAt(script, at, syntax);
    nesting.add(token);
    // A delimiter such as $$ can be the tail of a word: END$$.
    const inside = token.kind === "word" ? token.text.indexOf(delimiter) : -1;
    at += inside > 0 ? inside : token.text.length;
  }
  cut(0);
  return statements;
}
