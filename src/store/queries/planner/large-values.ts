// A list leaves large JSON values in the store. In their place it reads `#size:head`, which no JSON text looks like.
import type { Table } from "../../batch.js";
import { type Rows, TABLES } from "../../generated/rows.js";
import { packedRowSql } from "../../packed-rows.js";
import { all, column, type Dialect, raw, type Sql, sql } from "./sql.js";
import type { Key, Statements } from "./statements.js";

const INLINE_BYTES = 4_096;
const HEAD_LENGTH = 200;
const LARGE: Partial<Record<Table, string[]>> = {
  run: ["params", "result", "assetEvents"],
  taskInstance: ["rendered"],
  attempt: ["rendered"],
  xCom: ["value"],
  dagVersion: ["manifest"],
  backfill: ["params"],
  assetEvent: ["extra"],
};

function selectColumn(table: Table, name: string): string {
  if (!LARGE[table]?.includes(name)) return `t."${name}"`;
  const size = `octet_length(t."${name}")`;
  const standIn = `'#' || CAST(${size} AS TEXT) || ':' || substr(t."${name}", 1, ${HEAD_LENGTH})`;
  return `CASE WHEN ${size} > ${INLINE_BYTES} THEN ${standIn} ELSE t."${name}" END`;
}

/** What to select for a whole row, named `t`. */
export function selectRow(dialect: Dialect, table: Table): Sql {
  return raw(packedRowSql(dialect, table, (name) => selectColumn(table, name)));
}

/** The size in bytes of a value that was left in the store; undefined if `text` is the value itself. */
export function sizeLeftBehind(text: string | null): number | undefined {
  return text?.startsWith("#") ? Number.parseInt(text.slice(1), 10) : undefined;
}

export function headOf(text: string): string {
  return Array.from(text.replace(/^#\d+:/, ""))
    .slice(0, HEAD_LENGTH)
    .join("");
}

/** One column of one row, whole. Null if the row has gone. */
export async function readWhole<T extends Table>(
  statements: Statements,
  table: T,
  row: Partial<Rows[T]>,
  name: string,
): Promise<string | null> {
  const { name: tableName, key } = TABLES[table];
  const query = sql`SELECT p.asker, ${column(name)} AS text FROM p CROSS JOIN ${raw(`"${tableName}"`)} t
    WHERE ${all(key.map((part, index) => sql`${column(part)} = ${raw(`p.k${index}`)}`))}`;
  const values = key.map((part) => row[part as keyof Rows[T]]) as Key;
  const [found] = await statements.forKeys<{ text: string | null }>(query, [values]);
  return found?.text ?? null;
}
