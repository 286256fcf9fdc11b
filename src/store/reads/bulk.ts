import type { Table } from "../batch.js";
import { type Rows, TABLES } from "../generated/rows.js";
import { packedRowSql, unpackRow } from "../packed-rows.js";
import { guarded } from "../rows.js";
import type { Reader } from "../store.js";

/** Callers' ids reach these queries, and PostgreSQL refuses some text that no id of ours holds. */
export const isOurId = (id: string): boolean => /^\w{1,40}$/.test(id);

export function placeholders({ dialect }: Reader, values: unknown[]): string {
  return values.map((_, index) => (dialect === "sqlite" ? "?" : `$${index + 1}`)).join();
}

/** A restart reads every active run and task instance before anything can go on, so these rows come packed. */
export async function readInBulk<T extends Table>(
  db: Reader,
  table: T,
  where: string,
  values: string[] = [],
): Promise<Rows[T][]> {
  const query = `SELECT ${packedRowSql(db.dialect, table)} FROM "${TABLES[table].name}" t WHERE ${where}`;
  const records = await guarded(db.$queryRawUnsafe<{ packed: string }[]>(query, ...values));
  return records.map((record) => unpackRow(table, record));
}
