import { X } from "lucide-react";
import type { ReactNode } from "react";
import { NoRuns } from "../dag/no-runs.js";
import { theList, useLiveList } from "../data/live.js";
import { RunList } from "../generated/documents.js";
import type { ListedRunFragment, RunRowFragment } from "../generated/types.js";
import { runPath, setParams, useParams } from "../lib/address.js";
import { inWords } from "../lib/format.js";
import { isNotable } from "../lib/reasons.js";
import { timeZone } from "../lib/settings.js";
import { useStore } from "../lib/store.js";
import { useSentences } from "../task/wait-reasons.js";
import { Button } from "../ui/buttons.js";
import { DateFilter, TextFilter, useDateFilter, useTextFilter } from "../ui/filters.js";
import { NoMatch } from "../ui/placeholders.js";
import { type Column, ListTable } from "../ui/table.js";
import { Clipped, DagLink } from "../ui/text.js";
import { Elapsed, RelativeTime, Time } from "../ui/time.js";
import { RunFilters, useRunFilter } from "./run-filters.js";
import { RunStatus } from "./run-status.js";

export function describeCause({ type, triggeredBy, scheduleId }: RunRowFragment): string {
  if (scheduleId !== null) return `Schedule ${scheduleId}`;
  return `${inWords(type)}${triggeredBy ? `, by ${triggeredBy}` : ""}`;
}

function FirstReason({ run }: { run: ListedRunFragment }): ReactNode {
  const sentenceOf = useSentences();
  if (run.quarantine) return <Clipped text={run.quarantine} />;
  const reason = run.waitingFor.find(isNotable);
  return <Clipped text={reason && `${reason.taskId ? `${reason.taskId}: ` : ""}${sentenceOf(reason)}`} />;
}

const COLUMNS: Column<ListedRunFragment>[] = [
  { title: "State", width: "var(--state-width)", cell: (run) => <RunStatus run={run} /> },
  {
    title: "Logical date",
    width: "var(--time-width)",
    cell: ({ id, logicalDate }) => (
      <a href={runPath(id)}>
        <Time at={logicalDate} />
      </a>
    ),
  },
  { title: "DAG", cell: ({ dagId }) => <DagLink id={dagId} /> },
  { title: "Type", width: 140, from: "large", cell: describeCause },
  { title: "Waiting", from: "medium", cell: (run) => <FirstReason run={run} /> },
  { title: "Started", width: 84, from: "medium", cell: ({ startedAt }) => <RelativeTime at={startedAt} /> },
  { title: "Duration", width: 96, from: "medium", end: true, cell: (run) => <Elapsed of={run} /> },
];

/** The runs of one DAG, or of all. */
export function RunTable({ dagId }: { dagId?: string }): ReactNode {
  const { filter, filtered } = useRunFilter();
  const text = useTextFilter("q");
  const backfillId = useParams().get("backfill");
  const zone = useStore(timeZone);
  const [from, to] = [useDateFilter("from"), useDateFilter("to")];
  const logicalDate = { from: from && `${from}T00:00[${zone}]`, to: to && `${to}T23:59:59.999[${zone}]` };
  const dagIds = dagId ? [dagId] : undefined;
  const list = useLiveList(
    RunList,
    { filter: { ...filter, text, backfillId, dagIds, logicalDate } },
    ["RUN", "DAG", "TIME"],
    theList,
  );
  return (
    <>
      <div className="toolbar">
        <TextFilter name="q" label={dagId ? "Run id or key" : "DAG, run id or key"} />
        <RunFilters />
        <DateFilter name="from" label="From" />
        <DateFilter name="to" label="To" />
        <small data-from="medium">{zone}</small>
        {backfillId && (
          <Button icon={X} onClick={() => setParams({ backfill: undefined })}>
            Only one backfill
          </Button>
        )}
      </div>
      <ListTable
        label="Runs"
        list={list}
        columns={COLUMNS.filter(({ title }) => !dagId || title !== "DAG")}
        keyOf={({ id }) => id}
        empty={filtered || text || backfillId || from || to ? <NoMatch what="runs" /> : <NoRuns />}
      />
    </>
  );
}
