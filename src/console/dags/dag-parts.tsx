import type { ReactNode } from "react";
import { ActiveSwitch } from "../actions/active-switch.js";
import { PauseDag, UnpauseDag } from "../generated/documents.js";
import type { DagRowFragment, DagSummaryFragment } from "../generated/types.js";
import { runPath, withParams } from "../lib/address.js";
import { statusOf } from "../lib/states.js";
import { StateIcon } from "../ui/state.js";
import { RelativeTime, useInstants } from "../ui/time.js";

type DagProps = { dag: DagSummaryFragment };

export function PauseSwitch({ dag: { id, paused } }: DagProps): ReactNode {
  return (
    <ActiveSwitch
      name={id}
      paused={paused}
      needs="dagPause"
      pause={(mutate) => mutate(PauseDag, { id })}
      unpause={(mutate) => mutate(UnpauseDag, { id })}
    />
  );
}

export function Tags({ dag }: DagProps): ReactNode {
  return (
    <span className="tags">
      {dag.quarantine && (
        <span className="tag" data-tone="danger" title={dag.quarantine}>
          quarantined
        </span>
      )}
      {dag.removed && (
        <span className="tag" data-tone="warning" title="It has gone from the dags folder">
          removed
        </span>
      )}
      {dag.tags.map((tag) => (
        <a key={tag} className="tag" href={withParams("/", { tag })}>
          {tag}
        </a>
      ))}
    </span>
  );
}

export function NextRun({ dag }: DagProps): ReactNode {
  if (dag.quarantine) return <span className="muted">On hold</span>;
  return dag.paused ? <span className="muted">Paused</span> : <RelativeTime at={dag.nextRunAt} />;
}

/** Newest first, as in the grid. */
export function RunStrip({ runs }: { runs: DagRowFragment["runs"]["nodes"] }): ReactNode {
  const format = useInstants();
  if (runs.length === 0) return <span className="muted">No runs</span>;
  return (
    <span className="run-strip">
      {runs.map(({ id, logicalDate, ...run }, index) => {
        const { name, look } = statusOf(run);
        const label = `${name}, ${format(logicalDate)}`;
        return (
          <a key={id} href={runPath(id)} aria-label={label} title={label} tabIndex={index === 0 ? undefined : -1}>
            <StateIcon state={look} />
          </a>
        );
      })}
    </span>
  );
}
