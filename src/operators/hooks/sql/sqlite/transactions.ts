import { DagwireError } from "../../../../../sdk/contract/index.js";
import type { SqlSyntax } from "../../../../sql/lexer.js";
import { firstWords } from "../../../../sql/lexer.js";
import { stepOf, type TransactionStep } from "../../../../sql/statements.js";
import { ask, NEEDS_AUTOCOMMIT, type SqlSession } from "../session.js";

type Transactional = Required<Pick<SqlSession, "execute" | "transaction" | "rolledBack">>;

const SYNTAX: SqlSyntax = { dialect: "sqlite", backslashEscapes: false };
/** Inside a transaction SQLite refuses the first, and ignores the second without a word. */
const NEEDS_NO_TRANSACTION = /^(VACUUM|PRAGMA FOREIGN_KEYS)\b/;
const REFUSED_IN_TRANSACTION = /^(VACUUM|DETACH)\b/;
const FOREIGN_KEYS_SETTING = /foreign_keys\s*[=(]\s*['"]?(\w+)/i;
const FOLLOWS_FOREIGN_KEYS = /^(INSERT|REPLACE|UPDATE|DELETE|WITH|DROP|ALTER)\b/;
const SETTING_IGNORED = "SQLite ignores PRAGMA foreign_keys inside a transaction. Put it first, or after a COMMIT.";

/** What the statement sets `foreign_keys` to, if it does. */
function foreignKeysOf(words: string, text: string): number | undefined {
  const value = words.startsWith("PRAGMA FOREIGN_KEYS") ? FOREIGN_KEYS_SETTING.exec(text)?.[1] : undefined;
  return value === undefined ? undefined : Number(/^(on|yes|true|0*[1-9]\d*)$/i.test(value));
}

/**
 * Lets a script have its own BEGIN and COMMIT inside our transaction, as PostgreSQL does. Ours begins with the first
 * statement that needs it, and again after the script has ended it.
 */
export function joiningTransactions({ execute, transaction }: Omit<Transactional, "rolledBack">): Transactional {
  let state: "none" | "wanted" | "open" = "none";
  /** A change of `foreign_keys` that must wait for the transaction's end. */
  let postponed: number | undefined;

  async function end(step: TransactionStep): Promise<void> {
    await transaction(step);
    if (postponed !== undefined) await ask(execute, `PRAGMA foreign_keys = ${postponed}`);
    postponed = undefined;
  }

  return {
    async execute(statement, sink) {
      if (state === "none") return execute(statement, sink);
      const words = firstWords(statement.text, SYNTAX);
      if (state === "wanted") {
        if (NEEDS_NO_TRANSACTION.test(words)) return execute(statement, sink);
        await transaction("BEGIN");
        state = "open";
      }
      const step = stepOf(statement.text, SYNTAX);
      if (step === "BEGIN") return undefined;
      if (step) {
        await end(step);
        state = "wanted";
        return undefined;
      }
      const setting = foreignKeysOf(words, statement.text);
      if (setting !== undefined)
        postponed = setting === (await ask(execute, "PRAGMA foreign_keys")) ? undefined : setting;
      if (postponed !== undefined && FOLLOWS_FOREIGN_KEYS.test(words)) {
        throw new DagwireError("INVALID_INPUT", SETTING_IGNORED);
      }
      return execute(statement, sink).catch((error) => {
        if (REFUSED_IN_TRANSACTION.test(words)) error.message += `\n${NEEDS_AUTOCOMMIT}`;
        throw error;
      });
    },
    async transaction(step) {
      const wasOpen = state === "open";
      // A COMMIT that fails leaves the transaction open for the ROLLBACK that follows.
      if (step === "ROLLBACK") state = "none";
      if (wasOpen) await end(step);
      state = step === "BEGIN" ? "wanted" : "none";
    },
    // BEGIN is refused while the transaction lives. If it is not, it gives our ROLLBACK something to end.
    rolledBack: () =>
      state === "open" &&
      ask(execute, "BEGIN").then(
        () => true,
        () => false,
      ),
  };
}
