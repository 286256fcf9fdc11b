import { DagwireError } from "../../sdk/contract/index.js";
import type { Logger, Scheduler } from "../scheduler/types.js";
import { announceKey, type KeyRing, requireStoredKeys } from "../secrets/index.js";
import type { Store } from "../store/store.js";

/**
 * At each takeover, tells standbys which key this server seals with. If a key that it lacks has come into use since it
 * started, as after a rotation that left it out, it gives up the lead for good. Returns the function that stops.
 */
export function watchKeys(store: Store, keys: KeyRing, scheduler: Scheduler, logger: Logger): () => Promise<void> {
  let checked = Promise.resolve();
  const check = async (): Promise<void> => {
    try {
      await requireStoredKeys(store, keys);
      await scheduler.write((rows) => announceKey(rows, keys));
    } catch (error) {
      // Any other failure is the database's, and the next takeover tries again.
      if (!(error instanceof DagwireError && error.code === "STARTUP_FAILED")) return;
      logger.error(
        { reason: error.message },
        "This server lacks an encryption key, and will not lead until it is restarted",
      );
      await scheduler.stop();
    }
  };
  const unsubscribe = scheduler.onLeadership((leading) => {
    if (leading) checked = checked.then(check);
  });
  return () => {
    unsubscribe();
    return checked;
  };
}
