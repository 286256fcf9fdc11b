import { commitRefused, isCommit } from "./postgresql-transactions.js";
import { DISCARD, type SqlSession, type SqlSyntax } from "./session.js";
import { tokensOf } from "./tokens.js";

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
      const words = [...tokensOf(statement.text, syntax)].flatMap(({ kind, text }) => (kind === "word" ? text : []));
      const said = words.join(" ").toUpperCase();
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
    const failed = await session.execute({ text: "SELECT 1", values: [] }, DISCARD).then(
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
