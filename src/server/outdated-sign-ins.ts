import type { GroupGrants } from "../api/access/grants.js";
import type { Tokens } from "../api/access/tokens.js";
import type { Logger, Scheduler } from "../scheduler/types.js";

/** At each takeover, ends the sign-ins that hold more than this server's groups grant. Returns the function that stops. */
export function endOutdatedSignIns(
  tokens: Tokens,
  groups: GroupGrants,
  scheduler: Scheduler,
  logger: Logger,
): () => Promise<void> {
  let done = Promise.resolve();
  const unsubscribe = scheduler.onLeadership((leading) => {
    if (!leading) return;
    done = done
      .then(() => tokens.reviewSignIns(groups))
      .catch((err: unknown) => logger.warn({ err }, "Sign-ins could not be compared with their groups"));
  });
  return () => {
    unsubscribe();
    return done;
  };
}
