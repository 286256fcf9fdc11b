import type pg from "pg";
import { DagwireError } from "../../../../../sdk/contract/index.js";
import type { SqlSyntax } from "../../../../sql/lexer.js";
import { firstWords } from "../../../../sql/lexer.js";
import { splitScript } from "../../../../sql/split.js";
import { NEEDS_AUTOCOMMIT, type SqlSession } from "../session.js";

/** The code of "there is already a transaction in progress", and of "cannot run inside a transaction block". */
export const ACTIVE_TRANSACTION = "25001";
/** A procedure tried to commit. */
const INVALID_TERMINATION = "2D000";
const SYNTAX: SqlSyntax = { dialect: "postgresql", backslashEscapes: false };

type Transactional = Required<Pick<SqlSession, "execute" | "transaction" | "inTransaction">>;

export function isCommit(text: string): boolean {
  return /^(COMMIT|END)\b/.test(firstWords(text, SYNTAX));
}

export function commitRefused(): DagwireError {
  return new DagwireError("CONFLICT", "A statement failed, so the transaction was rolled back.");
}

function needsNoTransaction(error: unknown): boolean {
  const { code } = error as pg.DatabaseError;
  return code === ACTIVE_TRANSACTION || code === INVALID_TERMINATION;
}

/** Begins our transaction again after a script's own COMMIT, so that a later error still takes back what followed. */
export function resumingTransactions(client: pg.Client, execute: SqlSession["execute"]): Transactional {
  let wanted = false;
  const inTransaction = (): boolean => client.getTransactionStatus() !== "I";
  /** The driver reports an error before it has read the session's new status. */
  const rethrowWithStatus = async (error: unknown): Promise<never> => {
    await client.query("").catch(() => {});
    throw error;
  };
  const rethrowWithAdvice = (error: Error): never => {
    // The same code is given for a SET TRANSACTION that comes too late.
    const advise = wanted && needsNoTransaction(error) && !error.message.includes("SET TRANSACTION");
    if (advise) error.message += `\n${NEEDS_AUTOCOMMIT}`;
    throw error;
  };
  return {
    inTransaction,
    async execute(statement, sink) {
      const send = (): Promise<number | undefined> => execute(statement, sink).catch(rethrowWithStatus);
      if (client.getTransactionStatus() === "E" && isCommit(statement.text)) {
        // The server answers that with a rollback, and no error.
        await client.query("ROLLBACK");
        throw commitRefused();
      }
      if (!wanted || inTransaction()) return send().catch(rethrowWithAdvice);
      await client.query("BEGIN");
      return send().catch(async (error) => {
        // Scripts write `COMMIT; VACUUM` to get out of the transaction.
        // Of several statements, some may be committed already.
        if (!needsNoTransaction(error) || splitScript(statement.text, SYNTAX).length > 1) rethrowWithAdvice(error);
        await client.query("ROLLBACK");
        return send();
      });
    },
    async transaction(step) {
      wanted = step === "BEGIN";
      if (!wanted && !inTransaction()) return;
      const { command } = await client.query(step).catch(rethrowWithStatus);
      if (command !== step) throw commitRefused();
    },
  };
}
