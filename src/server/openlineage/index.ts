import { DagwireError } from "../../../sdk/contract/index.js";
import type { Logger, Scheduler } from "../../scheduler/types.js";
import type { Store } from "../../store/store.js";
import { closedAttempts } from "../observability/attempts.js";
import { RUN_EVENT_TYPES, RunEvents } from "./events.js";
import { Sender } from "./sender.js";

function endpointOf(base: string, path: string): URL {
  const text = `${base.replace(/\/$/, "")}/${path.replace(/^\//, "")}`;
  if (/^https?:\/\/[^@/]+\//i.test(text) && URL.canParse(text)) return new URL(text);
  const advice = "must look like https://lineage.example.com, with any key in OPENLINEAGE_API_KEY";
  throw new DagwireError("STARTUP_FAILED", `OPENLINEAGE_URL ${advice}.`);
}

/** Sends run events if there is an endpoint, by the variables of OpenLineage's own clients. Returns the function that stops. */
export function startOpenLineage(store: Store, scheduler: Scheduler, logger: Logger): () => Promise<void> {
  const { env } = process;
  if (!env.OPENLINEAGE_URL || env.OPENLINEAGE_DISABLED?.toLowerCase() === "true") return async () => {};
  const url = endpointOf(env.OPENLINEAGE_URL, env.OPENLINEAGE_ENDPOINT || "api/v1/lineage");
  const sender = new Sender(url, env.OPENLINEAGE_API_KEY, logger);
  const namespace = env.OPENLINEAGE_NAMESPACE || "dagwire";

  scheduler.onCommit((commit) => {
    const runs = new Map(commit.runs.map((view) => [view.run.id, view]));
    function addChanges(starts: boolean): void {
      for (const { dagId, run, events, before } of commit.runs) {
        let previous: string | undefined = before;
        for (const { type, state, at, seq } of events) {
          if (type !== "RUN_STATE") continue;
          const [change, inOrder] = [RUN_EVENT_TYPES[state], starts || previous === "RUNNING"];
          previous = state;
          if (!change || (change === "START") !== starts) continue;
          const own = new RunEvents(namespace, dagId, run);
          sender.add(() => (inOrder ? [own.ofRun(change, at)] : own.ofSuddenEnd(change, at, seq)));
        }
      }
    }

    addChanges(true);
    for (const row of closedAttempts(commit)) {
      const view = runs.get(row.runId);
      if (!view) continue;
      // A commit's rows are valid only during this call.
      const [attempt, events] = [{ ...row }, new RunEvents(namespace, view.dagId, view.run)];
      const key = row.versionKey ?? view.run.versionKey;
      sender.add(async () => {
        const spec = (await store.versions.get([key])).get(key)?.manifest.tasks.find(({ id }) => id === attempt.taskId);
        return spec?.inlets?.length || spec?.outlets?.length ? events.ofAttempt(attempt, spec) : [];
      });
    }
    addChanges(false);
  });
  return () => sender.stop();
}
