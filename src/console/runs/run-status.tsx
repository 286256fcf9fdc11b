import type { ReactNode } from "react";
import type { RunRowFragment } from "../generated/types.js";
import { State } from "../ui/state.js";

/** A run's state or, where that would mislead, what is really going on. */
export function RunStatus({ run, pill }: { run: RunRowFragment; pill?: boolean }): ReactNode {
  if (run.quarantine)
    return (
      <State state="UPSTREAM_FAILED" pill={pill}>
        Quarantined
      </State>
    );
  if (run.ending)
    return (
      <State state={run.state} pill={pill}>
        {run.ending === "CANCELLED" ? "Cancelling" : "Ending"}
      </State>
    );
  return <State state={run.state} pill={pill} />;
}
