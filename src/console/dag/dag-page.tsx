import type { ComponentType, ReactNode } from "react";
import { BackfillAction } from "../actions/backfill.js";
import { TriggerAction } from "../actions/trigger.js";
import { NextRun, PauseSwitch, Tags } from "../dags/dag-parts.js";
import { useLive } from "../data/live.js";
import { DagScope } from "../data/session.js";
import { DagPage as DagPageQuery } from "../generated/documents.js";
import type { DagDetailsFragment } from "../generated/types.js";
import { GridView } from "../grid/grid-view.js";
import { dagPath } from "../lib/address.js";
import { describeSchedule } from "../lib/schedule.js";
import { RunTable } from "../runs/run-table.js";
import { Doc } from "../ui/doc.js";
import { PageHeader, Scroller, Tabs } from "../ui/layout.js";
import { Loaded, NotFound } from "../ui/placeholders.js";
import { Facts } from "../ui/text.js";
import { BackfillsView } from "./backfills-view.js";
import { DurationsView } from "./durations-view.js";
import { StructureView } from "./structure-view.js";
import { VersionsView } from "./versions-view.js";

const TABS = {
  "": "Grid",
  graph: "Graph",
  runs: "Runs",
  durations: "Durations",
  backfills: "Backfills",
  versions: "Versions",
};
const VIEWS = new Map<string, ComponentType<{ dag: DagDetailsFragment }>>([
  ["", GridView],
  ["graph", StructureView],
  [
    "runs",
    ({ dag }) => (
      <div className="view">
        <RunTable dagId={dag.id} />
      </div>
    ),
  ],
  ["durations", DurationsView],
  ["backfills", BackfillsView],
  ["versions", VersionsView],
  [
    "docs",
    ({ dag }) => (
      <Scroller label="Docs" className="prose">
        <Doc text={dag.version.doc ?? "This DAG has no `doc`."} />
      </Scroller>
    ),
  ],
]);

function Header({ dag }: { dag: DagDetailsFragment }): ReactNode {
  return (
    <PageHeader
      title={dag.id}
      trail={<a href="/">DAGs</a>}
      status={
        <>
          <PauseSwitch dag={dag} />
          <Tags dag={dag} />
        </>
      }
      actions={
        <>
          <BackfillAction dag={dag} />
          <TriggerAction dag={dag} />
        </>
      }
    >
      {dag.description && (
        <p className="description" title={dag.description}>
          {dag.description}
        </p>
      )}
      <Facts
        inline
        facts={[
          [
            "Schedule",
            <span key="words" title={dag.schedule?.expression ?? undefined}>
              {describeSchedule(dag.schedule, dag.timezone)}
            </span>,
          ],
          ["Next run", (dag.paused || dag.nextRunAt) && <NextRun dag={dag} />],
          ["Owner", dag.owner],
          ["Version", dag.version.number],
          ["File", dag.file],
        ]}
      />
    </PageHeader>
  );
}

export function DagPage({ id, view }: { id: string; view: string }): ReactNode {
  const query = useLive(DagPageQuery, { id }, ["DAG"]);
  const View = VIEWS.get(view);
  if (!View) return <NotFound what="page" />;
  return (
    <Loaded from={query}>
      {({ dag }) =>
        !dag ? (
          <NotFound what="DAG" />
        ) : (
          <DagScope value={id}>
            <Header dag={dag} />
            <Tabs
              label="Views of the DAG"
              tabs={dag.version.doc ? { ...TABS, docs: "Docs" } : TABS}
              current={view}
              hrefOf={(key) => dagPath(id, key)}
            />
            <View dag={dag} />
          </DagScope>
        )
      }
    </Loaded>
  );
}
