import type { Clock } from "../../../sdk/contract/clock.js";
import type { Logger } from "../types.js";

/** A smaller difference is ordinary drift. */
export const JUMP_MS = 2_000;
/** How long a jump must last before it is believed. */
const DOUBT_MS = 6_000;

/**
 * The machine's time, except just after it has jumped: then time runs on steadily from where it was. A clock that is
 * wrong for a moment therefore fires no timeout, starts no run and dates nothing.
 */
export function guardClock(wall: Clock, steady: Clock, logger: Logger, onSetBack: () => void): Clock {
  let offset = wall.now() - steady.now();
  let doubtedSince: number | undefined;

  function now(): number {
    const [shown, elapsed] = [wall.now(), steady.now()];
    const jumpMs = Math.round(shown - elapsed - offset);
    if (Math.abs(jumpMs) < JUMP_MS) {
      if (doubtedSince !== undefined) logger.warn({}, "The machine's clock has been put right");
    } else {
      if (doubtedSince === undefined) logger.warn({ jumpMs }, "The machine's clock has jumped");
      doubtedSince ??= elapsed;
      if (elapsed - doubtedSince < DOUBT_MS) return Math.round(elapsed + offset);
      logger.warn({ jumpMs }, "The scheduler now follows the machine's new time");
      if (jumpMs < 0) queueMicrotask(onSetBack);
    }
    doubtedSince = undefined;
    offset = shown - elapsed;
    return shown;
  }

  // A jump that is believed shows in the next pass, which the check of the leases brings within a second.
  return { now, after: steady.after };
}
