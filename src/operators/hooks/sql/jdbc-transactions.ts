import { commitRefused, isCommit } from "./postgresql-transactions.js";
import { ask, type SqlSession, type SqlSyntax } from "./session.js";
import { firstWords } from "./tokens.js";

type Watched = Required<Pick<SqlSession, "execute" | "transaction" | "inTransaction">>;

const FAILED_TRANSACTION = "25P02";
const MENTIONS_STEP = /\b(BEGIN|START|COMMIT|ROLLBACK|END|ABORT)\b/i;
const BEGINS = /^(BEGIN|START TRANSACTION)\b/;
/** A text that opens with BEGIN and has an END is a block of code. */
const ENDS = /^(END|ABORT)\b|^BEGIN\b.* END\b|\bCOMMIT\b|\bROLLBACK\b(?!( \w+)? TO\b)/;

/** JDBC cannot say whether a script has begun a transaction, so that is read from its words. */
export function watchingTransactions(session: Omit<Watched, "inTransaction">, syntax: SqlSyntax): Watched {
  let open = false;
  return {
    inTransaction: () => open,
    async execute(statement, sink) {
      const changed = await session.execute(statement, sink);
      if (!MENTIONS_STEP.test(statement.text)) return changed;
      const said = firstWords(statement.text, syntax, Number.POSITIVE_INFINITY);
      open = (open || BEGINS.test(said)) && !ENDS.test(said);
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
