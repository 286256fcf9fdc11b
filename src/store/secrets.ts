// The named queries for connections and variables. Their contents are sealed and opened in `src/secrets`.
import { SEALED_MARK } from "../../sdk/contract/index.js";
import type { ConnectionRow, VariableRow } from "./generated/rows.js";
import { inChunks } from "./in-chunks.js";
import { toRow } from "./rows.js";
import type { Store } from "./store.js";

export async function connectionsById(store: Store, ids: string[]): Promise<ConnectionRow[]> {
  // No id holds a NUL, and PostgreSQL refuses even to look for one.
  const possible = ids.filter((id) => !id.includes("\0"));
  const records = await inChunks(possible, (part) => store.reads.connection.findMany({ where: { id: { in: part } } }));
  return records.map((record) => toRow("connection", record));
}

export async function connectionsAfter(store: Store, id: string, take: number): Promise<ConnectionRow[]> {
  const records = await store.slowReads.connection.findMany({
    where: { id: { gt: id } },
    orderBy: { id: "asc" },
    take,
  });
  return records.map((record) => toRow("connection", record));
}

/** Keys are in their stored form, as JSON. */
export async function variablesByKey(store: Store, keys: string[]): Promise<VariableRow[]> {
  const records = await inChunks(keys, (part) => store.reads.variable.findMany({ where: { key: { in: part } } }));
  return records.map((record) => toRow("variable", record));
}

export async function variablesAfter(store: Store, key: string, take: number): Promise<VariableRow[]> {
  const records = await store.slowReads.variable.findMany({
    where: { key: { gt: key } },
    orderBy: { key: "asc" },
    take,
  });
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
    connections: (await store.slowReads.connection.findMany(query)).map((record) => toRow("connection", record)),
    variables: (await store.slowReads.variable.findMany(query)).map((record) => toRow("variable", record)),
  };
}

/** Any one stored text that was sealed with none of these keys. */
export async function someTextSealedWithout(store: Store, prefixes: string[]): Promise<string | undefined> {
  const query = { where: sealedWithout(prefixes), select: { sealed: true } } as const;
  const entry = (await store.reads.connection.findFirst(query)) ?? (await store.reads.variable.findFirst(query));
  if (entry) return entry.sealed;
  // A range of the primary key, which ends at the character after the mark.
  const hash = { gte: SEALED_MARK, lt: '"' };
  const known = prefixes.map((prefix) => ({ text: { startsWith: prefix } }));
  return (await store.reads.piece.findFirst({ where: { hash, NOT: known }, select: { text: true } }))?.text;
}

export async function readSetting(store: Store, name: string): Promise<string | undefined> {
  return (await store.reads.setting.findUnique({ where: { name } }))?.value;
}
