import { DagwireError } from "../../../sdk/contract/index.js";
import type { Table } from "../batch.js";
import { TABLES } from "../generated/rows.js";
import type { Reader } from "../reader.js";
import { all, column, type Numeric, raw, sql } from "./planner/sql.js";
import { Statements } from "./planner/statements.js";

export { leftBehind } from "./planner/large-values.js";

const PART_LENGTH = 512 * 1024;

/** A column that a list left in the store. `key` holds the values of its row's primary key. */
export interface ColumnAddress {
  table: Table;
  key: (string | number)[];
  name: string;
  bytes: number;
}

/** Prisma reads a column only whole, and one from before the value store may hold 16 MiB. */
export class ColumnQueries {
  readonly #statements: Statements;

  constructor(db: Reader) {
    this.#statements = new Statements(db);
  }

  /** Its text, part by part. It fails if the column has changed since it was listed. */
  async *stream({ table, key, name, bytes }: ColumnAddress): AsyncGenerator<string> {
    const ofRow = all(TABLES[table].key.map((part, index) => sql`${column(part)} = ${key[index]}`));
    for (let from = 1, left = bytes; left > 0; from += PART_LENGTH) {
      const [found] = await this.#statements.run<{ text: string; bytes: Numeric | null }>(
        sql`SELECT substr(${column(name)}, CAST(${from} AS INTEGER), ${raw(`${PART_LENGTH}`)}) AS text,
          octet_length(${column(name)}) AS bytes FROM ${raw(`"${TABLES[table].name}"`)} t WHERE ${ofRow}`,
      );
      if (!found?.text || Number(found.bytes) !== bytes) {
        throw new DagwireError("CONFLICT", "The value was changed or deleted while it was read. Ask again.");
      }
      left -= Buffer.byteLength(found.text);
      yield found.text;
    }
  }
}
