import type { ReasonFragment, WaitKind } from "../generated/types.js";

/** What every healthy run passes through. */
const ORDINARY = new Set<WaitKind>(["RUNNING", "UPSTREAM"]);

export function isNotable({ kind }: ReasonFragment): boolean {
  return !ORDINARY.has(kind);
}

export interface SharedReason {
  key: string;
  reason: ReasonFragment;
  taskIds: string[];
}

/** Each reason once, with the tasks that share it. */
export function shareReasons(reasons: ReasonFragment[]): SharedReason[] {
  const shared = new Map<string, SharedReason>();
  for (const reason of reasons) {
    const key = [reason.message, reason.dagId, reason.runId].join();
    const entry = shared.get(key) ?? { key, reason, taskIds: [] };
    if (reason.taskId && !entry.taskIds.includes(reason.taskId)) entry.taskIds.push(reason.taskId);
    shared.set(key, entry);
  }
  return [...shared.values()];
}
