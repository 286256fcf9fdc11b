import type { Commit } from "../../scheduler/types.js";
import type { AttemptRow } from "../../store/generated/rows.js";

export function closedAttempts({ batch }: Commit): Iterable<AttemptRow> {
  return (batch.inserts.get("attempt") ?? []) as Iterable<AttemptRow>;
}
