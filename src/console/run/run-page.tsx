import type { ReactNode } from "react";
import { TASK_STATES_BY_URGENCY } from "../../../sdk/contract/states.js";
import { useLive } from "../data/live.js";
import { DagScope } from "../data/session.js";
import { useStructure } from "../data/structure.js";
import { RunPage as RunPageQuery } from "../generated/documents.js";
import type { RunOverviewFragment } from "../generated/types.js";
import { Graph } from "../graph/graph.js";
import { runPath, useParams } from "../lib/address.js";
import { InstanceTable } from "../task/instance-table.js";
import { TaskPanel } from "../task/task-panel.js";
import { Split, Tabs } from "../ui/layout.js";
import { Loaded, NotFound } from "../ui/placeholders.js";
import { StateCount } from "../ui/state.js";
import { DetailsView } from "./details-view.js";
import { Gantt } from "./gantt.js";
import { RunHeader } from "./run-header.js";
import { RunNotices } from "./run-notices.js";
import { type RunTasks, useRunTasks } from "./run-tasks.js";

const TABS = { "": "Graph", gantt: "Gantt", tasks: "Tasks", details: "Params and result" };

function countsOf({ summaries }: RunTasks): ReactNode {
  const counts = [...summaries.values()].flatMap((summary) => summary.counts);
  return TASK_STATES_BY_URGENCY.map((state) => {
    const count = counts.reduce((sum, entry) => sum + (entry.state === state ? entry.count : 0), 0);
    return count > 0 && <StateCount key={state} state={state} count={count} />;
  });
}

function Chart({ run, gantt }: { run: RunOverviewFragment; gantt: boolean }): ReactNode {
  const structure = useStructure(run.dagId, run.version.number);
  const tasks = useRunTasks(run.id, run.dagId);
  return (
    <Loaded from={structure}>
      {(version) =>
        version && (
          <Loaded from={tasks}>
            {(found) =>
              gantt ? (
                <Gantt key={run.id} structure={version} run={run} tasks={found} />
              ) : (
                <Graph structure={version} run={found} note={countsOf(found)} />
              )
            }
          </Loaded>
        )
      }
    </Loaded>
  );
}

function Run({ run, view }: { run: RunOverviewFragment; view: string }): ReactNode {
  const taskId = useParams().get("task");
  return (
    <DagScope value={run.dagId}>
      <RunHeader run={run} />
      <Tabs
        label="Views of the run"
        tabs={TABS}
        current={view}
        hrefOf={(key) => runPath(run.id, key) + location.search}
      />
      <Split panel={taskId && <TaskPanel dagId={run.dagId} runId={run.id} taskId={taskId} />}>
        <RunNotices run={run} />
        {(view === "" || view === "gantt") && <Chart run={run} gantt={view === "gantt"} />}
        {view === "tasks" && <InstanceTable dagId={run.dagId} runId={run.id} />}
        {view === "details" && <DetailsView run={run} />}
      </Split>
    </DagScope>
  );
}

export function RunPage({ id, view }: { id: string; view: string }): ReactNode {
  const query = useLive(RunPageQuery, { id }, ["RUN", "TASK_INSTANCE"]);
  if (!Object.hasOwn(TABS, view)) return <NotFound what="page" />;
  return <Loaded from={query}>{({ run }) => (run ? <Run run={run} view={view} /> : <NotFound what="run" />)}</Loaded>;
}
