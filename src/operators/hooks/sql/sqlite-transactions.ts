import type { SqlSession, TransactionStep } from "./session.js";
import { tokensOf } from "./tokens.js";

type Transactional = Required<Pick<SqlSession, "execute" | "transaction">>;

/** Inside a transaction SQLite refuses the first, and ignores the second without a word. */
const NEEDS_NO_TRANSACTION = /^(VACUUM|PRAGMA FOREIGN_KEYS)\b/;

function firstWords(text: string): string {
  const words: string[] = [];
  for (const token of tokensOf(text, { dialect: "sqlite", backslashEscapes: false })) {
    if (token.kind === "word" && words.push(token.text) === 4) break;
  }
  return words.join(" ").toUpperCase();
}

function stepOf(words: string): TransactionStep | undefined {
  if (/^BEGIN\b/.test(words)) return "BEGIN";
  if (/^(COMMIT|END)\b/.test(words)) return "COMMIT";
  return /^ROLLBACK\b(?!.* TO\b)/.test(words) ? "ROLLBACK" : undefined;
}

/**
 * Lets a script have its own BEGIN and COMMIT inside our transaction, as PostgreSQL does. Ours begins with the first
 * statement that needs it, and again after the script has ended it.
 */
export function joiningTransactions({ execute, transaction }: Transactional): Transactional {
  let state: "none" | "wanted" | "open" = "none";
  return {
    async execute(statement, sink) {
      if (state === "none") return execute(statement, sink);
      const words = firstWords(statement.text);
      if (state === "wanted" && !NEEDS_NO_TRANSACTION.test(words)) {
        await transaction("BEGIN");
        state = "open";
      }
      const step = stepOf(words);
      if (!step) return execute(statement, sink);
      if (step === "BEGIN") return undefined;
      await transaction(step);
      state = "wanted";
      return undefined;
    },
    async transaction(step) {
      const wasOpen = state === "open";
      // A COMMIT that fails leaves the transaction open for the ROLLBACK that follows.
      if (step === "ROLLBACK") state = "none";
      if (wasOpen) await transaction(step);
      state = step === "BEGIN" ? "wanted" : "none";
    },
  };
}
