import type { Client, DagwireEvent, ProgressEvent } from "../../sdk/client/index.js";
import { isFinalTaskState } from "../../sdk/contract/states.js";
import { LiveView } from "./live-view.js";
import {
  duration,
  exitCodeOf,
  fields,
  instant,
  type OutputFlags,
  oneLine,
  print,
  report,
  reportLine,
  sections,
  table,
  taskName,
  valueText,
} from "./output.js";
import { explainStalls } from "./waiting.js";

const FAILURES_SHOWN = 10;
const LIVE_ROWS = 200;

export function progressText({ done, total, message }: ProgressEvent["progress"]): string {
  return oneLine([[done, total].filter((part) => part !== null).join("/"), message].filter(Boolean).join(" "));
}

export function eventText(event: DagwireEvent): string {
  if (event.taskId === undefined)
    return event.type === "RUN_DEADLINE" ? "run missed its deadline" : `run ${event.state}`;
  if (event.type === "TASK_PROGRESS") return `${taskName(event)} ${progressText(event.progress)}`;
  return `${taskName(event)} ${event.state}${event.attempt > 1 ? ` (attempt ${event.attempt})` : ""}`;
}

async function showLive(events: AsyncIterable<DagwireEvent>): Promise<void> {
  const active = new Map<string, { name: string; state: string; attempt: number; progress: string }>();
  const finished = new Map<string, string>();
  let runState = "QUEUED";
  const view = new LiveView(() =>
    sections(
      `${runState}: ${finished.size} finished, ${active.size} under way`,
      active.size > 0 &&
        table([...active.values()].slice(0, LIVE_ROWS), {
          task: (task) => task.name,
          state: (task) => task.state,
          attempt: (task) => task.attempt,
          progress: (task) => task.progress,
        }),
    ),
  );
  try {
    for await (const event of events) {
      view.refresh();
      if (event.taskId === undefined) {
        runState = event.state;
        continue;
      }
      const { state, attempt } = event;
      const name = taskName(event);
      if (isFinalTaskState(state)) {
        active.delete(name);
        finished.set(name, state);
        view.erase();
        print(eventText(event));
        view.refresh();
      } else {
        finished.delete(name);
        active.set(name, {
          name,
          state,
          attempt,
          progress: event.type === "TASK_PROGRESS" ? progressText(event.progress) : "",
        });
      }
    }
  } finally {
    view.erase();
  }
}

export async function failuresOf(client: Client, runId: string): Promise<string> {
  const failed = await client.tasks.list({ runId, states: ["FAILED"] }).toArray(FAILURES_SHOWN);
  const [first] = failed;
  if (!first) return "";
  const index = first.mapIndex < 0 ? "" : ` --map-index ${first.mapIndex}`;
  const lines = failed.map((task) => `${taskName(task)} failed: ${task.error?.message ?? "it was marked so"}`);
  // A task that waits for a child run has no log of its own.
  const child = (await client.tasks.get(first))?.childRun;
  const next = child ? `runs show ${child.id}` : `tasks logs ${runId} ${first.taskId}${index}`;
  return [...lines, `See \`dagwire ${next}\`.`].join("\n");
}

/** Waits for a run's end, says how it ended and sets the exit code to match. */
export async function followRun(
  client: Client,
  runId: string,
  flags: OutputFlags & { watch?: boolean },
): Promise<void> {
  // Until the outcome is known, an early exit must not pass for a success.
  process.exitCode = exitCodeOf("RUNNING");
  const stopExplaining = flags.json ? undefined : explainStalls(client, runId);
  if (flags.watch) {
    const events = client.events.watch({ runId });
    if (process.stdout.isTTY && !flags.json) await showLive(events);
    else for await (const event of events) reportLine(flags, event, `${instant(event.at)}  ${eventText(event)}`);
  }
  const run = await client.runs.wait(runId);
  stopExplaining?.();
  process.exitCode = exitCodeOf(run.state);
  const outcome = fields({
    Run: run.id,
    State: run.state,
    Duration: duration(run.durationMs),
    Result: valueText(run.result, run.resultMasked),
    Error: run.error,
  });
  const text = sections(outcome, run.state === "FAILED" && !flags.json && (await failuresOf(client, runId)));
  (flags.watch ? reportLine : report)(flags, run, text);
}
