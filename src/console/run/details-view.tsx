import type { ReactNode } from "react";
import { useLive, useLiveList } from "../data/live.js";
import { RunChildren, RunData } from "../generated/documents.js";
import type { ChildRunFragment, RunOverviewFragment } from "../generated/types.js";
import { runPath } from "../lib/address.js";
import { formatNumber } from "../lib/format.js";
import { RunStatus } from "../runs/run-status.js";
import { Scroller } from "../ui/layout.js";
import { Loaded } from "../ui/placeholders.js";
import { type Column, ListTable } from "../ui/table.js";
import { Clipped, Facts } from "../ui/text.js";
import { Time } from "../ui/time.js";
import { RunValues } from "./run-values.js";

const CHILD_COLUMNS: Column<ChildRunFragment>[] = [
  { title: "State", width: 150, cell: (run) => <RunStatus run={run} /> },
  { title: "DAG", cell: ({ id, dagId }) => <a href={runPath(id)}>{dagId}</a> },
  { title: "Started by", cell: ({ parentTaskId }) => <Clipped text={parentTaskId} /> },
];

/** They belong to other DAGs, so they are read apart from the params and result, which may be large. */
function Children({ id }: { id: string }): ReactNode {
  const list = useLiveList(RunChildren, { id }, ["RUN"], ({ run }) => run?.children);
  if (!list.total) return null;
  return (
    <>
      <h2>Child runs ({formatNumber(list.total)})</h2>
      <div className="framed">
        <ListTable
          label="Child runs"
          list={list}
          columns={CHILD_COLUMNS}
          keyOf={({ id }) => id}
          rowHeight={32}
          empty={null}
        />
      </div>
    </>
  );
}

export function DetailsView({ run }: { run: RunOverviewFragment }): ReactNode {
  const query = useLive(RunData, { id: run.id }, [`dag:${run.dagId}`]);
  return (
    <Loaded from={query}>
      {({ run: data }) =>
        data && (
          <Scroller label="Params and result" className="prose columns">
            <RunValues run={run} data={data} />
            <div>
              <h2>Run</h2>
              <Facts
                facts={[
                  ["Id", <code key="id">{run.id}</code>],
                  ["Interval start", <Time key="start" at={data.interval.start} />],
                  ["Interval end", <Time key="end" at={data.interval.end} />],
                  ["Created", <Time key="created" at={data.createdAt} />],
                  ["Ended", run.endedAt && <Time at={run.endedAt} />],
                  ["Deadline", data.deadlineAt && <Time at={data.deadlineAt} />],
                  ["Priority", data.priority !== 0 && data.priority],
                  ["Idempotency key", data.idempotencyKey],
                  ["Labels", data.labels.map(({ key, value }) => `${key}=${value}`).join(", ")],
                ]}
              />
              <Children id={run.id} />
            </div>
          </Scroller>
        )
      }
    </Loaded>
  );
}
