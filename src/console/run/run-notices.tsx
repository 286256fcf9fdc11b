import type { ReactNode } from "react";
import { isFinalRunState } from "../../../sdk/contract/states.js";
import { ApprovalNotice } from "../actions/approval.js";
import { TeardownNotice } from "../actions/cancel.js";
import { useLive } from "../data/live.js";
import { RunApprovals } from "../generated/documents.js";
import type { RunOverviewFragment } from "../generated/types.js";
import { runPath, taskParams, useHref, useParams, withParams } from "../lib/address.js";
import { countOf, formatNumber, instanceName } from "../lib/format.js";
import { RunWaitReasons } from "../task/wait-reasons.js";
import { Callout } from "../ui/callout.js";
import { Code } from "../ui/code.js";

function Approvals({ id }: { id: string }): ReactNode {
  const { nodes = [], totalCount = 0 } = useLive(RunApprovals, { id }, ["TASK_INSTANCE"]).data?.approvals ?? {};
  return (
    <>
      {nodes.map((task) => (
        <ApprovalNotice key={instanceName(task)} task={task} />
      ))}
      {totalCount > nodes.length && <a href="/approvals">{countOf(totalCount - nodes.length, "more approval")}</a>}
    </>
  );
}

function Failures({ run: { id, failures } }: { run: RunOverviewFragment }): ReactNode {
  const href = useHref();
  const more = failures.totalCount - failures.nodes.length;
  return (
    <Callout tone="danger">
      {failures.nodes.map((task) => (
        <p key={instanceName(task)} className="clipped">
          <a href={href(taskParams(task.taskId, task.mapIndex))}>{instanceName(task)}</a> failed
          {task.error && `: ${task.error.message.slice(0, 300)}`}
        </p>
      ))}
      {more > 0 && <a href={withParams(runPath(id, "tasks"), { state: "FAILED" })}>{formatNumber(more)} more</a>}
    </Callout>
  );
}

/** What went wrong in a run, and what holds it up. An open task's panel says that for itself. */
export function RunNotices({ run }: { run: RunOverviewFragment }): ReactNode {
  const taskIsOpen = useParams().has("task");
  return (
    <div className="notices">
      {run.quarantine && (
        <Callout tone="danger">
          <strong>This run is quarantined:</strong> the scheduler has set it aside, and all else goes on. Clear it to
          try again, or cancel or delete it.
          <Code text={run.quarantine} />
        </Callout>
      )}
      {run.error && <Callout tone="danger">{run.error}</Callout>}
      {run.ending && <TeardownNotice run={run} />}
      {run.deadlineMissed && <Callout tone="warning">This run missed its deadline.</Callout>}
      {!taskIsOpen && (
        <>
          {run.failures.totalCount > 0 && <Failures run={run} />}
          {run.state === "RUNNING" && <Approvals id={run.id} />}
          {!isFinalRunState(run.state) && !run.quarantine && <RunWaitReasons runId={run.id} />}
        </>
      )}
    </div>
  );
}
