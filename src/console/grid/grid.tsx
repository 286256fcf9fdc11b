import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useMemo, useRef } from "react";
import type { GridPageFragment, StructureFragment } from "../generated/types.js";
import { runPath, taskParams, useHref, useParams } from "../lib/address.js";
import { flatten, type Item, outlineOf, useToggled } from "../lib/outline.js";
import { useScrollMemory } from "../lib/scroll.js";
import { timeZone } from "../lib/settings.js";
import { cellState, mostUrgent } from "../lib/states.js";
import { useStore } from "../lib/store.js";
import { Scroller } from "../ui/layout.js";
import { OutlineLabel } from "../ui/outline-label.js";
import { NoMatch } from "../ui/placeholders.js";
import { useInstants } from "../ui/time.js";
import { CELL_SIZE, RunHeading, TaskCell } from "./cells.js";

const ROW_HEIGHT = 28;
/** The widest that the column of names gets. */
const NAMES_WIDTH = 240;
/** How many cells stay in sight before one that is scrolled to. */
const CONTEXT_CELLS = 4;
const ARROWS: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

/** The grid is one stop for Tab, and the arrow keys move within it. The headings are row -1. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = ARROWS[event.key];
  const { row, column } = (event.target as HTMLElement).dataset;
  if (!step || row === undefined) return;
  event.preventDefault();
  const inColumn = `[data-column="${Number(column) + step[1]}"]`;
  const next =
    row === "-1" && step[0] === 1 ? `.grid-row ${inColumn}` : `${inColumn}[data-row="${Number(row) + step[0]}"]`;
  event.currentTarget.querySelector<HTMLElement>(next)?.focus();
}

/** Older runs can have tasks that the current version lacks. They go last. */
function withFormerTasks(structure: StructureFragment, taskIds: string[]): StructureFragment {
  const current = new Set(structure.tasks.map(({ id }) => id));
  const former = taskIds
    .filter((id) => !current.has(id))
    .map((id) => ({ id, kind: "TASK" as const, operator: null, groupId: null, upstreamIds: [], mapped: false }));
  return { ...structure, tasks: [...structure.tasks, ...former] };
}

interface GridProps {
  grid: GridPageFragment;
  structure: StructureFragment;
  search: string | undefined;
}

export function Grid({ grid: { taskIds, legend, columns }, structure, search = "" }: GridProps): ReactNode {
  const params = useParams();
  const href = useHref();
  const format = useInstants();
  const zone = useStore(timeZone);
  const [folded, toggle] = useToggled();
  const rowOf = useMemo(() => new Map(taskIds.map((id, row) => [id, row])), [taskIds]);
  const rows = useMemo(() => {
    const { tasks, groups } = withFormerTasks(structure, taskIds);
    return flatten(
      outlineOf({ groups, tasks: tasks.filter(({ id }) => id.toLowerCase().includes(search.toLowerCase())) }),
      folded,
    );
  }, [structure, taskIds, search, folded]);

  const scroller = useRef<HTMLElement>(null);
  const getScrollElement = (): HTMLElement | null => scroller.current;
  const down = useVirtualizer({ count: rows.length, getScrollElement, estimateSize: () => ROW_HEIGHT, overscan: 2 });
  const across = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement,
    estimateSize: () => CELL_SIZE,
    overscan: 2,
  });

  useScrollMemory(scroller, "grid", rows.length);

  // The chosen cell may lie far away, or where its panel has just opened.
  const [selectedRun, selectedTask] = [params.get("run"), params.get("task")];
  const reveal = useEffectEvent((runId: string | null, taskId: string | null): void => {
    const [row, column] = [rows.findIndex(({ id }) => id === taskId), columns.findIndex(({ run }) => run.id === runId)];
    const cell = scroller.current?.querySelector("[aria-current]");
    if (cell) cell.scrollIntoView({ block: "nearest", inline: "nearest" });
    else if (row >= 0 && column >= 0)
      scroller.current?.scrollTo((column - CONTEXT_CELLS) * CELL_SIZE, (row - CONTEXT_CELLS) * ROW_HEIGHT);
  });
  useEffect(() => reveal(selectedRun, selectedTask), [selectedRun, selectedTask]);

  if (rows.length === 0) return <NoMatch what="tasks" />;

  const drawn = across.getVirtualItems().flatMap(({ index }) => {
    const column = columns[index];
    return column ? { ...column, index, date: format(column.run.logicalDate) } : [];
  });
  const longest = Math.max(...columns.map(({ run }) => run.durationMs ?? 0));

  return (
    <Scroller label="Runs by tasks" className="grid" ref={scroller} onKeyDown={moveFocus}>
      <div style={{ width: NAMES_WIDTH + across.getTotalSize() + 64 }}>
        <div className="grid-head">
          <small className="grid-name">Runs, newest first, in {zone}</small>
          <div className="grid-cells">
            {drawn.map(({ run, index, date }, position) => (
              <RunHeading
                key={run.id}
                run={run}
                date={date}
                column={index}
                longest={longest}
                entry={position === 0}
                selected={run.id === selectedRun}
              />
            ))}
          </div>
        </div>
        <div className="virtual" style={{ height: down.getTotalSize() }}>
          {down.getVirtualItems().map(({ index: row, start }) => {
            const item = rows[row] as Item;
            return (
              <div
                key={item.id}
                className="grid-row"
                style={{ top: start }}
                data-selected={item.id === selectedTask || undefined}
              >
                <div className="grid-name">
                  <OutlineLabel item={item} folded={folded.has(item.id)} toggle={toggle} />
                </div>
                <div className="grid-cells">
                  {drawn.map(({ run, cells, index, date }) => (
                    <TaskCell
                      key={run.id}
                      name={`${item.id}, ${date}`}
                      state={mostUrgent(item.taskIds.map((id) => cellState(legend, cells, rowOf.get(id) ?? -1)))}
                      href={item.task ? href({ ...taskParams(item.id), run: run.id }) : runPath(run.id)}
                      row={row}
                      column={index}
                      selected={item.id === selectedTask && run.id === selectedRun}
                    />
                  ))}
                </div>
              </div>
            );
          })}
        </div>
      </div>
    </Scroller>
  );
}
