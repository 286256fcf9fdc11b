import { readFile } from "node:fs/promises";
import { basename, dirname, isAbsolute, relative, resolve } from "node:path";
import {
  type AttemptTimes,
  DagwireError,
  isJsonObject,
  messageOf,
  type TriggeringEvent,
} from "../../sdk/contract/index.js";
import type { Quoting } from "../../sdk/contract/quoting.js";
import { namesFile } from "../../sdk/operators/spec.js";
import type { OperatorCall } from "../../sdk/task/operator-runtime.js";
import type { TemplateContext } from "../templates/index.js";
import { pageOfTask } from "./python/console-url.js";

/** Resolves a path from the DAG's folder or, for a DAG that has no file, from the working directory. */
export function besideDag(call: Pick<OperatorCall, "file">, path: string): string {
  return resolve(call.file ? dirname(call.file) : "", path);
}

/** Where a template or a script that the DAG names is to be read: in the run's version, if that has stored code. */
export function versionFile(call: Pick<OperatorCall, "file" | "copy">, path: string): string {
  const { copy } = call;
  if (!copy || basename(path).startsWith(".")) return besideDag(call, path);
  return isAbsolute(path) ? resolve(copy.folder, relative(copy.origin, path)) : besideDag(copy, path);
}

export async function readTemplateFile(call: OperatorCall, name: string): Promise<string> {
  const path = versionFile(call, name);
  try {
    // The decoder drops a byte-order mark.
    return new TextDecoder("utf-8", { fatal: true }).decode(await readFile(path)).replace(/\r\n?/g, "\n");
  } catch (cause) {
    const advice = cause instanceof TypeError ? "Save it as UTF-8" : "Paths are relative to the DAG's file";
    const problem = messageOf(cause).replace(path, () => besideDag(call, name));
    throw new DagwireError("INVALID_DAG", `Cannot read the template file ${name}: ${problem}. ${advice}.`);
  }
}

/** As in Airflow, an XCom of a task that does not exist is merely absent. */
export async function unlessMissing<Value>(lookUp: Promise<Value>): Promise<Value | undefined> {
  try {
    return await lookUp;
  } catch (error) {
    if (error instanceof DagwireError && error.code.endsWith("NOT_FOUND")) return undefined;
    throw error;
  }
}

/** The task's page in the console. A DAG's alert has the run's. */
function logUrl({ context: { runId, taskId, mapIndex }, alert, server }: OperatorCall): string {
  return pageOfTask(server, runId, alert && !alert.taskId ? "" : taskId, mapIndex);
}

const airflowRunType = (type: string): string => (type === "ASSET" ? "asset_triggered" : type.toLowerCase());

export function templateContext(call: OperatorCall): TemplateContext {
  const { context, dag, inputs, alert } = call;
  const spec = () => dag?.manifest.tasks.find(({ id }) => id === context.taskId);
  const { dagId, runId, runType, taskId, mapIndex, attempt, params } = context;
  const { timezone, logicalDate, intervalStart, intervalEnd } = call.run;
  return {
    dagId,
    runId,
    runType: airflowRunType(runType),
    taskId,
    mapIndex,
    attempt,
    params,
    inputs,
    alert,
    conf: params,
    file: call.file,
    owner: () => spec()?.owner ?? dag?.manifest.owner,
    retries: () => dag && (spec()?.retries ?? 0),
    logUrl: () => logUrl(call),
    timezone,
    logicalDate,
    intervalStart,
    intervalEnd,
    macros: dag?.code.macros,
    xcom: (task, key, index) => unlessMissing(context.xcom.pull(task, key, { mapIndex: index })),
    variable: (key) => unlessMissing(context.variable(key)),
    connection: (id) => unlessMissing(context.connection(id)),
    times: () => call.request({ op: "times" }) as Promise<AttemptTimes>,
    async triggeringEvents() {
      const events = call.run.assetEvents
        ? ((await call.request({ op: "triggeringEvents" })) as TriggeringEvent[])
        : [];
      for (const { source } of events) if (source?.run) source.run.type = airflowRunType(source.run.type);
      return events;
    },
    async previousDates() {
      const run = await context.previousSuccess();
      return {
        prev_data_interval_start_success: run?.interval.start.epochMilliseconds ?? null,
        prev_data_interval_end_success: run?.interval.end.epochMilliseconds ?? null,
        prev_start_date_success: run?.startedAt?.epochMilliseconds ?? null,
        prev_end_date_success: run?.endedAt?.epochMilliseconds ?? null,
      };
    },
  };
}

let engine: typeof import("../templates/index.js") | undefined;

export async function renderArgument(
  call: OperatorCall,
  name: string,
  value: unknown,
  quoting: Quoting,
  fileExtension?: string,
): Promise<unknown> {
  if (typeof value === "string") {
    const isFile = fileExtension !== undefined && namesFile(value, fileExtension);
    const source = isFile ? await readTemplateFile(call, value) : value;
    if (!/\{[{%#]/.test(source)) return fileExtension ? source.replaceAll("\r\n", "\n") : source;
    engine ??= await import("../templates/index.js");
    return engine.renderTemplate(source, {
      name: isFile ? value : `the argument ${name}`,
      quoting,
      context: templateContext(call),
      filters: call.dag?.code.filters,
      signal: call.context.signal,
      readFile: (file) => readTemplateFile(call, file),
    });
  }
  if (typeof value !== "object" || value === null) return value;
  const entries: [string, unknown][] = [];
  for (const [key, item] of Object.entries(value)) {
    entries.push([key, await renderArgument(call, `${name}.${key}`, item, quoting, fileExtension)]);
  }
  return isJsonObject(value) ? Object.fromEntries(entries) : entries.map(([, item]) => item);
}
