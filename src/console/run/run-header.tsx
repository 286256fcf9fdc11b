import type { ReactNode } from "react";
import { CancelAction } from "../actions/cancel.js";
import { DeleteAction } from "../actions/confirm.js";
import { RepairActions } from "../actions/repair.js";
import { UpgradeRunAction } from "../actions/upgrade.js";
import { DeleteRun } from "../generated/documents.js";
import type { RunOverviewFragment } from "../generated/types.js";
import { runPath, versionPath } from "../lib/address.js";
import { RunStatus } from "../runs/run-status.js";
import { describeCause } from "../runs/run-table.js";
import { PageHeader } from "../ui/layout.js";
import { DagLink, Facts } from "../ui/text.js";
import { Elapsed, Time, useInstants } from "../ui/time.js";

export function RunHeader({ run }: { run: RunOverviewFragment }): ReactNode {
  const { id, dagId, version, parent } = run;
  return (
    <PageHeader
      title={useInstants()(run.logicalDate)}
      trail={
        <>
          <a href="/">DAGs</a>
          <DagLink id={dagId} />
        </>
      }
      status={<RunStatus run={run} pill />}
      actions={
        <>
          {!run.endedAt && !run.ending && <UpgradeRunAction runId={id} />}
          <CancelAction run={run} />
          {run.quarantine && (
            <DeleteAction needs="runsDelete" name="this run" change={(mutate) => mutate(DeleteRun, { id })}>
              Its task instances, logs and XComs go with it, and cannot be recovered.
            </DeleteAction>
          )}
          <RepairActions target={{ runId: id, failed: run.failures.totalCount > 0, quarantined: !!run.quarantine }} />
        </>
      }
    >
      <Facts
        inline
        facts={[
          ["Type", describeCause(run)],
          ["Started", run.startedAt && <Time at={run.startedAt} />],
          ["Duration", run.startedAt && <Elapsed of={run} />],
          [
            "Version",
            <a key="version" href={versionPath(dagId, version.number)}>
              {version.number}
            </a>,
          ],
          ["Parent run", parent && <a href={runPath(parent.id)}>{parent.dagId}</a>],
        ]}
      />
    </PageHeader>
  );
}
