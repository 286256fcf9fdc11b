import type pg from "pg";
import { DagwireError } from "../../../../sdk/contract/index.js";
import type { SqlSession, SqlSyntax } from "./session.js";
import { splitScript } from "./split.js";

/** The code of "there is already a transaction in progress", and of "cannot run inside a transaction block". */
export const ACTIVE_TRANSACTION = "25001";
/** A procedure tried to commit. */
const INVALID_TERMINATION = "2D000";
const SYNTAX: SqlSyntax = { dialect: "postgresql", backslashEscapes: false };

type Transactional = Required<Pick<SqlSession, "execute" | "transaction" | "inTransaction">>;

/** Begins our transaction again after a script's own COMMIT, so that a later error still takes back what followed. */
export function resumingTransactions(client: pg.Client, execute: SqlSession["execute"]): Transactional {
  let wanted = false;
  const inTransaction = (): boolean => client.getTransactionStatus() !== "I";
  /** The driver reports an error before it has read the session's new status. */
  const rethrowWithStatus = async (error: unknown): Promise<never> => {
    await client.query("").catch(() => {});
    throw error;
  };
  return {
    inTransaction,
    async execute(statement, sink) {
      const send = (): Promise<number | undefined> => execute(statement, sink).catch(rethrowWithStatus);
      if (!wanted || inTransaction()) return send();
      await client.query("BEGIN");
      return send().catch(async (error) => {
        // Scripts write `COMMIT; VACUUM` to get out of the transaction.
        const needsNone = error.code === ACTIVE_TRANSACTION || error.code === INVALID_TERMINATION;
        // Of several statements, some may be committed already.
        if (!needsNone || splitScript(statement.text, SYNTAX).length > 1) throw error;
        await client.query("ROLLBACK");
        return send();
      });
    },
    async transaction(step) {
      wanted = step === "BEGIN";
      if (!wanted && !inTransaction()) return;
      const { command } = await client.query(step).catch(rethrowWithStatus);
      if (command !== step)
        throw new DagwireError("CONFLICT", "A statement failed, so the transaction was rolled back.");
    },
  };
}
