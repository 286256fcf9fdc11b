import { type ReactNode, useState } from "react";
import { useMutate } from "../data/mutate.js";
import { useCan, useSession } from "../data/session.js";
import { PauseDag, UnpauseDag } from "../generated/documents.js";
import type { DagRowFragment, DagSummaryFragment } from "../generated/types.js";
import { runPath, withParams } from "../lib/address.js";
import { stateName } from "../lib/states.js";
import { StateIcon } from "../ui/state.js";
import { RelativeTime, useInstants } from "../ui/time.js";
import { notifyFailure } from "../ui/toasts.js";

type DagProps = { dag: DagSummaryFragment };

export function PauseSwitch({ dag: { id, paused } }: DagProps): ReactNode {
  const mutate = useMutate();
  const { queries } = useSession();
  // The switch moves at once, and follows the server again when the DAG has been read afresh.
  const [wanted, setWanted] = useState<boolean>();

  const shown = wanted ?? paused;

  const flip = (): void => {
    setWanted(!shown);
    void (shown ? mutate(UnpauseDag, { id }) : mutate(PauseDag, { id }))
      .then(() => queries.refetchQueries({ type: "active" }, { cancelRefetch: false }), notifyFailure)
      // Views get their data in a later task.
      .then(() => setTimeout(() => setWanted(undefined)));
  };
  return (
    <button
      type="button"
      role="switch"
      className="switch"
      aria-checked={!shown}
      aria-label={`${id} is active`}
      title={shown ? "Paused" : "Active"}
      disabled={!useCan("dagPause")}
      onClick={flip}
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
      {runs.map(({ id, state, logicalDate }, index) => {
        const label = `${stateName(state)}, ${format(logicalDate)}`;
        return (
          <a key={id} href={runPath(id)} aria-label={label} title={label} tabIndex={index === 0 ? undefined : -1}>
            <StateIcon state={state} />
          </a>
        );
      })}
    </span>
  );
}
