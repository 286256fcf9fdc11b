import { createHash } from "node:crypto";
import { DagwireError } from "../../../sdk/contract/index.js";
import type { RunRepair } from "./run-repairs.js";

/** Stands for all that these repairs do. It is a digest, so it needs no storing and holds across restarts. */
export function planToken(repairs: RunRepair[]): string {
  const hash = createHash("sha256");
  for (const { affects, snapshot, order, version, changes, stale } of repairs) {
    if (affects)
      hash.update(
        JSON.stringify([snapshot.row.id, order.action, order.dropMessages === true, version.row.key, changes, stale]),
      );
  }
  return hash.digest("hex").slice(0, 24);
}

/** `confirmed` is the token of the preview that the caller saw, if any. */
export function checkPlan(token: string, confirmed: string | undefined): void {
  if (confirmed === undefined || confirmed === token) return;
  throw new DagwireError(
    "CONFLICT",
    "Nothing was changed, because the preview no longer holds: a run has moved on, the DAG has a new version, or the options differ. Preview it again.",
    { path: ["plan"] },
  );
}
