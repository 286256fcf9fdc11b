import type { Command } from "commander";
import type { Client, TaskDetails, TaskRef } from "../../../sdk/client/index.js";
import { DagwireError } from "../../../sdk/contract/errors.js";
import { TASK_STATES, type TaskState } from "../../../sdk/contract/states.js";
import { apiCommand, found } from "../connect.js";
import { progressText } from "../follow-run.js";
import { names, oneOf, several, wholeNumber } from "../inputs.js";
import { listCommand } from "../lists.js";
import {
  brief,
  duration,
  fields,
  instant,
  type OutputFlags,
  printLog,
  report,
  reportLine,
  sections,
  table,
  taskName,
  valueText,
  warn,
} from "../output.js";
import { checkFollowable, getTask, parseTaskName } from "../task-names.js";
import { reasonsText, whyText } from "../waiting.js";
import { repairCommands } from "./repair.js";
import { trialCommands } from "./try-task.js";

/** Adds a command about one task instance. */
export function taskCommand<Flags = object>(
  parent: Command,
  name: string,
  description: string,
  run: (client: Client, flags: Flags & OutputFlags, task: TaskRef) => Promise<void>,
): Command {
  return apiCommand<Flags & { mapIndex?: number }>(
    parent,
    `${name} <run> <task>`,
    description,
    (client, flags, runId, name) => {
      const { taskId, mapIndex } = parseTaskName(name);
      if (mapIndex !== undefined && flags.mapIndex !== undefined)
        throw new DagwireError("INVALID_INPUT", "Give the index either in the task's name or as --map-index.");
      return run(client, flags, { runId, taskId, mapIndex: mapIndex ?? flags.mapIndex });
    },
  ).option("--map-index <index>", "which instance of a mapped task", wholeNumber);
}

function describe(task: TaskDetails): string {
  return sections(
    fields({
      Task: taskName(task),
      Label: task.label,
      Run: task.runId,
      State: task.state,
      "Marked by": task.markedBy,
      Progress: task.progress && progressText(task.progress),
      "Child run": task.childRun?.id,
      Error: task.error?.message,
      "Error code": task.error?.code,
      "Error fields": task.error?.fields,
      Waiting: reasonsText(task.waitingFor),
    }),
    task.attempts.length > 0 &&
      table(task.attempts, {
        attempt: (attempt) => attempt.number,
        outcome: (attempt) => attempt.outcome,
        version: (attempt) => attempt.version?.number,
        started: (attempt) => instant(attempt.startedAt),
        duration: (attempt) => duration(attempt.durationMs),
        error: (attempt) => brief(attempt.error?.message),
      }),
  );
}

export function register(program: Command): void {
  const tasks = program.command("tasks").description("inspect and repair task instances, and read their logs");

  listCommand(
    tasks,
    {
      usage: "list <run>",
      description: "list a run's task instances",
      empty: "No task instances. A run has none until it starts.",
      fetch: async (client, { task, state }: { task?: string[]; state?: TaskState[] }, runId) => {
        found(await client.runs.get(runId), `run "${runId}"`, "runs list");
        const instances = await client.tasks.list({ runId, taskIds: task, states: state, pageSize: 1_000 }).toArray();
        return instances.sort((a, b) => a.taskId.localeCompare(b.taskId) || a.mapIndex - b.mapIndex);
      },
    },
    (rows) => ({
      task: taskName,
      ...(rows.some(({ label }) => label) && { label: (task) => task.label }),
      state: (task) => task.state,
      attempt: (task) => task.attempt || "",
      started: (task) => instant(task.startedAt),
      duration: (task) => duration(task.durationMs),
      error: (task) => brief(task.error?.message),
    }),
  )
    .option("--task <ids>", "only those of these tasks", names)
    .option("--state <states>", "only those in these states", several(oneOf(TASK_STATES)));

  taskCommand(tasks, "show", "show a task instance and its attempts", async (client, flags, key) => {
    const task = await getTask(client, key);
    report(flags, task, () => describe(task));
  });

  taskCommand(tasks, "why", "say what a task is waiting for", async (client, flags, key) => {
    const task = await getTask(client, key);
    report(flags, task.waitingFor, whyText(task));
  });

  taskCommand<{ attempt?: number; follow?: boolean; times?: boolean }>(
    tasks,
    "logs",
    "print an attempt's log",
    async (client, flags, key) => {
      const { attempt, times } = flags;
      if (flags.follow) {
        await checkFollowable(client, key);
        for await (const page of client.logs.follow(key, { attempt, times })) {
          if (flags.json) reportLine(flags, page, "");
          else printLog(page.text);
        }
        return;
      }
      const task = await getTask(client, key);
      const text = await client.logs.read(key, { attempt, times });
      if (attempt !== undefined) {
        const made = task.attempts.find(({ number }) => number === attempt);
        found(made ?? null, `attempt ${attempt}`, `tasks show ${key.runId} ${key.taskId}`);
      }
      if (flags.json) report(flags, { text }, "");
      else if (text) printLog(text);
      else warn("The log is empty.");
    },
  )
    .option("--attempt <number>", "which attempt (default: the latest)", wholeNumber)
    .option("--times", "start each line with the time at which it was written")
    .option("-f, --follow", "keep printing until the attempt ends");

  taskCommand<{ follow?: boolean; after?: string }>(
    tasks,
    "outputs",
    "print what a task emits, a value a line",
    async (client, flags, key) => {
      const { after } = flags;
      await checkFollowable(client, key);
      const outputs = flags.follow ? client.outputs.follow(key, { after }) : await client.outputs.read(key, { after });
      for await (const output of outputs) reportLine(flags, output, valueText(output.value, output.masked) || "null");
    },
  )
    .option("--after <cursor>", "continue after this value's cursor, which --json shows")
    .option("-f, --follow", "keep printing until the task ends");

  taskCommand<{ key: string; masked?: boolean }>(
    tasks,
    "xcom",
    "print a task's return value, or another XCom",
    async (client, flags, task) => {
      await getTask(client, task);
      const xcom = await client.xcoms.get(task, { key: flags.key });
      const { value, masked } = found(xcom, `XCom "${flags.key}" of "${task.taskId}"`, `tasks list ${task.runId}`);
      if (masked && !flags.masked) {
        const message =
          "The value holds a secret, which only tasks receive. Pass --masked to print it with *** in its place.";
        throw new DagwireError("FORBIDDEN", message);
      }
      report({ json: true }, value, "");
    },
  )
    .option("--key <key>", "the XCom's key", "return_value")
    .option("--masked", "print a value that holds a secret, with *** in its place");

  trialCommands(tasks);
  repairCommands(tasks);
}
