import { Workflow } from "lucide-react";
import type { ReactNode } from "react";
import { TriggerAction } from "../actions/trigger.js";
import { theList, useLive, useLiveList } from "../data/live.js";
import { DagFacets, DagList } from "../generated/documents.js";
import type { DagRowFragment } from "../generated/types.js";
import { useChoice, useParams } from "../lib/address.js";
import { inWords } from "../lib/format.js";
import { describeSchedule } from "../lib/schedule.js";
import { ChoiceFilter, TextFilter, useTextFilter } from "../ui/filters.js";
import { PageHeader } from "../ui/layout.js";
import { Empty, NoMatch } from "../ui/placeholders.js";
import { type Column, ListTable } from "../ui/table.js";
import { Clipped, DagLink } from "../ui/text.js";
import { NextRun, PauseSwitch, RunStrip, Tags } from "./dag-parts.js";
import { ImportErrorNotice, RecentRunCounts } from "./overview.js";

const STATUS_FILTERS = {
  active: { paused: false, removed: false, quarantined: false },
  paused: { paused: true },
  removed: { removed: true },
  quarantined: { quarantined: true },
};
const STATUSES = Object.keys(STATUS_FILTERS) as (keyof typeof STATUS_FILTERS)[];

const COLUMNS: Column<DagRowFragment>[] = [
  { title: "Active", untitled: true, width: 52, cell: (dag) => <PauseSwitch dag={dag} /> },
  {
    title: "DAG",
    cell: (dag) => (
      <span className="stacked">
        <span className="dag-name">
          <DagLink id={dag.id} />
          <Tags dag={dag} />
        </span>
        {dag.description && <small title={dag.description}>{dag.description}</small>}
      </span>
    ),
  },
  { title: "Owner", width: 110, from: "large", cell: ({ owner }) => <Clipped text={owner} /> },
  {
    title: "Schedule",
    width: 220,
    from: "medium",
    cell: (dag) => <Clipped text={describeSchedule(dag.schedule, dag.timezone)} />,
  },
  { title: "Next run", width: 90, from: "medium", cell: (dag) => <NextRun dag={dag} /> },
  { title: "Recent runs", width: "var(--strip-width)", cell: ({ runs }) => <RunStrip runs={runs.nodes} /> },
  { title: "Actions", untitled: true, width: 52, end: true, cell: (dag) => <TriggerAction dag={dag} iconOnly /> },
];

export function DagsPage(): ReactNode {
  const params = useParams();
  const text = useTextFilter("q");
  const status = useChoice("status", STATUSES);
  const [tag, owner] = [params.get("tag"), params.get("owner")];
  const filter = { text, owner, tags: tag ? [tag] : undefined, ...(status && STATUS_FILTERS[status]) };
  const list = useLiveList(DagList, { filter }, ["DAG", "RUN"], theList);
  const facets = useLive(DagFacets, {}, ["DAG"]).data;

  const empty =
    text || status || tag || owner ? (
      <NoMatch what="DAGs" />
    ) : (
      <Empty icon={Workflow} title="No DAGs yet">
        Save a file that exports a DAG in your dags folder, and it appears here. <code>dagwire init</code> writes a
        first one.
      </Empty>
    );
  return (
    <>
      <PageHeader title="DAGs" count={list.total} actions={<RecentRunCounts />}>
        <ImportErrorNotice />
      </PageHeader>
      <div className="toolbar">
        <TextFilter name="q" label="Search DAGs" />
        <ChoiceFilter name="tag" label="Tag" all="Any tag" choices={facets?.dagTags} open />
        <ChoiceFilter name="owner" label="Owner" all="Any owner" choices={facets?.dagOwners} open />
        <ChoiceFilter name="status" label="Status" all="Any status" choices={STATUSES} nameOf={inWords} />
      </div>
      <ListTable
        label="DAGs"
        list={list}
        columns={COLUMNS}
        keyOf={({ id }) => id}
        dagOf={({ id }) => id}
        rowHeight={52}
        empty={empty}
      />
    </>
  );
}
