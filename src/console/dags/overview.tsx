import type { ReactNode } from "react";
import { useLive } from "../data/live.js";
import { ImportErrors, RecentActivity } from "../generated/documents.js";
import { withParams } from "../lib/address.js";
import { countOf } from "../lib/format.js";
import { RUN_STATES } from "../lib/states.js";
import { Callout } from "../ui/callout.js";
import { Code } from "../ui/code.js";
import { Scroller } from "../ui/layout.js";
import { StateCount } from "../ui/state.js";

export function RecentRunCounts(): ReactNode {
  const counts = useLive(RecentActivity, {}, ["RUN"]).data?.runStatistics.counts;
  if (!counts?.length) return null;
  return (
    <div className="chips">
      <span className="muted">Runs in 24 hours</span>
      {RUN_STATES.flatMap((wanted) => counts.filter(({ state }) => state === wanted)).map((entry) => (
        <a key={entry.state} className="chip" href={withParams("/runs", { state: entry.state })}>
          <StateCount {...entry} />
        </a>
      ))}
    </div>
  );
}

export function ImportErrorNotice(): ReactNode {
  const errors = useLive(ImportErrors, {}, ["IMPORT_ERROR"]).data?.importErrors;
  if (!errors?.totalCount) return null;
  return (
    <Callout tone="danger">
      <strong>{countOf(errors.totalCount, "file")} failed to load.</strong> The last good version of each DAG stays in
      service.
      <ImportErrorList errors={errors.nodes} />
    </Callout>
  );
}

export function ImportErrorList({ errors }: { errors: { id: string; file: string; message: string }[] }): ReactNode {
  return (
    <Scroller label="Import errors" className="bounded">
      {errors.map(({ id, file, message }) => (
        <details key={id}>
          <summary>
            <code>{file}</code> {message.split("\n", 1)[0]}
          </summary>
          <Code text={message} />
        </details>
      ))}
    </Scroller>
  );
}
