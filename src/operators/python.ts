import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import * as v from "valibot";
import { DagwireError } from "../../sdk/contract/index.js";
import type { TaskContext } from "../../sdk/task/context.js";
import { FailTask, SkipTask } from "../../sdk/task/signals.js";
import { airflowConnection } from "../templates/connection.js";
import type { TemplateContext } from "../templates/index.js";
import { pullXComs, type XComQuery } from "../templates/xcom.js";
import { executor } from "./executor.js";
import { describeExit, processArgs, processSettings, runProcess } from "./process.js";
import { servePython } from "./python-channel.js";
import { besideDag, templateContext } from "./render.js";

const PROGRAM = fileURLToPath(new URL("call_function.py", import.meta.url));

const Args = v.strictObject({
  file: v.string(),
  callable: v.string(),
  args: v.optional(v.array(v.unknown())),
  kwargs: v.optional(v.record(v.string(), v.unknown())),
  interpreter: v.optional(v.string(), "python3"),
  ...processArgs,
});

type Ending = { op: "returned"; value: unknown } | { op: "raised"; kinds: string[]; message: string };
type Request =
  | { op: "push"; key: string; value: unknown }
  | ({ op: "pull" } & XComQuery)
  | { op: "triggeringEvents" }
  | { op: "setVariable"; key: string; value: string }
  | { op: "variable"; key: string; default: string | null }
  | { op: "connection" | "findConnection" | "findVariable"; key: string };

function answer(request: Request, context: TaskContext, lookUp: TemplateContext): Promise<unknown> {
  switch (request.op) {
    case "push":
      return context.xcom.push(request.key, request.value);
    case "pull":
      return pullXComs(lookUp.xcom, request);
    case "triggeringEvents":
      return lookUp.triggeringEvents();
    case "setVariable":
      return context.setVariable(request.key, request.value);
    case "findVariable":
      return lookUp.variable(request.key);
    case "findConnection":
      return lookUp.connection(request.key).then((found) => found && airflowConnection(found));
    case "variable":
      return context.variable(request.key, { default: request.default ?? undefined });
    case "connection":
      return context.connection(request.key);
  }
}

/** Airflow's two exceptions are known by name, so that code which raises them needs no change. */
function errorOf(kinds: string[], message: string): Error {
  if (kinds.includes("SkipTask") || kinds.includes("AirflowSkipException")) return new SkipTask(message);
  if (kinds.includes("FailTask") || kinds.includes("AirflowFailException")) return new FailTask(message);
  return new DagwireError("INVALID_VALUE", `${kinds[0]}: ${message}`);
}

export const python = executor(Args, async (args, task) => {
  const { context, inputs, alert, run } = task;
  const facts = templateContext(task);
  const [previousDates, times] = await Promise.all([facts.previousDates(), facts.times()]);
  const call = {
    file: besideDag(task, args.file),
    importRoots: [task.dagsFolder ?? resolve("dags"), besideDag(task, ".")],
    dag: { file: task.file, timezone: run.timezone },
    callable: args.callable,
    args: (await task.render("args", args.args, "data")) ?? [],
    kwargs: (await task.render("kwargs", args.kwargs, "data")) ?? {},
    context: { params: context.params ?? {}, inputs, alert },
    ids: {
      dag_id: context.dagId,
      task_id: context.taskId,
      run_id: context.runId,
      map_index: context.mapIndex,
      try_number: context.attempt,
      max_tries: facts.retries?.(),
      log_url: facts.logUrl?.(),
    },
    owner: facts.owner?.(),
    runType: facts.runType,
    dates: {
      logical_date: run.logicalDate,
      data_interval_start: run.intervalStart,
      data_interval_end: run.intervalEnd,
    },
    previousDates,
    times,
  };

  let ending: Ending | undefined;
  const socket = await servePython(task, async (message: Ending | Request | { op: "call" }) => {
    if (message.op === "call") return call;
    if (message.op !== "returned" && message.op !== "raised") return answer(message, context, facts);
    ending = message;
    return null;
  });

  const settings = await processSettings(args, task);
  const exit = await runProcess(task, {
    cwd: settings.cwd,
    env: { PYTHONIOENCODING: "utf-8", ...settings.env, DAGWIRE_PYTHON_SOCKET: socket },
    program: args.interpreter.includes("/") ? besideDag(task, args.interpreter) : args.interpreter,
    // Unbuffered, so that output reaches the log at once, and with no bytecode written into the dags folder.
    args: ["-u", "-B", PROGRAM],
  });
  if (ending?.op === "raised") throw errorOf(ending.kinds, ending.message);
  if (exit !== 0) throw new DagwireError("INVALID_VALUE", `Python ${describeExit(exit)}. Its output is in the log.`);
  return ending?.value;
});
