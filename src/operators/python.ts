import { dirname, relative, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { DagwireError } from "../../sdk/contract/index.js";
import type { TaskContext } from "../../sdk/task/context.js";
import { FailTask, SkipTask } from "../../sdk/task/signals.js";
import { airflowConnection } from "../templates/connection.js";
import type { TemplateContext } from "../templates/index.js";
import { pullXComs, type XComQuery } from "../templates/xcom.js";
import { executor, type OperatorTask } from "./executor.js";
import { describeExit, processArgs, processSettings } from "./process.js";
import { stopTree } from "./process-tree.js";
import { type AirflowRequest, answerWith, checking } from "./python/airflow-messages.js";
import { secretsHandlers } from "./python/airflow-secrets.js";
import { forkForTask } from "./python/parents.js";
import { defaultInterpreter } from "./python/process.js";
import { besideDag, templateContext } from "./render.js";

/** How long a stopped function has for its `finally` blocks. */
const GRACE_MS = 2_000;

const Args = v.strictObject({
  file: v.string(),
  callable: v.string(),
  args: v.optional(v.array(v.unknown())),
  kwargs: v.optional(v.record(v.string(), v.unknown())),
  interpreter: v.optional(v.string(), defaultInterpreter),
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

/** Where the run's version keeps the dags folder and the script's own, which may lie outside it. */
function copiesOf({ copy, dagsFolder }: OperatorTask, scriptFolder: string): Record<string, string> {
  if (!copy || !dagsFolder) return {};
  return { [dagsFolder]: copy.folder, [scriptFolder]: resolve(copy.folder, relative(dagsFolder, scriptFolder)) };
}

/** Asked for only by a function that takes some of it. */
async function describeContext({ context, inputs, alert, run, file }: OperatorTask, facts: TemplateContext) {
  const [previousDates, times] = await Promise.all([facts.previousDates(), facts.times()]);
  return {
    dag: { file, timezone: run.timezone },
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
}

export const python = executor(Args, async (args, task) => {
  const { context } = task;
  const facts = templateContext(task);
  const file = besideDag(task, args.file);
  const call = {
    file,
    copies: copiesOf(task, dirname(file)),
    importRoots: [task.dagsFolder ?? resolve("dags"), besideDag(task, ".")],
    callable: args.callable,
    args: (await task.render("args", args.args, "data")) ?? [],
    kwargs: (await task.render("kwargs", args.kwargs, "data")) ?? {},
  };
  const { env, cwd } = await processSettings(args, task);
  task.beforeActing?.();
  const interpreter = args.interpreter.includes("/") ? besideDag(task, args.interpreter) : args.interpreter;
  const fork = await forkForTask(interpreter, env, args.cwd === undefined ? undefined : cwd);

  const channel = checking({ request: task.request, mask: context.mask });
  const answerAirflow = answerWith(secretsHandlers(channel));
  let ending: Ending | undefined;
  fork.write = (text) => task.write(text);
  fork.answer = (message: Ending | Request | { op: "context" } | AirflowRequest) => {
    if (message.op === "airflow") return answerAirflow(message);
    if (message.op === "context") return describeContext(task, facts);
    if (message.op !== "returned" && message.op !== "raised") return answer(message, context, facts);
    ending = message;
    return null;
  };
  let stopping: Promise<void> | undefined;
  const stop = (): void => {
    const grace = () => Promise.race([fork.exited, sleep(GRACE_MS, undefined, { ref: false })]);
    stopping = stopTree(fork.pid as number, grace);
  };
  if (context.signal.aborted) stop();
  context.signal.addEventListener("abort", stop);
  context.onEnd(() => stopping);
  // The call never returns, since the process ends as a script would.
  await fork.call("dagwire_function", "main", { call, env, cwd }).catch((error) => {
    if (fork.exit !== undefined) return;
    fork.signal("SIGKILL");
    throw error;
  });
  context.signal.removeEventListener("abort", stop);
  await stopping;
  context.signal.throwIfAborted();
  if (ending?.op === "raised") throw errorOf(ending.kinds, ending.message);
  if (fork.exit)
    throw new DagwireError("INVALID_VALUE", `Python ${describeExit(fork.exit)}. Its output is in the log.`);
  return ending?.value;
});
