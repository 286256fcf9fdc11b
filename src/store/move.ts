// Copies a SQLite installation into PostgreSQL.
import type pg from "pg";
import { DagwireError } from "../../sdk/contract/index.js";
import type { Table } from "./batch.js";
import { TABLES, type TableShape } from "./generated/rows.js";
import { createPool, reasonOf } from "./postgresql/pool.js";
import { encodeRows, type Layouts, readLayouts } from "./postgresql/row-arrays.js";
import { insertSql } from "./postgresql/statements.js";
import { prepareTarget } from "./postgresql/store.js";
import { nameList } from "./sql.js";
import { Connection } from "./sqlite/connection.js";
import { markMoved } from "./sqlite/file-lock.js";
import { openSqliteStore } from "./sqlite/store.js";
import type { Value } from "./values.js";

const PAGE_ROWS = 2_000;
const PAGE_BYTES = 4 << 20;
/** The lease belongs to the servers of a database, and is no part of its data. */
const MOVED = (Object.keys(TABLES) as Table[]).filter((table) => table !== "lease");
const ALL_NAMES = nameList(Object.values(TABLES).map(({ name }) => name));

/** A table's rows in key order. Each page is measured before it is read, because one row can hold megabytes. */
function* pagesOf(source: Connection, { name, key, columns }: TableShape): Generator<object[]> {
  const names = columns.map((column) => column.name);
  const size = names.map((column) => `coalesce(octet_length("${column}"), 0)`).join(" + ");
  for (let after: Value[] = []; ; ) {
    const rest = after.length > 0 ? `WHERE (${nameList(key)}) > (${key.map(() => "?").join()})` : "";
    const select = (what: string, limit: number): Value[][] =>
      source.query(`SELECT ${what} FROM "${name}" ${rest} ORDER BY ${nameList(key)} LIMIT ?`, [...after, limit]).rows;
    let [count, bytes] = [0, 0];
    for (const [rowBytes] of select(size, PAGE_ROWS)) {
      if (bytes >= PAGE_BYTES) break;
      count++;
      bytes += Number(rowBytes);
    }
    const rows = select(nameList(names), count);
    const last = rows.at(-1);
    if (!last) return;
    after = key.map((column) => last[names.indexOf(column)] as Value);
    yield rows.map((row) =>
      Object.fromEntries(
        columns.map(({ name, type }, at) => [name, type === "Boolean" && row[at] !== null ? row[at] === 1 : row[at]]),
      ),
    );
  }
}

async function requireUnused(client: pg.PoolClient): Promise<void> {
  const leads = await client.query(`SELECT FROM "Lease" WHERE "expiresAt" > (clock_timestamp() AT TIME ZONE 'UTC')`);
  if (leads.rowCount) throw new DagwireError("CONFLICT", "A server is using the PostgreSQL database. Stop it first.");
  // A server that only started there has left these, and nothing else.
  await client.query(`DELETE FROM "Setting"`);
  for (const { name } of MOVED.map((table) => TABLES[table])) {
    if ((await client.query(`SELECT FROM "${name}" LIMIT 1`)).rowCount === 0) continue;
    throw new DagwireError(
      "CONFLICT",
      `The PostgreSQL database is not empty: its table ${name} has rows. Use a new database, or add ?schema=NAME to the URL.`,
    );
  }
}

/** Leaves one transaction open, which closing the connection rolls back. */
async function copyTables(
  source: Connection,
  client: pg.PoolClient,
  layouts: Layouts,
): Promise<Record<string, number>> {
  await client.query(`BEGIN; LOCK TABLE ${ALL_NAMES} IN EXCLUSIVE MODE`);
  await requireUnused(client);
  const counts: Record<string, number> = {};
  for (const table of MOVED) {
    const { name } = TABLES[table];
    for (const rows of pagesOf(source, TABLES[table])) {
      await client.query(insertSql(table, "insert", 1), [encodeRows(layouts[table], rows)]);
    }
    const count = `SELECT count(*) FROM "${name}"`;
    const [wanted, copied] = [Number(source.query(count).rows[0]), Number((await client.query(count)).rows[0].count)];
    if (copied !== wanted) throw new Error(`${copied} of the ${wanted} rows of ${name} arrived`);
    // Statistics of a table that is nearly empty would mislead the planner once it grows.
    if (copied > PAGE_ROWS) await client.query(`ANALYZE "${name}"`);
    counts[name] = copied;
  }
  return counts;
}

/** Gives the number of rows in each table. The file keeps its data, but no server can open it any more. */
export async function moveToPostgres(file: string, url: string): Promise<Record<string, number>> {
  const closers: (() => unknown)[] = [];
  let marked = false;
  try {
    const upgraded = openSqliteStore(file, "Stop it, and then move.");
    closers.push(() => upgraded.close());
    const source = new Connection(file);
    closers.push(() => source.close());
    const limits = "SET idle_in_transaction_session_timeout = 0; SET statement_timeout = 0; SET lock_timeout = '10s'";
    const pool = createPool(await prepareTarget(url), { max: 1 }, limits);
    closers.push(() => pool.end());
    const layouts = await readLayouts(pool);
    const client = await pool.connect();
    closers.push(() => client.release(true));
    const counts = await copyTables(source, client, layouts);
    // Before the commit, so that no crash can leave two databases that both work.
    markMoved(file);
    marked = true;
    await client.query("COMMIT");
    return counts;
  } catch (error) {
    if (error instanceof DagwireError) throw error;
    const outcome = marked
      ? `PostgreSQL has all of it or nothing. If it has nothing, delete ${file}.moved and move again.`
      : "The SQLite database is unchanged, and PostgreSQL has nothing. Remove the cause and move again.";
    throw new DagwireError("UNAVAILABLE", `The move failed: ${reasonOf(error)}. ${outcome}`, { cause: error });
  } finally {
    for (const close of closers.reverse()) await close();
  }
}
