// A list leaves long columns in the store. In their place it reads `#size:head`, which no stored value looks like.
import type { Table } from "../../batch.js";
import { packedRowSql } from "../../packed-rows.js";
import { type Dialect, raw, type Sql } from "./sql.js";

const INLINE_BYTES = 4_096;
const HEAD_LENGTH = 200;
const LARGE: Partial<Record<Table, string[]>> = {
  run: ["params", "result", "assetEvents", "givenParams", "revivedParams"],
  taskInstance: ["rendered"],
  attempt: ["rendered"],
  xCom: ["value"],
  dagVersion: ["manifest"],
  backfill: ["params"],
  message: ["payload"],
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

/** The size and first characters of a column that a list left in the store; undefined if `text` is the column itself. */
export function leftBehind(text: string): { bytes: number; head: string } | undefined {
  if (!text.startsWith("#")) return undefined;
  return { bytes: Number.parseInt(text.slice(1), 10), head: text.slice(text.indexOf(":") + 1) };
}
