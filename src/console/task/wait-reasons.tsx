import { type ReactNode, use } from "react";
import { SendAction } from "../actions/message.js";
import { useLive } from "../data/live.js";
import { DagScope } from "../data/session.js";
import { RunWaits } from "../generated/documents.js";
import type { ReasonFragment } from "../generated/types.js";
import { dagPath, poolPath, runPath } from "../lib/address.js";
import { useLasting } from "../lib/hooks.js";
import { isNotable, shareReasons } from "../lib/reasons.js";
import { Callout } from "../ui/callout.js";
import { Scroller } from "../ui/layout.js";
import { RelativeTime, useInstants } from "../ui/time.js";

const NAMED_TASKS = 5;
/** Every task waits a moment for its worker, which is not worth a notice that comes and goes. */
const HAND_OVER_MS = 1_000;
/** The server's sentences give times in UTC. */
const INSTANTS = /\d{4}-\d\d-\d\dT[\d:.]+Z/g;

function remedyFor({ kind, runId, dagId, pool }: ReasonFragment): ReactNode {
  if (runId) return <a href={runPath(runId)}>See that run</a>;
  if (dagId) return <a href={dagPath(dagId)}>See {dagId}</a>;
  if (kind === "POOL") return <a href={poolPath(pool)}>See who holds it</a>;
  return (kind === "NO_WORKER" || kind === "WORKERS_BUSY") && <a href="/browse/workers">See the workers</a>;
}

function hasOwnNotice({ kind, taskId }: ReasonFragment): boolean {
  return kind === "APPROVAL" || (kind === "STOPPING" && !taskId);
}

function nameTasks(taskIds: string[]): string {
  const more = taskIds.length - NAMED_TASKS;
  return `${taskIds.slice(0, NAMED_TASKS).join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
}

/** Gives a reason's sentence, with its times in the chosen zone. */
export function useSentences(): (reason: ReasonFragment) => string {
  const format = useInstants();
  return ({ message }) => message.replace(INSTANTS, format);
}

export function WaitReasons({ reasons }: { reasons: ReasonFragment[] }): ReactNode {
  const sentenceOf = useSentences();
  const dagId = use(DagScope);
  if (reasons.length === 0) return null;
  return (
    <Callout tone="waiting">
      <Scroller label="Reasons for waiting" className="bounded">
        {shareReasons(reasons).map(({ key, reason, taskIds }) => (
          <p key={key}>
            {taskIds.length > 0 && <strong>{nameTasks(taskIds)}: </strong>}
            {sentenceOf(reason)}{" "}
            {reason.until && (
              <>
                (<RelativeTime at={reason.until} />){" "}
              </>
            )}
            {dagId && reason.key !== null && reason.names ? (
              <SendAction awaited={{ dagId, key: reason.key, names: reason.names }} />
            ) : (
              remedyFor(reason)
            )}
          </p>
        ))}
      </Scroller>
    </Callout>
  );
}

/** What holds up a run, or the instances of one of its tasks. A run's approvals and its ending have notices of their own. */
export function RunWaitReasons({ runId, taskId }: { runId: string; taskId?: string }): ReactNode {
  const { data } = useLive(RunWaits, { id: runId }, ["RUN", "TASK_INSTANCE", "WORKER", "POOL", "DAG", "TIME"]);
  const reasons = (data?.run?.waitingFor ?? [])
    .filter(isNotable)
    .filter((reason) => (taskId ? reason.taskId === taskId : !hasOwnNotice(reason)));
  const busy = useLasting(
    reasons.some(({ kind }) => kind === "WORKERS_BUSY"),
    HAND_OVER_MS,
  );
  return <WaitReasons reasons={reasons.filter(({ kind }) => busy || kind !== "WORKERS_BUSY")} />;
}
