import { useVirtualizer } from "@tanstack/react-virtual";
import { ChartNoAxesGantt } from "lucide-react";
import { type ReactNode, useMemo, useRef } from "react";
import { isFinalRunState } from "../../../sdk/contract/states.js";
import type { RunOverviewFragment, StructureFragment } from "../generated/types.js";
import { setParams, taskParams, useHref, useParams } from "../lib/address.js";
import { countOf, formatDuration, formatNumber, inWords } from "../lib/format.js";
import { useNow } from "../lib/hooks.js";
import { flatten, type Item, outlineOf, useToggled } from "../lib/outline.js";
import { lookOf, stateName } from "../lib/states.js";
import { durationTicks, percent } from "../lib/ticks.js";
import { Checkbox } from "../ui/fields.js";
import { Scroller } from "../ui/layout.js";
import { OutlineLabel } from "../ui/outline-label.js";
import { Empty } from "../ui/placeholders.js";
import { StateIcon } from "../ui/state.js";
import { type EarlierAttempt, MOST_INSTANCES, useEarlierAttempts } from "./earlier-attempts.js";
import { type RunTasks, stateOfItem } from "./run-tasks.js";

const ROW_HEIGHT = 30;
const GROWTH_MS = 250;

interface Span {
  start: number;
  end: number;
}

/** From the first start to the last end, or to now. Undefined if none of the tasks has started. */
function spanOf(taskIds: Iterable<string>, { summaries }: RunTasks, now: number): Span | undefined {
  let [start, end] = [Infinity, -Infinity];
  for (const id of taskIds) {
    const { startedAt, endedAt } = summaries.get(id) ?? {};
    if (!startedAt) continue;
    start = Math.min(start, Date.parse(startedAt));
    end = Math.max(end, start, endedAt ? Date.parse(endedAt) : now);
  }
  return start <= end ? { start, end } : undefined;
}

function cover(spans: (Span | undefined)[]): Span | undefined {
  return spans.reduce(
    (all, span) =>
      all && span ? { start: Math.min(all.start, span.start), end: Math.max(all.end, span.end) } : (all ?? span),
    undefined,
  );
}

function describe({ name, outcome, start, end }: EarlierAttempt): string {
  return `${name}: ${inWords(outcome)}, ${formatDuration(end - start)}`;
}

interface GanttProps {
  structure: StructureFragment;
  run: RunOverviewFragment;
  tasks: RunTasks;
}

export function Gantt({ structure, run, tasks }: GanttProps): ReactNode {
  const href = useHref();
  const params = useParams();
  const selectedId = params.get("task");
  const allAttempts = params.get("attempts") !== "latest";
  const { byTask, leftOut, error } = useEarlierAttempts(tasks, allAttempts);
  const earlierSpan = useMemo(() => cover([...byTask.values()].flat()), [byTask]);
  const [folded, toggle] = useToggled();
  const rows = useMemo(() => flatten(outlineOf(structure), folded), [structure, folded]);
  const scroller = useRef<HTMLElement>(null);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 4,
  });
  const clock = useNow(isFinalRunState(run.state) ? undefined : GROWTH_MS);
  const now = run.endedAt ? Date.parse(run.endedAt) : clock;

  const whole = cover([spanOf(tasks.summaries.keys(), tasks, now), earlierSpan]);
  if (!whole)
    return (
      <Empty icon={ChartNoAxesGantt} title="No task has started">
        Each task gets a bar here when it starts.
      </Empty>
    );
  const ticks = durationTicks(whole.end - whole.start, 6);
  const length = ticks.at(-1) as number;
  const place = ({ start, end }: Span) => ({
    marginLeft: percent(start - whole.start, length),
    width: percent(end - start, length),
  });

  return (
    <>
      <Scroller label="Gantt chart" className="gantt" ref={scroller}>
        <div className="gantt-head">
          <Checkbox
            label="All attempts"
            checked={allAttempts}
            onChange={() => setParams({ attempts: allAttempts ? "latest" : undefined })}
          />
          <div className="lane">
            {ticks.map((ms) => (
              <small key={ms} style={{ left: percent(ms, length) }}>
                {formatDuration(ms)}
              </small>
            ))}
          </div>
        </div>
        <div className="virtual" style={{ height: virtual.getTotalSize() }}>
          {virtual.getVirtualItems().map(({ index, start: top }) => {
            const item = rows[index] as Item;
            const state = stateOfItem(item, tasks);
            const span = spanOf(item.taskIds, tasks, now);
            const took = span && formatDuration(span.end - span.start);
            const earlier = (item.task && byTask.get(item.id)) ?? [];
            const facts = [stateName(state), took, earlier.length > 0 && countOf(earlier.length, "earlier attempt")];
            const label = `${item.id}: ${facts.filter(Boolean).join(", ")}`;
            return (
              <div
                key={item.id}
                className="gantt-row"
                style={{ top }}
                data-selected={item.id === selectedId || undefined}
              >
                <div className="row">
                  <OutlineLabel item={item} folded={folded.has(item.id)} toggle={toggle} />
                  {state && <StateIcon state={state} />}
                </div>
                <a
                  className="lane"
                  href={item.task && href(taskParams(item.id))}
                  title={label}
                  style={{ backgroundSize: percent(1, ticks.length - 1) }}
                >
                  {earlier.map((attempt) => (
                    <span
                      key={attempt.name}
                      className="earlier"
                      aria-hidden="true"
                      title={describe(attempt)}
                      data-state={lookOf(attempt.outcome)}
                      style={place(attempt)}
                    />
                  ))}
                  {span && (
                    <span className="bar" data-state={state} data-group={!item.task || undefined} style={place(span)} />
                  )}
                  <small aria-hidden="true">{took ?? stateName(state)}</small>
                  <span className="unseen">{label}</span>
                </a>
              </div>
            );
          })}
        </div>
      </Scroller>
      {error && <small className="gantt-note">Earlier attempts could not be read: {error.message}</small>}
      {leftOut > 0 && (
        <small className="gantt-note">
          Earlier attempts are left out for {countOf(leftOut, "task")}: the chart reads those of{" "}
          {formatNumber(MOST_INSTANCES)} instances at most. Open a task to see its attempts.
        </small>
      )}
    </>
  );
}
