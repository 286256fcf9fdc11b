// What a statement is, from its words.
import { firstWords, type SqlSyntax, tokensOf } from "./lexer.js";
import { splitScript } from "./split.js";

export type TransactionStep = "BEGIN" | "COMMIT" | "ROLLBACK";

const MENTIONS_STEP = /\b(begin|start|autocommit|commit|end|rollback|abort)\b/i;
/** Any other word after BEGIN opens a block of code. */
const BEGINS =
  /^(BEGIN($| (WORK|TRAN|TRANSACTION|DEFERRED|IMMEDIATE|EXCLUSIVE|ISOLATION|READ|(NOT )?DEFERRABLE|NAME)\b)|START TRANSACTION\b)/;
const STOPS_AUTOCOMMIT = /^SET( SESSION| LOCAL)? AUTOCOMMIT (0|OFF|FALSE)\b/;
/** The session is still in a transaction after these. */
const GOES_ON = /^\w+( WORK| TRANSACTION)? (TO|AND CHAIN|PREPARED)\b/;

/** SQL Server needs no semicolons, so a step can be anywhere in a batch that does not define a routine. */
function lastStepOfBatch(words: string): TransactionStep | undefined {
  if (/^(CREATE|ALTER)( OR ALTER)? (PROC|TRIGGER)/.test(words)) return undefined;
  const steps = words.match(/\b(BEGIN(?=( DISTRIBUTED)? TRAN(SACTION)?\b)|COMMIT|ROLLBACK)\b/g);
  return steps?.at(-1) as TransactionStep | undefined;
}

/** Whether one statement begins or ends a transaction. */
export function stepOf(statement: string, syntax: SqlSyntax): TransactionStep | undefined {
  if (syntax.dialect === "mssql") return lastStepOfBatch(firstWords(statement, syntax, Number.POSITIVE_INFINITY));
  const words = firstWords(statement, syntax);
  if (BEGINS.test(words) || STOPS_AUTOCOMMIT.test(words)) return "BEGIN";
  if (GOES_ON.test(words)) return undefined;
  if (/^(ROLLBACK|ABORT)\b/.test(words)) return "ROLLBACK";
  const endCommits = syntax.dialect === "postgresql" || syntax.dialect === "sqlite";
  return /^COMMIT\b/.test(words) || (endCommits && /^END\b/.test(words)) ? "COMMIT" : undefined;
}

/** The same for each statement of a script that has a step. */
export function stepsIn(script: string, syntax: SqlSyntax): TransactionStep[] {
  if (!MENTIONS_STEP.test(script)) return [];
  return splitScript(script, syntax).flatMap((statement) => stepOf(statement, syntax) ?? []);
}

/** The index of the text that begins a transaction which the texts do not end. */
export function unendedBegin(texts: string[], syntax: SqlSyntax): number | undefined {
  let begun: number | undefined;
  for (const [index, text] of texts.entries()) {
    for (const step of stepsIn(text, syntax)) begun = step === "BEGIN" ? (begun ?? index) : undefined;
  }
  return begun;
}

/** For PostgreSQL's COPY with the client as its other end: which way the rows go. */
export function copyDirectionOf(statement: string, syntax: SqlSyntax): "FROM" | "TO" | undefined {
  if (syntax.dialect !== "postgresql" || firstWords(statement, syntax, 1) !== "COPY") return undefined;
  let depth = 0;
  let previous = "";
  for (const { kind, text } of tokensOf(statement, syntax)) {
    if (kind === "space" || kind === "comment") continue;
    if (previous === "FROM" || previous === "TO") return /^std(in|out)$/i.test(text) ? previous : undefined;
    depth += text === "(" ? 1 : text === ")" ? -1 : 0;
    previous = depth === 0 ? text.toUpperCase() : "";
  }
  return undefined;
}
