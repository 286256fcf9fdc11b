import type { RowWriter } from "../store/batch.js";
import { entriesSealedWithout } from "../store/secrets.js";
import type { Store } from "../store/store.js";
import { resealConnection } from "./connections.js";
import type { Write } from "./entries.js";
import type { KeyRing } from "./key-ring.js";
import { resealVariable } from "./variables.js";

const PAGE = 50;

/** Encrypts some entries with the first key, and gives how many. Those of a lost key stay as they are. */
export async function resealSome(store: Store, keys: KeyRing, write: Write): Promise<number> {
  const stale = await entriesSealedWithout(store, [keys.currentPrefix, ...keys.lostPrefixes], PAGE);
  const connections = stale.connections.map((row) => resealConnection(keys, row));
  const variables = stale.variables.map((row) => resealVariable(keys, row));
  const count = connections.length + variables.length;
  const change = (rows: RowWriter): void => {
    for (const row of connections) rows.put("connection", row);
    for (const row of variables) rows.put("variable", row);
  };
  if (count > 0) await write(change, { connections: connections.length, variables: variables.length });
  return count;
}
