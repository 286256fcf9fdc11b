import type { ReactNode } from "react";
import { setParams, taskParams } from "../lib/address.js";
import { useRunTasks } from "../run/run-tasks.js";
import { SearchBox } from "../ui/filters.js";
import { StateBar, StateCount } from "../ui/state.js";
import { InstanceTable } from "./instance-table.js";
import { RunWaitReasons } from "./wait-reasons.js";

export function MappedView({ dagId, runId, taskId }: { dagId: string; runId: string; taskId: string }): ReactNode {
  const { counts = [], total = 0 } = useRunTasks(runId, dagId).data?.summaries.get(taskId) ?? {};
  const goTo = (text: string): void => {
    if (/^\d+$/.test(text.trim())) setParams(taskParams(taskId, Number(text)));
  };
  return (
    <>
      <div className="mapped-summary">
        <StateBar counts={counts} total={total} />
        <div className="chips">
          {counts.map((entry) => (
            <StateCount key={entry.state} {...entry} />
          ))}
        </div>
        <RunWaitReasons runId={runId} taskId={taskId} />
      </div>
      <InstanceTable dagId={dagId} runId={runId} taskId={taskId}>
        <SearchBox
          label="Go to index"
          inputMode="numeric"
          onKeyDown={({ key, currentTarget }) => key === "Enter" && goTo(currentTarget.value)}
        />
      </InstanceTable>
    </>
  );
}
