import type { ReactNode } from "react";
import { ApprovalNotice } from "../actions/approval.js";
import type { InstanceDetailsFragment } from "../generated/types.js";
import { runPath, taskParams, useChoice, useHref, useWholeNumber } from "../lib/address.js";
import { formatNumber } from "../lib/format.js";
import { describeUndo } from "../lib/states.js";
import { LogView } from "../log/log-view.js";
import { Callout } from "../ui/callout.js";
import { Code, Json } from "../ui/code.js";
import { Doc } from "../ui/doc.js";
import { Scroller, Tabs } from "../ui/layout.js";
import { State, StateBar } from "../ui/state.js";
import { Facts } from "../ui/text.js";
import { Time } from "../ui/time.js";
import { ArgumentsTab, AttemptPicker, AttemptsTab, NoAttempt } from "./attempts.js";
import { definitionFacts } from "./definition.js";
import { OutputsTab } from "./outputs-tab.js";
import { WaitReasons } from "./wait-reasons.js";
import { XComsTab } from "./xcoms-tab.js";

const TABS = {
  log: "Log",
  attempts: "Attempts",
  xcoms: "XComs",
  outputs: "Outputs",
  arguments: "Arguments",
  details: "Details",
};
const TAB_KEYS = Object.keys(TABS) as (keyof typeof TABS)[];

type InstanceProps = { instance: InstanceDetailsFragment };

function Notices({ instance }: InstanceProps): ReactNode {
  const { state, error, progress, childRun, waitingFor, markedBy, endedAt, undo } = instance;
  const href = useHref();
  return (
    <Scroller label="Status" className="notices">
      {error && (
        <Callout tone={state === "FAILED" ? "danger" : "warning"}>
          <p className="preserved">
            <strong>
              {error.name ?? "Error"}
              {error.code && ` (${error.code})`}:
            </strong>{" "}
            {error.message}
          </p>
          {error.fields !== null && (
            <details>
              <summary>Fields</summary>
              <Json value={error.fields} />
            </details>
          )}
          {error.stack && (
            <details>
              <summary>Stack trace</summary>
              <Code text={error.stack} />
            </details>
          )}
        </Callout>
      )}
      {markedBy && (
        <Callout tone="info">
          Marked by {markedBy} on <Time at={endedAt} />.
        </Callout>
      )}
      {undo && (
        <Callout tone={undo.state === "FAILED" ? "danger" : "info"}>
          {describeUndo(undo.state)}. <a href={href(taskParams(undo.taskId, instance.mapIndex))}>See its undo</a>
        </Callout>
      )}
      <ApprovalNotice task={instance} />
      <WaitReasons
        reasons={waitingFor.filter(({ kind }) => kind !== "RUNNING" && kind !== "APPROVAL" && kind !== "CHILD_RUN")}
      />
      {childRun && (
        <Callout tone="info" action={<State state={childRun.state} />}>
          It started <a href={runPath(childRun.id)}>a run of {childRun.dagId}</a>.
        </Callout>
      )}
      {progress && state === "RUNNING" && (
        <div className="stacked">
          <small>
            {[progress.done, progress.total]
              .filter((count) => count !== null)
              .map(formatNumber)
              .join(" of ")}{" "}
            {progress.message}
          </small>
          {!!progress.total && <StateBar counts={[{ state, count: progress.done ?? 0 }]} total={progress.total} />}
        </div>
      )}
    </Scroller>
  );
}

function DetailsTab({ instance: { task, queuedAt, startedAt, endedAt } }: InstanceProps): ReactNode {
  return (
    <Scroller label="Details" className="prose">
      <Facts
        facts={[
          ["Queued", queuedAt && <Time at={queuedAt} />],
          ["Started", startedAt && <Time at={startedAt} />],
          ["Ended", endedAt && <Time at={endedAt} />],
          ...(task ? definitionFacts(task) : []),
        ]}
      />
      <Doc text={task?.doc} />
    </Scroller>
  );
}

export function InstanceView({ dagId, instance }: InstanceProps & { dagId: string }): ReactNode {
  const { runId, taskId, mapIndex, attempts } = instance;
  const task = { runId, taskId, mapIndex };
  const href = useHref();
  const tab = useChoice("tab", TAB_KEYS) ?? "log";
  const attempt = Math.min(useWholeNumber("attempt") || Infinity, instance.attempt);
  const picker = <AttemptPicker attempts={attempts} chosen={attempt} />;

  const body = (): ReactNode => {
    if (tab === "details") return <DetailsTab instance={instance} />;
    if (tab === "xcoms") return <XComsTab task={task} />;
    if (attempts.length === 0) return <NoAttempt state={instance.state} />;
    // The subscription ends with the instance, so a clear needs a new one.
    if (tab === "outputs") return <OutputsTab key={instance.attempt} task={task} />;
    if (tab === "attempts") return <AttemptsTab dagId={dagId} attempts={attempts} />;
    if (tab === "arguments") return <ArgumentsTab task={task} attempt={attempt} picker={picker} />;
    const nextIsDue = instance.state === "NONE" || instance.state === "SCHEDULED";
    return (
      <>
        {nextIsDue && <small className="log-note">This is attempt {attempt}. The next has not started.</small>}
        <LogView key={attempt} task={task} attempt={attempt} picker={picker} />
      </>
    );
  };
  return (
    <>
      <Notices instance={instance} />
      <Tabs label="Views of the task" tabs={TABS} current={tab} hrefOf={(key) => href({ tab: key })} />
      {body()}
    </>
  );
}
