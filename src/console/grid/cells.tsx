import { memo, type ReactNode } from "react";
import type { GridRunFragment, TaskState } from "../generated/types.js";
import { runPath } from "../lib/address.js";
import { formatDuration } from "../lib/format.js";
import { stateName, statusOf } from "../lib/states.js";
import { percent } from "../lib/ticks.js";
import { StateIcon } from "../ui/state.js";

export const CELL_SIZE = 24;
const COLUMNS_PER_DATE = 6;

interface RunHeadingProps {
  run: GridRunFragment;
  date: string;
  column: number;
  longest: number;
  /** Tab enters the grid here. */
  entry: boolean;
  selected: boolean;
}

export const RunHeading = memo(function RunHeading({
  run,
  date,
  column,
  longest,
  entry,
  selected,
}: RunHeadingProps): ReactNode {
  const { name, look } = statusOf(run);
  const took = run.durationMs === null ? "" : `, ${formatDuration(run.durationMs)}`;
  const label = `Run of ${date} (${run.type.toLowerCase()}): ${name}${took}`;
  return (
    <div className="grid-run" style={{ left: column * CELL_SIZE }} data-selected={selected || undefined}>
      {column % COLUMNS_PER_DATE === 0 && <small>{date.slice(0, "2026-01-31 14:05".length)}</small>}
      <a
        href={runPath(run.id)}
        aria-label={label}
        title={label}
        tabIndex={entry ? 0 : -1}
        data-row={-1}
        data-column={column}
      >
        <span className="track">
          <span data-state={look} style={{ height: percent(run.durationMs ?? 0, longest) }} />
        </span>
        <StateIcon state={look} />
      </a>
    </div>
  );
});

interface TaskCellProps {
  name: string;
  /** Absent where the run has no instance of the task. */
  state: TaskState | undefined;
  href: string;
  row: number;
  column: number;
  selected: boolean;
}

export const TaskCell = memo(function TaskCell({ name, state, href, row, column, selected }: TaskCellProps): ReactNode {
  const label = `${name}: ${stateName(state)}`;
  return (
    <a
      className="grid-cell"
      href={href}
      aria-label={label}
      title={label}
      aria-current={selected || undefined}
      tabIndex={-1}
      data-row={row}
      data-column={column}
      style={{ left: column * CELL_SIZE }}
    >
      {state && <StateIcon state={state} />}
    </a>
  );
});
