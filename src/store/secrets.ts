// The named queries for connections and variables. Their contents are sealed and opened in `src/secrets`.
import type { ConnectionRow, VariableRow } from "./generated/rows.js";
import { inChunks } from "./in-chunks.js";
import { toRow } from "./rows.js";
import type { Store } from "./store.js";

export type { ConnectionView, Secrets } from "../secrets/index.js";

export async function connectionsById(store: Store, ids: string[]): Promise<ConnectionRow[]> {
  // No id holds a NUL, and PostgreSQL refuses even to look for one.
  const possible = ids.filter((id) => !id.includes("\0"));
  const records = await inChunks(possible, (part) => store.reads.connection.findMany({ where: { id: { in: part } } }));
  return records.map((record) => toRow("connection", record));
}

export async function connectionsAfter(store: Store, id: string, take: number): Promise<ConnectionRow[]> {
  const records = await store.queries.connection.findMany({ where: { id: { gt: id } }, orderBy: { id: "asc" }, take });
  return records.map((record) => toRow("connection", record));
}

/** Keys are in their stored form, as JSON. */
export async function variablesByKey(store: Store, keys: string[]): Promise<VariableRow[]> {
  const records = await inChunks(keys, (part) => store.reads.variable.findMany({ where: { key: { in: part } } }));
  return records.map((record) => toRow("variable", record));
}

export async function variablesAfter(store: Store, key: string, take: number): Promise<VariableRow[]> {
  const records = await store.queries.variable.findMany({ where: { key: { gt: key } }, orderBy: { key: "asc" }, take });
  return records.map((record) => toRow("variable", record));
}

const sealedWithout = (prefixes: string[]) => ({ NOT: prefixes.map((prefix) => ({ sealed: { startsWith: prefix } })) });

/** Connections and variables that were sealed with none of the keys that have these prefixes. */
export async function entriesSealedWithout(
  store: Store,
  prefixes: string[],
  take: number,
): Promise<{ connections: ConnectionRow[]; variables: VariableRow[] }> {
  const query = { where: sealedWithout(prefixes), take };
  return {
    connections: (await store.queries.connection.findMany(query)).map((record) => toRow("connection", record)),
    variables: (await store.queries.variable.findMany(query)).map((record) => toRow("variable", record)),
  };
}

export async function countEntriesSealedWithout(store: Store, prefixes: string[]): Promise<number> {
  const query = { where: sealedWithout(prefixes) };
  return (await store.reads.connection.count(query)) + (await store.reads.variable.count(query));
}
