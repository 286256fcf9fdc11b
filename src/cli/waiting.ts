import type { Client, WaitReason } from "../../sdk/client/index.js";
import { warn } from "./output.js";

const LOOK_EVERY_MS = 3_000;
/** Waits that may last until somebody steps in. */
const NEEDING_HELP = new Set([
  "NO_WORKER",
  "DAG_PAUSED",
  "DAG_REMOVED",
  "POOL",
  "APPROVAL",
  "MESSAGE",
  "PREVIOUS_RUN",
  "QUARANTINED",
]);

/** While a run is followed, says once for each such task why it waits. Returns the function that stops this. */
export function explainStalls(client: Client, runId: string): () => void {
  const told = new Set<string>();
  const look = async (): Promise<void> => {
    for (const reason of (await client.runs.get(runId))?.waitingFor ?? []) {
      const key = `${reason.taskId}/${reason.kind}`;
      if (NEEDING_HELP.has(reason.kind) && !told.has(key)) warn(`Waiting: ${reasonsText([reason])}`);
      told.add(key);
    }
  };
  // The wait itself reports a server that has gone.
  const timer = setInterval(() => look().catch(() => {}), LOOK_EVERY_MS).unref();
  return () => clearInterval(timer);
}

export function reasonsText(reasons: WaitReason[]): string {
  return reasons
    .map(({ taskId, message, dagId }) => `${taskId ? `${taskId}: ` : ""}${message}${dagId ? ` (DAG ${dagId})` : ""}`)
    .join("\n");
}

export function whyText({ state, waitingFor }: { state: string; waitingFor: WaitReason[] }): string {
  return reasonsText(waitingFor) || `It waits for nothing: its state is ${state}.`;
}
