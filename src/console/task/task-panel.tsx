import { Hourglass } from "lucide-react";
import type { ReactNode } from "react";
import { RepairActions } from "../actions/repair.js";
import { useLive } from "../data/live.js";
import { TaskPage } from "../generated/documents.js";
import type { TaskPageQuery } from "../generated/types.js";
import { runPath, taskParams, useHref, useWholeNumber, withParams } from "../lib/address.js";
import { instanceName } from "../lib/format.js";
import { Panel } from "../ui/layout.js";
import { Empty, Loaded } from "../ui/placeholders.js";
import { State } from "../ui/state.js";
import { type Fact, Facts } from "../ui/text.js";
import { Elapsed, Time } from "../ui/time.js";
import { InstanceView } from "./instance-view.js";
import { MappedView } from "./mapped-view.js";
import { RunWaitReasons } from "./wait-reasons.js";

interface TaskPanelProps {
  dagId: string;
  runId: string;
  taskId: string;
  /** For a view that shows many runs. */
  linkToRun?: boolean;
}

function hasExpanded({ run }: TaskPageQuery): boolean {
  return run?.taskInstances.nodes.some(({ mapIndex }) => mapIndex >= 0) ?? false;
}

/** One task instance or, for a mapped task with no index in the address, the list of them. */
export function TaskPanel({ dagId, runId, taskId, linkToRun }: TaskPanelProps): ReactNode {
  const href = useHref();
  const mapIndex = useWholeNumber("index") ?? -1;
  // Why a task waits can change with no event of its own DAG.
  const query = useLive(TaskPage, { runId, taskId, mapIndex }, [`dag:${dagId}`, "WORKER", "POOL", "DAG", "TIME"]);
  const listed = mapIndex < 0 && query.data !== undefined && hasExpanded(query.data);
  const instance = listed ? null : query.data?.taskInstance;

  const body = ({ run }: TaskPageQuery): ReactNode => {
    if (!instance && !listed) {
      return run?.state === "QUEUED" ? (
        <>
          <div className="notices">
            <RunWaitReasons runId={runId} />
          </div>
          <Empty icon={Hourglass} title="The run has not started">
            Its tasks appear when <a href={runPath(runId)}>the run</a> starts.
          </Empty>
        </>
      ) : (
        <Empty icon={Hourglass} title="No such task instance">
          This run does not have it. Choose another task or run.
        </Empty>
      );
    }
    const failed = instance ? instance.state === "FAILED" : !!run?.failures.totalCount;
    const facts: Fact[] = [
      [
        "Run",
        linkToRun && (
          <a href={withParams(runPath(runId), taskParams(taskId, mapIndex))}>
            <Time at={run?.logicalDate} />
          </a>
        ),
      ],
      ["Mapped", mapIndex >= 0 && <a href={href(taskParams(taskId))}>All instances</a>],
      ["Label", instance?.label],
      ["Duration", instance?.startedAt && <Elapsed of={instance} />],
    ];
    return (
      <>
        <div className="panel-summary">
          <Facts inline facts={facts} />
          <div className="actions">
            <RepairActions target={{ runId, taskId, mapIndex, failed, mapped: listed }} />
          </div>
        </div>
        {instance ? (
          <InstanceView key={`${runId} ${instanceName(instance)}`} dagId={dagId} instance={instance} />
        ) : (
          <MappedView key={`${runId} ${taskId}`} dagId={dagId} runId={runId} taskId={taskId} />
        )}
      </>
    );
  };

  return (
    <Panel
      title={instanceName({ taskId, mapIndex })}
      status={instance && <State state={instance.state} pill />}
      closing={{ ...taskParams(), run: undefined, tab: undefined }}
    >
      <Loaded from={query}>{body}</Loaded>
    </Panel>
  );
}
