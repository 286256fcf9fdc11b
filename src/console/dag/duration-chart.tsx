import type { ReactNode } from "react";
import type { TaskState } from "../generated/types.js";
import { countOf, formatDuration } from "../lib/format.js";
import { stateName } from "../lib/states.js";
import { durationTicks, percent } from "../lib/ticks.js";
import { StateIcon } from "../ui/state.js";
import { Time, useInstants } from "../ui/time.js";

export interface Bar {
  at: string;
  href: string;
  /** Absent where the run has no instance of the task. */
  state: TaskState | undefined;
  /** In place of the state's name. */
  name: string | undefined;
  ms: number | undefined;
}

/** `bars` go from the oldest to the newest. */
export function DurationChart({
  title,
  bars,
  median,
}: {
  title: string;
  bars: Bar[];
  median: number | undefined;
}): ReactNode {
  const format = useInstants();
  const ticks = durationTicks(Math.max(...bars.map(({ ms }) => ms ?? 0)), 5);
  const top = ticks.at(-1) as number;
  return (
    <figure className="chart">
      <figcaption>
        <strong>{title}</strong>
        <span className="muted">Latest {countOf(bars.length, "run")}</span>
        {median !== undefined && <span className="median-key">Median {formatDuration(median)}</span>}
      </figcaption>
      <div className="plot">
        {ticks.map((ms) => (
          <span key={ms} className="level" style={{ bottom: percent(ms, top) }}>
            <small>{formatDuration(ms)}</small>
          </span>
        ))}
        {bars.map(({ at, href, state, name = stateName(state), ms }) => {
          const label = `${format(at)}: ${name}${ms === undefined ? "" : `, ${formatDuration(ms)}`}`;
          return (
            <a key={href} href={href} aria-label={label} title={label}>
              <span data-state={state} style={{ height: percent(ms ?? 0, top) }} />
              {state && <StateIcon state={state} />}
            </a>
          );
        })}
        {median !== undefined && <span className="level median" style={{ bottom: percent(median, top) }} />}
      </div>
      <small className="span">
        <Time at={bars[0]?.at} />
        {bars.length > 1 && <Time at={bars.at(-1)?.at} />}
      </small>
    </figure>
  );
}
