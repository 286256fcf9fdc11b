import { onTestFinished } from "vitest";
import * as enums from "#src/store/generated/sqlite/enums.js";
import { Batch, openStore, TABLES } from "#src/store/index.js";
import { createDatabase } from "../support/databases.js";

/** The `openStore` options of an empty database that goes when the test ends. */
export async function emptyDatabase(dialect) {
  const database = await createDatabase(dialect);
  onTestFinished(database.drop);
  return database.options;
}

export async function open(options) {
  const store = await openStore(options);
  onTestFinished(() => store.close());
  return store;
}

export async function openLeader(dialect) {
  const store = await open(dialect === "memory" ? { file: ":memory:" } : await emptyDatabase(dialect));
  await store.acquireLease();
  return store;
}

export function commit(store, change) {
  const batch = new Batch();
  change(batch);
  return store.commit(batch);
}

/** A row in which each column has a value of its own, which differs for each `seed`. */
export function rowOf(table, seed, overrides = {}) {
  const values = TABLES[table].columns.map(({ name, type, enumName }, index) => {
    const number = seed * 100 + index;
    const members = enumName && Object.values(Reflect.get(enums, enumName));
    const byType = {
      String: members ? members[seed % members.length] : `${name}-${seed}`,
      Int: number,
      BigInt: 2 ** 53 - 1 - number,
      DateTime: Date.UTC(2030, 0, 1) + number,
      Boolean: (seed + index) % 2 === 0,
    };
    return [name, byType[type]];
  });
  return { ...Object.fromEntries(values), ...overrides };
}
