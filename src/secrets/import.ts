import type { RowWriter } from "../store/batch.js";
import type { ConnectionRow, VariableRow } from "../store/generated/rows.js";
import type { Write } from "./entries.js";

export interface ImportResult {
  imported: string[];
  /** Those that the environment defines and, without `overwrite`, those already stored. */
  skipped: string[];
}

/** Stores all of them or, if `rowFor` throws for one, none. It gives no row for an input that is to be skipped. */
export async function importRows<Input, Row extends ConnectionRow | VariableRow>(
  table: "connection" | "variable",
  write: Write,
  inputs: Map<string, Input>,
  stored: Map<string, Row>,
  rowFor: (input: Input, previous: Row | undefined) => Row | undefined,
): Promise<ImportResult> {
  const result: ImportResult = { imported: [], skipped: [] };
  const made: Row[] = [];
  for (const [name, input] of inputs) {
    const row = rowFor(input, stored.get(name));
    if (row) made.push(row);
    (row ? result.imported : result.skipped).push(name);
  }
  const change = (rows: RowWriter): void => {
    for (const row of made) rows.put(table, row);
  };
  const replaced = result.imported.filter((name) => stored.has(name));
  await write(change, { [table === "connection" ? "ids" : "keys"]: result.imported, replaced });
  return result;
}
