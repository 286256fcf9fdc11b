import type Database from "libsql";
import { LRUCache } from "lru-cache";
import { type Batch, INSTANCE_TABLES, type Renumbering, type Table } from "../batch.js";
import { type Column, TABLES } from "../generated/rows.js";
import { conflictClause, groupRemovals, nameList, removalCondition, type WriteMode } from "../sql.js";
import { columnValue, type Value } from "../values.js";
import type { Connection } from "./connection.js";

// A call into the binding costs as much as several rows, so each statement takes many.
const MAX_ROWS_PER_STATEMENT = 32;

// Binding is a third of a row's cost, and most columns are null, or have one value, in all of a statement's rows.
const [NEVER, ONCE, EACH] = [0, 1, 2] as const;
type Binding = typeof NEVER | typeof ONCE | typeof EACH;

/** Turns rows into prepared statements. The caller supplies the transaction. */
export class Writer {
  readonly #connection: Connection;
  readonly #statements = new LRUCache<string, Database.Statement>({ max: 1_000 });
  rowsWritten = 0;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  apply(batch: Batch): void {
    for (const renumbering of batch.renumberings) this.#renumber(renumbering);
    for (const [table, matches] of batch.removals) this.#remove(table, matches);
    for (const [table, rows] of batch.inserts) this.write(table, "insert", rows);
    for (const [table, rows] of batch.puts) this.write(table, "put", rows);
  }

  write(table: Table, mode: WriteMode, rows: object[]): void {
    const shape = TABLES[table];
    let start = 0;
    // Powers of two keep the number of statements small.
    for (let count = MAX_ROWS_PER_STATEMENT; count >= 1; count >>= 1) {
      for (; rows.length - start >= count; start += count) {
        const fields = rows.slice(start, start + count).map(shape.values);
        const bindings = shape.columns.map((column, index) => bindingOf(column, index, fields));
        const values: Value[] = [];
        for (const row of fields) {
          let index = 0;
          for (const column of shape.columns) {
            const binding = bindings[index];
            if (binding === EACH || (binding === ONCE && row === fields[0]))
              values.push(columnValue(shape, column, row[index]));
            index++;
          }
        }
        const key = `${mode} ${table} ${count} ${String.fromCharCode(...bindings)}`;
        this.#prepared(key, () => insertSql(table, mode, count, bindings)).run(values);
      }
    }
    this.rowsWritten += rows.length;
  }

  /** Keys must be unique at every step, so the rows pass through the indexes below -1. */
  #renumber({ runId, taskId, indexes }: Renumbering): void {
    for (const table of INSTANCE_TABLES) {
      const update = (to: string, from: string): Database.Statement => {
        const sql = `UPDATE "${TABLES[table].name}" SET "mapIndex" = ${to} WHERE "runId" = ? AND "taskId" = ? AND "mapIndex" ${from}`;
        return this.#prepared(sql, () => sql);
      };
      const moveAside = update("-2 - ?", "= ?");
      for (const [from, to] of indexes.entries()) if (from !== to) moveAside.run([to, runId, taskId, from]);
      update(`-2 - "mapIndex"`, "< -1").run([runId, taskId]);
    }
  }

  #remove(table: Table, matches: object[]): void {
    const shape = TABLES[table];
    for (const group of groupRemovals(shape, matches)) {
      const sql = `DELETE FROM "${shape.name}" WHERE ${removalCondition(group, () => "?")}`;
      const statement = this.#prepared(sql, () => sql);
      for (const match of group.matches) {
        statement.run(group.equal.map((column) => columnValue(shape, column, Reflect.get(match, column.name))));
      }
    }
  }

  #prepared(key: string, sql: () => string): Database.Statement {
    let statement = this.#statements.get(key);
    if (!statement) {
      statement = this.#connection.prepare(sql());
      this.#statements.set(key, statement);
    }
    return statement;
  }
}

function bindingOf({ optional }: Column, index: number, rows: unknown[][]): Binding {
  const first = rows[0]?.[index];
  for (const row of rows) if (row[index] !== first) return EACH;
  return optional && first == null ? NEVER : ONCE;
}

function insertSql(table: Table, mode: WriteMode, count: number, bindings: Binding[]): string {
  const shape = TABLES[table];
  const names = shape.columns.map(({ name }) => name);
  let parameters = 0;
  const first = bindings.map((binding) => (binding === NEVER ? "NULL" : `?${++parameters}`));
  const other = first.map((operand, index) => (bindings[index] === EACH ? "?" : operand));
  const tuples = [`(${first})`, ...Array(count - 1).fill(`(${other})`)];
  // OR FAIL spares SQLite a journal for the statement; after a fault the whole transaction rolls back anyway.
  return `INSERT OR FAIL INTO "${shape.name}" (${nameList(names)}) VALUES ${tuples.join()} ${conflictClause(shape, mode)}`;
}
