import type { SqlSyntax } from "../../../../sql/lexer.js";
import { stepsIn } from "../../../../sql/statements.js";
import { commitRefused, isCommit } from "../postgresql/transactions.js";
import { ask, type SqlSession } from "../session.js";

type Watched = Required<Pick<SqlSession, "execute" | "transaction" | "inTransaction">>;

const FAILED_TRANSACTION = "25P02";

/** JDBC cannot say whether a script has begun a transaction, so that is read from its words. */
export function watchingTransactions(session: Omit<Watched, "inTransaction">, syntax: SqlSyntax): Watched {
  let open = false;
  return {
    inTransaction: () => open,
    async execute(statement, sink) {
      const changed = await session.execute(statement, sink);
      const step = stepsIn(statement.text, syntax).at(-1);
      if (step) open = step === "BEGIN";
      return changed;
    },
    transaction(step) {
      open = false;
      return session.transaction(step);
    },
  };
}

/** PostgreSQL's driver passes off the rollback of a failed transaction as a commit. */
export function refusingFailedCommits(session: Watched): Watched {
  async function committing<Value>(commit: () => Promise<Value>): Promise<Value> {
    const failed = await ask(session.execute, "SELECT 1").then(
      () => false,
      (error) => error.code === FAILED_TRANSACTION,
    );
    const value = await commit();
    if (failed) throw commitRefused();
    return value;
  }
  return {
    ...session,
    execute(statement, sink) {
      const send = (): Promise<number | undefined> => session.execute(statement, sink);
      return isCommit(statement.text) ? committing(send) : send();
    },
    transaction: (step) =>
      step === "COMMIT" ? committing(() => session.transaction(step)) : session.transaction(step),
  };
}
