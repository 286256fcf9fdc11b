import type { ReactNode } from "react";
import type { RunStatusFragment } from "../generated/types.js";
import { statusOf } from "../lib/states.js";
import { State } from "../ui/state.js";

export function RunStatus({ run, pill }: { run: RunStatusFragment; pill?: boolean }): ReactNode {
  const { name, look } = statusOf(run);
  return (
    <State state={look} pill={pill}>
      {name}
    </State>
  );
}
