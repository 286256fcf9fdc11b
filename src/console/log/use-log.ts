import { useCallback } from "react";
import type { Loadable } from "../data/live.js";
import { type Follow, useStream } from "../data/stream.js";
import { TaskLog } from "../generated/documents.js";
import type { TaskInstanceKey } from "../generated/types.js";
import { LogLines } from "./lines.js";

/** A long log opens at its end. Its earlier pages are shown only if the rest takes longer than this. */
const PATIENCE_MS = 700;

/** A new one is made whenever `text`, which changes in place, has grown. */
export interface Log {
  text: LogLines;
  /** More is stored, or may still be written. */
  open: boolean;
}

export function useLog({ runId, taskId, mapIndex }: TaskInstanceKey, attempt: number): Loadable<Log> {
  const follow = useCallback<Follow<Log>>(
    async (client, signal, show) => {
      const text = new LogLines();
      const patientUntil = performance.now() + PATIENCE_MS;
      const pages = client.subscribe(
        TaskLog,
        { task: { runId, taskId, mapIndex }, attempt },
        { signal, resume: ({ taskLog }) => ({ after: taskLog.cursor }) },
      );
      for await (const { taskLog } of pages) {
        text.appendPage(taskLog.text, taskLog.times);
        if (!taskLog.hasMore || performance.now() > patientUntil) show(() => ({ text, open: true }));
      }
      show(() => ({ text, open: false }));
    },
    [runId, taskId, mapIndex, attempt],
  );
  return useStream(follow);
}
