import { messageOf } from "../../sdk/contract/index.js";
import type { Table } from "./batch.js";
import { type Rows, TABLES } from "./generated/rows.js";
import { StoreError } from "./store-error.js";

/** A row as Prisma returns it, with `Date`s and `bigint`s. */
type PrismaRecord<Row> = { [K in keyof Row]: number extends Row[K] ? Row[K] | Date | bigint : Row[K] };

/** The record's columns, with instants and 64-bit integers as numbers. Relations are left out. */
export function toRow<T extends Table>(table: T, record: PrismaRecord<Rows[T]>): Rows[T] {
  const row: Record<string, unknown> = {};
  for (const { name, type } of TABLES[table].columns) {
    const value = (record as Record<string, unknown>)[name];
    row[name] = value !== null && (type === "DateTime" || type === "BigInt") ? Number(value) : value;
  }
  return row as unknown as Rows[T];
}

/** A short, indexed read fails only when the database does, so its caller is not to blame. */
export async function guarded<Result>(query: PromiseLike<Result>): Promise<Result> {
  try {
    return await query;
  } catch (cause) {
    throw new StoreError("unavailable", messageOf(cause), { cause });
  }
}

export async function readRows<T extends Table>(table: T, query: PromiseLike<object[]>): Promise<Rows[T][]> {
  return (await guarded(query)).map((record) => toRow(table, record as never));
}
