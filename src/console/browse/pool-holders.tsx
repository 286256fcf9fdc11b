import { Gauge } from "lucide-react";
import type { ReactNode } from "react";
import { useLive } from "../data/live.js";
import { PoolHolders } from "../generated/documents.js";
import type { HolderFragment } from "../generated/types.js";
import { taskPath } from "../lib/address.js";
import { instanceName } from "../lib/format.js";
import { Callout } from "../ui/callout.js";
import { Panel } from "../ui/layout.js";
import { Empty, Loaded, NotFound } from "../ui/placeholders.js";
import { type Column, Table } from "../ui/table.js";
import { DagLink } from "../ui/text.js";
import { Elapsed } from "../ui/time.js";

const MOST_HOLDERS = 100;

const COLUMNS: Column<HolderFragment>[] = [
  { title: "Held by", cell: (task) => <a href={taskPath(task)}>{instanceName(task)}</a> },
  { title: "DAG", cell: ({ run }) => <DagLink id={run.dagId} /> },
  { title: "For", width: 90, end: true, cell: (task) => <Elapsed of={task} /> },
];

export function HoldersPanel({ pool }: { pool: string }): ReactNode {
  const query = useLive(PoolHolders, { first: MOST_HOLDERS + 1 }, ["POOL", "TASK_INSTANCE", "TIME"]);
  return (
    <Panel title={pool} closing={{ pool: undefined }}>
      <Loaded from={query}>
        {({ pools }) => {
          const holders = pools.find(({ name }) => name === pool)?.holders;
          if (!holders) return <NotFound what="pool" />;
          return holders.length > 0 ? (
            <>
              {holders.length > MOST_HOLDERS && (
                <div className="notices">
                  <Callout tone="waiting">It has more holders than the {MOST_HOLDERS} that are listed.</Callout>
                </div>
              )}
              <Table
                label="Holders"
                rows={holders.slice(0, MOST_HOLDERS)}
                columns={COLUMNS}
                keyOf={(task) => taskPath(task)}
              />
            </>
          ) : (
            <Empty icon={Gauge} title="No holders">
              The tasks that hold its slots appear here, if your token reaches their DAGs.
            </Empty>
          );
        }}
      </Loaded>
    </Panel>
  );
}
