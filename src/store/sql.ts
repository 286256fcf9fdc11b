// The SQL that both databases share.
import type { Column, TableShape } from "./generated/rows.js";
import { StoreError } from "./store.js";

/** `keep` inserts only the rows that are not there yet. */
export type WriteMode = "insert" | "put" | "keep";

export function nameList(names: string[]): string {
  return names.map((name) => `"${name}"`).join(", ");
}

export function conflictClause({ key, columns }: TableShape, mode: WriteMode): string {
  if (mode === "insert") return "";
  const updates = columns
    .filter(({ name, fixed }) => !fixed && !key.includes(name))
    .map(({ name }) => `"${name}" = excluded."${name}"`);
  const action = mode === "put" && updates.length > 0 ? `UPDATE SET ${updates.join(", ")}` : "NOTHING";
  return `ON CONFLICT (${nameList(key)}) DO ${action}`;
}

/** Removals that name the same columns, and so share a statement. */
export interface RemovalGroup {
  /** The columns that must equal a match's values. */
  equal: Column[];
  /** The columns that must be null. */
  absent: Column[];
  matches: object[];
}

export function groupRemovals(table: TableShape, matches: Iterable<object>): RemovalGroup[] {
  const groups = new Map<string, RemovalGroup>();
  for (const match of matches as Iterable<Record<string, unknown>>) {
    const named = table.columns.filter(({ name }) => name in match);
    // Passing over an undefined value would widen the removal.
    const unset = named.find(({ name }) => match[name] === undefined);
    if (unset) throw new StoreError("rejected", `A removal has no value for ${table.name}.${unset.name}.`);
    const shape = named.map(({ name }) => (match[name] === null ? `!${name}` : name)).join();
    const group = groups.get(shape) ?? {
      equal: named.filter(({ name }) => match[name] !== null),
      absent: named.filter(({ name }) => match[name] === null),
      matches: [],
    };
    group.matches.push(match);
    groups.set(shape, group);
  }
  return [...groups.values()];
}

export function removalCondition({ equal, absent }: RemovalGroup, operand: (column: Column) => string): string {
  const terms = [
    ...equal.map((column) => `"${column.name}" = ${operand(column)}`),
    ...absent.map(({ name }) => `"${name}" IS NULL`),
  ];
  return terms.join(" AND ") || "TRUE";
}
