import type { Rows } from "./generated/rows.js";

export type Table = keyof Rows;

/** The tables whose rows belong to one task instance. */
export const INSTANCE_TABLES = ["taskInstance", "attempt", "xCom", "checkpoint", "logChunk", "alert"] as const;

/** Gives the instances of a mapped task other map indexes, in all of `INSTANCE_TABLES`. */
export interface Renumbering {
  runId: string;
  taskId: string;
  /** The new index for each old one. */
  indexes: number[];
}

/**
 * The changes of one transaction. Renumberings apply first, then removals, then inserts and puts. Rows are held by
 * reference and read when the batch is written. No two of them may share a primary key.
 */
export class Batch {
  readonly renumberings: Renumbering[] = [];
  /** Rows to insert, or to replace by primary key in all but their fixed columns. */
  readonly puts = new Map<Table, object[]>();
  /** Rows known to be new, which are cheaper to write. */
  readonly inserts = new Map<Table, object[]>();
  /** Each removes the rows that equal it in all the columns that it names. */
  readonly removals = new Map<Table, object[]>();

  insert<T extends Table>(table: T, row: Rows[T]): void {
    add(this.inserts, table, row);
  }

  put<T extends Table>(table: T, row: Rows[T]): void {
    add(this.puts, table, row);
  }

  remove<T extends Table>(table: T, match: Partial<Rows[T]>): void {
    add(this.removals, table, match);
  }

  get isEmpty(): boolean {
    return this.puts.size + this.inserts.size + this.removals.size + this.renumberings.length === 0;
  }

  get tables(): Set<Table> {
    return new Set([...this.puts.keys(), ...this.inserts.keys(), ...this.removals.keys()]);
  }
}

/** Where rows are written: a batch, or the scheduler's unit of work. */
export type RowWriter = Pick<Batch, "insert" | "put" | "remove">;

function add(changes: Map<Table, object[]>, table: Table, row: object): void {
  const rows = changes.get(table);
  if (rows) rows.push(row);
  else changes.set(table, [row]);
}
