import type { Logger, Scheduler } from "../scheduler/types.js";
import { isOutage } from "../store/outage.js";
import type { Pieces } from "../store/pieces.js";

/** Also long enough, after a start, for workers to report the values that they uploaded before it. */
const PAUSE_MS = 600_000;

interface Parts {
  pieces: Pieces;
  scheduler: Pick<Scheduler, "leading" | "write">;
}

/** Deletes the pieces that no run, backfill, event or version uses any more, and gives how many there were. */
export async function sweepPieces({ pieces, scheduler }: Parts, signal?: AbortSignal): Promise<number> {
  let count = 0;
  for await (const unused of pieces.unused()) {
    if (signal?.aborted) break;
    // A few at a time, since deleting a piece costs about as much as writing it.
    for (let from = 0; from < unused.length; from += 20) {
      await scheduler.write((rows) => {
        for (const piece of unused.slice(from, from + 20)) rows.remove("piece", piece);
      });
    }
    count += unused.length;
  }
  return count;
}

/** Keeps sweeping while this server leads. Returns the function that stops it. */
export function startPieceSweep(parts: Parts, logger: Logger): () => Promise<void> {
  const stopping = new AbortController();
  let round: Promise<unknown> | undefined;
  let ledBefore = false;
  const timer = setInterval(() => {
    const due = ledBefore && parts.scheduler.leading;
    ledBefore = parts.scheduler.leading;
    if (!due) return;
    round ??= sweepPieces(parts, stopping.signal)
      .catch((err: unknown) => isOutage(err) || logger.warn({ err }, "Sweeping unused values failed"))
      .then(() => {
        round = undefined;
      });
  }, PAUSE_MS);
  return async () => {
    clearInterval(timer);
    stopping.abort();
    await round;
  };
}
