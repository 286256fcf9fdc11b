// Paged lists are SQL because Prisma cannot read a few rows from each of several ranges of an index. Among 200,000 runs:
//
//                                                      SQLite: Prisma, SQL    PostgreSQL: Prisma, SQL
//   The latest 5 of each of 100 DAGs, with `include`           650 ms, 5 ms               300 ms, 9 ms
//   The same, with a query for each DAG                         45 ms, 5 ms                75 ms, 9 ms
//   The latest 50 of 20 quiet DAGs                              27 ms, 2 ms                22 ms, 4 ms
//   A page of 1,000                                             15 ms, 5 ms               25 ms, 12 ms
//
// Prisma's first and third grow with the history. Nor can it leave a long column in the store and read a short one.
import type { Table } from "../../batch.js";
import { type Rows, TABLES } from "../../generated/rows.js";
import { unpackRow } from "../../packed-rows.js";
import { selectRow } from "./large-values.js";
import { all, type Condition, column, join, type Numeric, raw, type Sql, sql } from "./sql.js";
import type { Key, Statements } from "./statements.js";

/** Rows of one table, named `t`, in an order that an index gives. */
export interface Listing<T extends Table> {
  table: T;
  /** A table, named `d`, whose index is walked in place of the listed one's. */
  through?: { table: Table; column: string; equals: keyof Rows[T] & string };
  /** The leading columns of that index, and their values. Each key is one range of the index. */
  within?: { columns: string[]; keys: Key[] };
  where?: Condition[];
  /** The index's other columns. Together they are unique. */
  order: (keyof Rows[T] & string)[];
  descending?: boolean;
  /** Few rows meet `where`, so they are found by another index and sorted. `order` must be of text. */
  narrow?: boolean;
}

export type Position = (string | number | Date)[];

export function within(match: Record<string, string | number>): { columns: string[]; keys: Key[] } {
  return { columns: Object.keys(match), keys: [Object.values(match)] };
}

/** A range for each value of one column. */
export function oneEach(name: string, values: readonly (string | number)[]): { columns: string[]; keys: Key[] } {
  return { columns: [name], keys: values.map((value) => [value]) };
}

function tableName(table: Table): Sql {
  return raw(`"${TABLES[table].name}"`);
}

function leadingColumns<T extends Table>({ within, through }: Listing<T>): Sql[] {
  return within?.columns.map((name) => column(name, through ? "d" : "t")) ?? [];
}

/** What follows `FROM` to find the rows of one key of `p`. */
export function source<T extends Table>({ dialect }: Statements, listing: Listing<T>, more: Condition[] = []): Sql {
  const { table, through, where = [] } = listing;
  const { columns } = TABLES[through?.table ?? table];
  const keyed = leadingColumns(listing).map((leading, index) => {
    const { enumName } = columns.find(({ name }) => name === listing.within?.columns[index]) ?? {};
    const key = raw(dialect === "postgresql" && enumName ? `CAST(p.k${index} AS "${enumName}")` : `p.k${index}`);
    // Given plain equality, PostgreSQL may walk the whole primary key in search of a parent's few rows.
    return dialect === "postgresql" && index === 0 ? sql`${leading} = ANY (ARRAY[${key}])` : sql`${leading} = ${key}`;
  });
  const joined = through && sql`${column(through.equals)} = ${column(through.column, "d")}`;
  const first = through ? sql`${tableName(through.table)} d CROSS JOIN` : raw("");
  return sql`${first} ${tableName(table)} t WHERE ${all([...keyed, joined, ...where, ...more])}`;
}

function beyond<T extends Table>({ order, through, descending }: Listing<T>, position: Position): Condition[] {
  const sign = descending ? "<" : ">";
  return [
    sql`(${join(order.map((name) => column(name)))}) ${raw(sign)} (${join(position)})`,
    through && through.equals === order[0] && sql`${column(through.column, "d")} ${raw(`${sign}=`)} ${position[0]}`,
  ];
}

/**
 * SQLite has no LATERAL, so a range hands over its rows' keys as JSON. With `(a, b) IN (…)` it would search by
 * only some columns of the key, and read the range again for each row that it found.
 */
function lateralInSqlite(table: Table, range: Sql): Sql {
  const { key } = TABLES[table];
  const parts = join(key.map((name) => column(name)));
  const matches = key.map((name, index) => sql`${column(name)} = k.value ->> ${raw(`${index}`)}`);
  return sql`json_each((SELECT json_group_array(json_array(${parts})) FROM (SELECT ${parts} ${range}) t)) k
    CROSS JOIN ${tableName(table)} t WHERE ${all(matches)}`;
}

function rowsQuery<T extends Table>(statements: Statements, listing: Listing<T>, limit: number, after?: Position): Sql {
  const { table, through, order, descending, narrow } = listing;
  const sorted = (terms: Sql[]): Sql => join(terms.map((term) => sql`${term} ${raw(descending ? "DESC" : "ASC")}`));
  const walked = order.map((name) => (name === through?.equals ? column(through.column, "d") : column(name)));
  // No index gives the order of an expression.
  const terms = narrow ? walked.map((term) => sql`${term} || ''`) : [...leadingColumns(listing), ...walked];
  const range = sql`FROM ${source(statements, listing, after && beyond(listing, after))}
    ORDER BY ${sorted(terms)} LIMIT ${raw(`${limit}`)}`;
  const rows = statements.dialect === "sqlite" ? lateralInSqlite(table, range) : sql`LATERAL (SELECT t.* ${range}) t`;
  return sql`SELECT p.asker, ${selectRow(statements.dialect, table)}
    FROM p CROSS JOIN ${rows} ORDER BY ${sorted(order.map((name) => column(name)))}`;
}

/** Up to `limit` rows after a position. Each range is read no further than that, however long it is. */
export async function listRows<T extends Table>(
  statements: Statements,
  listing: Listing<T>,
  limit: number,
  after?: Position,
): Promise<Rows[T][]> {
  const { table, within, where = [], ...rest } = listing;
  // Every parent of a nested list asks the same, and writing the query costs far more than naming it.
  const name = JSON.stringify([table, within?.columns, where.filter(Boolean), rest, limit, after]);
  const found = await statements.forKeysOf<{ packed: string }>(
    name,
    () => rowsQuery(statements, listing, limit, after),
    within?.keys ?? [[]],
    { limit },
  );
  return found.slice(0, limit).map((record) => unpackRow(table, record));
}

/** Each range is counted no further than `limit`. */
export async function countRows<T extends Table>(
  statements: Statements,
  listing: Listing<T>,
  limit?: number,
): Promise<number> {
  const rows = sql`SELECT 1 FROM ${source(statements, listing)} ${raw(limit === undefined ? "" : `LIMIT ${limit}`)}`;
  const query = sql`SELECT p.asker, (SELECT count(*) FROM (${rows}) counted) AS count FROM p`;
  const counts = await statements.forKeys<{ count: Numeric }>(query, listing.within?.keys ?? [[]]);
  return counts.reduce((sum, { count }) => sum + Number(count), 0);
}

/** A list that can be read from any position in its order. */
export interface RowList<Row> {
  /** The column types of a position's parts. */
  positionTypes: (string | undefined)[];
  positionOf(row: Row): unknown[];
  read(limit: number, after?: Position): Promise<Row[]>;
  count(): Promise<number>;
}

export function rowList<T extends Table>(statements: Statements, listing: Listing<T>): RowList<Rows[T]> {
  const { columns } = TABLES[listing.table];
  return {
    positionTypes: listing.order.map((name) => columns.find((found) => found.name === name)?.type),
    positionOf: (row) => listing.order.map((name) => row[name]),
    read: (limit, after) => listRows(statements, listing, limit, after),
    count: () => countRows(statements, listing),
  };
}
