import Database from "libsql";
import { LRUCache } from "lru-cache";
import { StoreError } from "../store.js";
import type { Value } from "../values.js";

export interface ResultSet {
  columns: { name: string; type: string | null }[];
  rows: Value[][];
}

interface Query {
  statement: Database.Statement;
  columns: ResultSet["columns"];
}

/** One libSQL connection. Its calls are synchronous. */
export class Connection {
  readonly #database: Database.Database;
  readonly #queries = new LRUCache<string, Query>({ max: 200 });

  constructor(file: string) {
    this.#database = new Database(file, { timeout: 2_000 });
    // Prisma's text filters then match as they do on PostgreSQL.
    this.exec("PRAGMA case_sensitive_like = ON");
  }

  get isOpen(): boolean {
    return this.#database.open;
  }

  // The binding aborts the process when a closed connection is used.
  get #open(): Database.Database {
    if (!this.isOpen) throw new StoreError("unavailable", "The store is closed.");
    return this.#database;
  }

  exec(sql: string): void {
    this.#open.exec(sql);
  }

  prepare(sql: string): Database.Statement {
    return this.#open.prepare(sql);
  }

  query(sql: string, args: Value[] = []): ResultSet {
    const { statement, columns } = this.#prepared(sql);
    return { columns, rows: statement.all(args) as Value[][] };
  }

  /** The first column of the first row. */
  value(sql: string): Value | undefined {
    return (this.#prepared(sql).statement.get([]) as Value[] | undefined)?.[0];
  }

  transaction<T>(work: () => T): T {
    this.exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.exec("COMMIT");
      return result;
    } catch (error) {
      // After some faults, such as a full disk, SQLite has already rolled back.
      if (this.#database.inTransaction) this.exec("ROLLBACK");
      throw error;
    }
  }

  close(): void {
    this.#queries.clear();
    if (this.isOpen) this.#database.close();
  }

  #prepared(sql: string): Query {
    let query = this.#queries.get(sql);
    if (!query) {
      const statement = this.prepare(sql).raw();
      query = { statement, columns: statement.columns() };
      this.#queries.set(sql, query);
    }
    return query;
  }
}

/** SQLite's primary result code, if the error has one. */
export function resultCode(error: unknown): number {
  return ((error as { rawCode?: number }).rawCode ?? 0) & 0xff;
}
