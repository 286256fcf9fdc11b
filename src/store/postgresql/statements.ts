import type pg from "pg";
import { type Batch, INSTANCE_TABLES, type Table } from "../batch.js";
import { TABLES } from "../generated/rows.js";
import { conflictClause, groupRemovals, removalCondition, type WriteMode } from "../sql.js";
import { encodeRows, type Layouts } from "./row-arrays.js";

export interface Statement extends pg.QueryConfig {
  values: (number | string | Buffer)[];
}

interface Write {
  table: Table;
  mode: WriteMode;
  rows: object[];
}

/** Divides by zero unless the epoch is right. Making each write depend on it would cost a tenth more. */
const FENCE = `SELECT FROM (SELECT FROM "Lease" WHERE "id" = 1 AND "epoch" = $1 FOR KEY SHARE) fence HAVING 1 / count(*) = 0`;

const prepared = new Map<string, { name: string; text: string }>();

export function insertSql(table: Table, mode: WriteMode, parameter: number, condition = "TRUE"): string {
  const shape = TABLES[table];
  return `INSERT INTO "${shape.name}" SELECT * FROM unnest($${parameter}::"${shape.name}"[])
    WHERE ${condition} ${conflictClause(shape, mode)}`;
}

/**
 * What must precede the batch's statement, in one transaction with it. Keys must be unique at every step, so the rows
 * pass through the indexes below -1.
 */
export function renumberingStatements({ renumberings }: Batch): Statement[] {
  return renumberings.flatMap(({ runId, taskId, indexes }) =>
    INSTANCE_TABLES.flatMap((table) => {
      const update = (to: string, condition: string): string =>
        `UPDATE "${TABLES[table].name}" SET "mapIndex" = -2 - ${to} WHERE "runId" = $1 AND "taskId" = $2 AND ${condition}`;
      const newIndex = `($3::int[])["mapIndex" + 1]`;
      return [
        { text: update(newIndex, `${newIndex} <> "mapIndex"`), values: [runId, taskId, `{${indexes}}`] },
        { text: update(`"mapIndex"`, `"mapIndex" < -1`), values: [runId, taskId] },
      ];
    }),
  );
}

/** One statement for the whole batch. It fails, and so changes nothing, unless the epoch is right. */
export function batchStatement(batch: Batch, epoch: number, layouts: Layouts): Statement {
  const writes: Write[] = [];
  for (const [table, rows] of batch.inserts) writes.push({ table, mode: "insert", rows });
  for (const [table, rows] of batch.puts) writes.push({ table, mode: "put", rows });
  // A fixed order lets batches with the same tables share a prepared statement.
  writes.sort((a, b) => Number(a.table > b.table) - Number(a.table < b.table));
  const values = [epoch, ...writes.map(({ table, rows }) => encodeRows(layouts[table], rows))];
  if (batch.removals.size > 0) return withRemovals(batch, writes, values, layouts);

  const key = writes.map(({ table, mode }) => mode + table).join();
  let statement = prepared.get(key);
  if (!statement) {
    statement = { name: `batch${prepared.size}`, text: batchSql([], writes) };
    prepared.set(key, statement);
  }
  return { name: statement.name, text: statement.text, values };
}

/** It has no name and is planned each time, so no plan made for a small table outlives that table's growth. */
function withRemovals(batch: Batch, writes: Write[], values: Statement["values"], layouts: Layouts): Statement {
  const removals: string[] = [];
  for (const [table, matches] of batch.removals) {
    const { name } = TABLES[table];
    for (const group of groupRemovals(TABLES[table], matches)) {
      values.push(encodeRows(layouts[table], group.matches, group.equal));
      // OFFSET 0 keeps the subquery apart, which makes it one index look-up for each match.
      removals.push(`DELETE FROM "${name}" WHERE ctid = ANY (ARRAY(
        SELECT found.ctid FROM unnest($${values.length}::"${name}"[]) wanted, LATERAL (
          SELECT ctid FROM "${name}" WHERE ${removalCondition(group, (column) => `wanted."${column.name}"`)} OFFSET 0
        ) found)) RETURNING 1`);
    }
  }
  // The parts of a statement run in no set order, unless one needs another's result.
  const removed = removals.map((_, index) => `(SELECT count(*) FROM removal${index}) >= 0`);
  return { text: batchSql(removals, writes, removed.join(" AND ")), values };
}

function batchSql(removals: string[], writes: Write[], condition?: string): string {
  const parts = [
    ...removals.map((sql, index) => `removal${index} AS (${sql})`),
    ...writes.map(({ table, mode }, index) => `write${index} AS (${insertSql(table, mode, index + 2, condition)})`),
  ];
  return parts.length > 0 ? `WITH ${parts.join(",\n")}\n${FENCE}` : FENCE;
}
