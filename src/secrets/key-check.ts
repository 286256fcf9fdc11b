// Keeps a server from working with another key than the one that its database was encrypted with.
import { setTimeout as sleep } from "node:timers/promises";
import { DagwireError } from "../../sdk/contract/index.js";
import type { RowWriter } from "../store/batch.js";
import { readSetting, someTextSealedWithout } from "../store/secrets.js";
import { LEADER_LEASE_MS, type Store } from "../store/store.js";
import { type KeyRing, keyIdOf } from "./key-ring.js";

/** Names the key that the leader seals with, so that a standby can compare even while nothing is sealed. */
const LEADER_KEY = "leaderKey";
const POLL_MS = 50;

/** Refuses a ring that lacks the key of anything stored, unless that key was declared lost. */
export async function requireStoredKeys(store: Store, keys: KeyRing): Promise<void> {
  const missing: string[] = [];
  for (;;) {
    const sealed = await someTextSealedWithout(store, [...keys.prefixes, ...keys.lostPrefixes, ...missing]);
    if (sealed === undefined) break;
    missing.push(sealed.slice(0, keys.currentPrefix.length));
  }
  if (missing.length === 0) return;
  const lost = [...keys.lostPrefixes, ...missing].map(keyIdOf).join();
  throw new DagwireError(
    "STARTUP_FAILED",
    `The database holds secrets that were encrypted with a key that is not in ${keys.source}. ` +
      "Put that key in DAGWIRE_ENCRYPTION_KEY or the data folder's encryption.key. " +
      `If it is lost for good, start with DAGWIRE_LOST_KEYS=${lost}, and set the connections and variables again.`,
  );
}

export function announceKey(rows: RowWriter, keys: KeyRing): void {
  rows.put("setting", { name: LEADER_KEY, value: JSON.stringify(keys.currentPrefix) });
}

/** For a standby. What is announced may be a dead leader's, so a mismatch counts only once its lease would have ended. */
export async function requireLeadersKey(store: Store, keys: KeyRing, leads: () => boolean): Promise<void> {
  const deadline = performance.now() + LEADER_LEASE_MS + 1_000;
  while (!leads()) {
    const announced = await readSetting(store, LEADER_KEY);
    if (announced !== undefined && keys.prefixes.includes(JSON.parse(announced))) return;
    if (performance.now() > deadline) {
      // A leader of an older version announces nothing.
      if (announced === undefined) return;
      throw new DagwireError(
        "STARTUP_FAILED",
        `The leading server encrypts with a key that is not in ${keys.source}. ` +
          "Give every server the same DAGWIRE_ENCRYPTION_KEY. A server that has none uses encryption.key in its data folder.",
      );
    }
    await sleep(POLL_MS);
  }
}
