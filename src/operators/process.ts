import { once } from "node:events";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as v from "valibot";
import { DagwireError, messageOf } from "../../sdk/contract/index.js";
import { endSession, inNotedSession } from "./command-sessions.js";
import type { OperatorTask } from "./executor.js";
import { stopTree } from "./process-tree.js";
import { spawnWithOutputs } from "./real-pipes.js";
import { besideDag } from "./render.js";

/** How long a cancelled command has to clean up after SIGTERM. */
const GRACE_MS = 2_000;
/** How long to wait for output to end when something that the command left running still holds its pipe. */
const DRAIN_MS = 200;
const STILL_OPEN =
  "The command has ended. The task waits for what it left running, which still holds its output. " +
  "To leave that behind, redirect it: >/dev/null 2>&1.";

export const processArgs = { env: v.optional(v.record(v.string(), v.string())), cwd: v.optional(v.string()) };

export function scratchFolder(task: OperatorTask): string {
  if (task.makeScratchFolder) return task.makeScratchFolder();
  const folder = mkdtempSync(join(tmpdir(), "dagwire-"));
  task.context.onEnd(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export interface ProcessSettings {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export async function processSettings(
  args: { env?: Record<string, string>; cwd?: string },
  task: OperatorTask,
): Promise<ProcessSettings> {
  const { dagId, taskId, runId, attempt } = task.context;
  const env = {
    ...process.env,
    AIRFLOW_CTX_DAG_ID: dagId,
    AIRFLOW_CTX_TASK_ID: taskId,
    AIRFLOW_CTX_DAG_RUN_ID: runId,
    AIRFLOW_CTX_LOGICAL_DATE: new Date(task.run.logicalDate)
      .toISOString()
      .replace("Z", "000+00:00")
      .replace(".000000", ""),
    AIRFLOW_CTX_TRY_NUMBER: String(attempt),
    ...(await task.render("env", args.env)),
  };
  if (args.cwd === undefined) return { env, cwd: scratchFolder(task) };
  const cwd = besideDag(task, await task.render("cwd", args.cwd));
  if (statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) return { env, cwd };
  throw new DagwireError("INVALID_INPUT", `The working directory ${cwd} is not a folder on this worker.`);
}

/** Resolves to whether the event came in time. */
function within(ms: number, event: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    // Output that is already in a pipe is read between the timer and the immediate.
    const timer = setTimeout(() => setImmediate(resolve, false), ms);
    event.then(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}

export interface Command extends ProcessSettings {
  program: string;
  args: string[];
  /** Waits for as long as anything that the program left running holds its output. */
  awaitsOutput?: boolean;
  onStdout?(text: string): void;
}

/** Runs a program with its output going to the log. Resolves to its exit code, or to the signal that ended it. */
export async function runProcess(task: OperatorTask, command: Command): Promise<number | NodeJS.Signals> {
  const { signal } = task.context;
  const { program, args, cwd, env } = command;
  signal.throwIfAborted();
  const { sessions } = task;
  const [file, words] = sessions ? inNotedSession(sessions, program, args) : [program, args];
  const detached = sessions !== undefined;
  const { child, outputs } = spawnWithOutputs(file, words, {
    cwd,
    env,
    detached,
    stdio: ["ignore", "output", "output"],
  });
  const { pid } = child;
  if (pid === undefined) {
    const [cause] = await once(child, "error");
    throw new DagwireError("NOT_FOUND", `Cannot start ${program}: ${messageOf(cause)}. Is it installed on the worker?`);
  }
  for (const output of outputs) output.setEncoding("utf8").on("data", (text) => task.write(text));
  if (command.onStdout) outputs[0]?.on("data", command.onStdout);

  const closed = Promise.all([child, ...outputs].map((part) => new Promise((resolve) => part.once("close", resolve))));
  let stopping: Promise<void> | undefined;
  const stop = (): void => {
    stopping = stopTree(pid, () => within(GRACE_MS, closed));
  };
  signal.addEventListener("abort", stop);
  if (sessions) task.context.onEnd(() => endSession(sessions, process.pid, pid));
  task.context.onEnd(() => stopping);
  const [code, killedBy] = await once(child, "exit");
  signal.removeEventListener("abort", stop);
  if (stopping) await stopping;
  else if (!(await within(DRAIN_MS, closed)) && command.awaitsOutput && !signal.aborted) {
    task.context.log(STILL_OPEN);
    await Promise.race([closed, once(signal, "abort")]);
  }
  for (const output of outputs) output.destroy();
  signal.throwIfAborted();
  return code ?? killedBy;
}

export function describeExit(exit: number | NodeJS.Signals): string {
  return typeof exit === "number" ? `exited with code ${exit}` : `was ended by ${exit}`;
}
