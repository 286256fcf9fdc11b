import type pg from "pg";
import { tokensOf } from "../../../../sql/lexer.js";
import type { SqlValue, Statement } from "../session.js";
import type { Wanted } from "./literals.js";

/** The driver reads the count of parameters as a signed 16-bit number. */
const MAX_PARAMETERS = 32_767;
const PREPARABLE = /^(select|insert|update|delete|merge|with|values|call)$/i;
/** The classes of error for text that cannot be prepared, unlike a cancellation or a lost link. */
const UNPREPARABLE = /^(0A|22|42)/;
const NO_TRANSACTION = "25P01";

/** By the type's id. */
const WANTED = new Map<number, Wanted | undefined>([
  [25, undefined],
  [1009, undefined],
  [114, "json"],
  [3802, "json"],
  [199, "json[]"],
  [3807, "json[]"],
]);

function dependsOnPlace(value: SqlValue): boolean {
  return Array.isArray(value) || ["number", "bigint", "boolean"].includes(typeof value);
}

function worthAsking({ text, values }: Statement): boolean {
  if (values.length > MAX_PARAMETERS || !values.some(dependsOnPlace)) return false;
  for (const token of tokensOf(text, { dialect: "postgresql", backslashEscapes: false })) {
    if (token.kind === "word") return PREPARABLE.test(token.text);
  }
  return false;
}

/** Has the statement parsed, and not run. */
function parameterTypes(client: pg.Client, text: string): Promise<number[]> {
  let types: number[] = [];
  const receive = ({ dataTypeIDs }: { dataTypeIDs: number[] }): void => {
    types = dataTypeIDs;
  };
  client.connection.on("parameterDescription", receive);
  return new Promise<number[]>((resolve, reject) => {
    client.query({
      submit(link: pg.Connection) {
        link.parse({ name: "", text, types: [] }, true);
        link.describe({ type: "S", name: "" }, true);
        link.sync();
      },
      handleRowDescription() {},
      handleReadyForQuery: () => resolve(types),
      handleError: (error: pg.DatabaseError) => (UNPREPARABLE.test(error.code ?? "") ? resolve([]) : reject(error)),
    });
  }).finally(() => client.connection.off("parameterDescription", receive));
}

/** A failure to parse must not abort the open transaction. */
async function underSavepoint<Value>(client: pg.Client, work: () => Promise<Value>): Promise<Value> {
  if (client.getTransactionStatus() === "I") return work();
  try {
    await client.query("SAVEPOINT dagwire_describe");
  } catch (error) {
    // Right after a failed COMMIT, the driver's status is out of date.
    if ((error as pg.DatabaseError).code === NO_TRANSACTION) return work();
    throw error;
  }
  const value = await work();
  await client.query("ROLLBACK TO dagwire_describe; RELEASE dagwire_describe");
  return value;
}

/** Asks the server what each value's place wants, because a JSON column refuses a bare 5, and `uuid[]` an ARRAY of text. */
export function describer(client: pg.Client): (statement: Statement) => Promise<(Wanted | undefined)[]> {
  let hasJson: boolean | undefined;
  /** Spares a loop of inserts. Any other statement may change a table, so it is forgotten then. */
  let last: { text: string; wanted: (Wanted | undefined)[] } | undefined;
  return async (statement) => {
    const { text } = statement;
    if (last?.text === text) return last.wanted;
    last = undefined;
    if (!worthAsking(statement)) return [];
    // Forks from before JSON may have no savepoints either.
    hasJson ??= (await client.query("SELECT 1 FROM pg_catalog.pg_type WHERE oid = 114")).rows.length > 0;
    if (!hasJson) return [];
    const types = await underSavepoint(client, () => parameterTypes(client, text));
    last = { text, wanted: types.map((type) => (WANTED.has(type) ? WANTED.get(type) : "other than text")) };
    return last.wanted;
  };
}
