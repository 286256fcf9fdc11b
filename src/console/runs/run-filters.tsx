import type { ReactNode } from "react";
import type { RunFilter, RunType } from "../generated/types.js";
import { useChoice } from "../lib/address.js";
import { inWords } from "../lib/format.js";
import { RUN_STATES } from "../lib/states.js";
import { ChoiceFilter } from "../ui/filters.js";

const STATUSES = [...RUN_STATES, "QUARANTINED"] as const;
const RUN_TYPES: RunType[] = ["MANUAL", "SCHEDULED", "BACKFILL", "ASSET", "CHILD"];
/** A page of the old list would hide the newest runs of the new one. */
const FIRST_PAGE = { after: undefined };

export function useRunFilter(): { filter: RunFilter; filtered: boolean } {
  const state = useChoice("state", STATUSES);
  const type = useChoice("type", RUN_TYPES);
  const byState = state === "QUARANTINED" ? { quarantined: true } : { states: state && [state] };
  return { filter: { ...byState, types: type && [type] }, filtered: !!(state ?? type) };
}

export function RunFilters(): ReactNode {
  return (
    <>
      <ChoiceFilter
        name="state"
        label="State of the run"
        all="Any state"
        choices={STATUSES}
        nameOf={inWords}
        resets={FIRST_PAGE}
      />
      <ChoiceFilter
        name="type"
        label="Type of the run"
        all="Any type"
        choices={RUN_TYPES}
        nameOf={inWords}
        resets={FIRST_PAGE}
      />
    </>
  );
}
