// For reads of many rows. Each row crosses the driver and Prisma as one JSON array, at a fraction of the cost of its
// columns one by one.
import type { Table } from "./batch.js";
import { type Rows, TABLES } from "./generated/rows.js";
import type { Dialect } from "./reader.js";

/** SQL for an instant as whole milliseconds since the epoch. */
export function epochMsSql(dialect: Dialect, instant: string): string {
  return dialect === "sqlite" ? instant : `CAST(round(date_part('epoch', ${instant}) * 1000) AS BIGINT)`;
}

/** What to select for a whole row, named `t`. `select` gives the SQL for a column. */
export function packedRowSql(dialect: Dialect, table: Table, select = (name: string): string => `t."${name}"`): string {
  const values = TABLES[table].columns.map(({ name, type }) =>
    type === "DateTime" ? epochMsSql(dialect, select(name)) : select(name),
  );
  return `CAST(${dialect === "sqlite" ? "json_array" : "json_build_array"}(${values.join(", ")}) AS TEXT) AS packed`;
}

/** Rows copied from these share one compact shape. */
const BLANKS = new Map(
  Object.values(TABLES).map((table) => [table, Object.fromEntries(table.columns.map(({ name }) => [name, null]))]),
);

export function unpackRow<T extends Table>(table: T, { packed }: { packed: string }): Rows[T] {
  const values: unknown[] = JSON.parse(packed);
  const row: Record<string, unknown> = { ...BLANKS.get(TABLES[table]) };
  let index = 0;
  for (const { name, type } of TABLES[table].columns) {
    const value = values[index++];
    if (value !== null) row[name] = type === "Boolean" ? Boolean(value) : value;
  }
  return row as unknown as Rows[T];
}
