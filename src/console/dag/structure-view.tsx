import type { ReactNode } from "react";
import { useLive } from "../data/live.js";
import { useStructure } from "../data/structure.js";
import { VersionTasks } from "../generated/documents.js";
import type { DagDetailsFragment } from "../generated/types.js";
import { Graph } from "../graph/graph.js";
import { taskParams, useParams, useWholeNumber } from "../lib/address.js";
import { definitionFacts } from "../task/definition.js";
import { Doc } from "../ui/doc.js";
import { Panel, Scroller, Split } from "../ui/layout.js";
import { Loaded, NotFound } from "../ui/placeholders.js";
import { Facts } from "../ui/text.js";

function DefinitionPanel({ dagId, number, taskId }: { dagId: string; number: number; taskId: string }): ReactNode {
  const query = useLive(VersionTasks, { dagId, number }, []);
  return (
    <Panel title={taskId} closing={taskParams()}>
      <Loaded from={query}>
        {({ dag }) => {
          const task = dag?.versions.nodes[0]?.tasks.find(({ id }) => id === taskId);
          return task ? (
            <Scroller label="Definition" className="prose">
              <Facts facts={definitionFacts(task)} />
              <Doc text={task.doc} />
            </Scroller>
          ) : (
            <NotFound what="task" />
          );
        }}
      </Loaded>
    </Panel>
  );
}

/** The graph of a version, apart from any run. */
export function StructureView({ dag }: { dag: DagDetailsFragment }): ReactNode {
  const number = useWholeNumber("version") ?? dag.version.number;
  const taskId = useParams().get("task");
  const structure = useStructure(dag.id, number);
  const note = number !== dag.version.number && `Version ${number}. The current one is ${dag.version.number}.`;
  return (
    <Split panel={taskId && <DefinitionPanel dagId={dag.id} number={number} taskId={taskId} />}>
      <Loaded from={structure}>
        {(found) => (found ? <Graph structure={found} note={note} /> : <NotFound what="version" />)}
      </Loaded>
    </Split>
  );
}
