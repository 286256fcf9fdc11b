// The run that a task is tried in: one that is made up, or a real one, which is only read.
import type { Client } from "../../sdk/client/index.js";
import { canonicalJson, DagwireError, type Json, type JsonText, type RunInfo } from "../../sdk/contract/index.js";
import { toEpochMilliseconds } from "../../sdk/contract/instant.js";
import type { Dag, Parser } from "../../sdk/task/dag.js";
import { nearestJson } from "../../sdk/task/parsed-params.js";
import { createTimetable } from "../core/timetable/index.js";
import { readAssetUpdates } from "./asset-updates.js";
import type { ReadXCom } from "./inputs.js";
import type { Surroundings } from "./local-requests.js";

const holdsSecret = (subject: string, flag: string): DagwireError =>
  new DagwireError(
    "FORBIDDEN",
    `${subject} a secret, which only tasks on workers can read. Give a stand-in with ${flag}.`,
  );

/** `params` takes the place of the run's own. */
async function readRun(client: Client, dag: Dag, runId: string, params: Json | undefined): Promise<RunInfo> {
  const run = await client.runs.get(runId);
  if (!run) throw new DagwireError("RUN_NOT_FOUND", `There is no run ${runId}. See \`dagwire runs list\`.`);
  if (run.dagId !== dag.id)
    throw new DagwireError("INVALID_INPUT", `Run ${runId} is of "${run.dagId}", not "${dag.id}".`);
  if (run.paramsMasked && params === undefined) throw holdsSecret("The run's params hold", "--params");
  return {
    dagId: dag.id,
    runId,
    type: run.type,
    params: JSON.stringify(params ?? run.params),
    logicalDate: Date.parse(run.logicalDate),
    intervalStart: Date.parse(run.interval.start),
    intervalEnd: Date.parse(run.interval.end),
    timezone: dag.manifest.timezone,
    runAfter: Date.parse(run.runAfter),
    key: run.idempotencyKey ?? undefined,
    triggeredBy: run.triggeredBy ?? undefined,
    assetEvents: run.assetEvents ? JSON.stringify(run.assetEvents) : undefined,
  };
}

/** Stored params have been parsed once. A second parse makes their `Date`s again, and is kept only if that is all. */
function forStoredParams(parse: Parser): Parser {
  return async (stored) => {
    const parsed = await parse(structuredClone(stored)).catch(() => stored);
    return canonicalJson(nearestJson(parsed)) === canonicalJson(stored) ? parsed : stored;
  };
}

/** As text, since JavaScript's numbers would change Python's 1.0 and its long integers. */
const XCOM_TEXT = `query ($task: TaskInstanceKey!, $key: String!) {
  taskInstance(task: $task) { xcoms(key: $key, first: 1) { nodes { text masked } } }
}`;
type XComText = { taskInstance: { xcoms: { nodes: { text: JsonText; masked: boolean }[] } } | null };

function xcomsOfRun(client: Client, runId: string): ReadXCom {
  const readOne = async (taskId: string, key: string, mapIndex: number): Promise<JsonText | undefined> => {
    const { taskInstance } = await client.request<XComText>(XCOM_TEXT, { task: { runId, taskId, mapIndex }, key });
    const xcom = taskInstance?.xcoms.nodes[0];
    if (xcom?.masked) throw holdsSecret(`The value of "${taskId}" holds`, "--input");
    return xcom?.text;
  };
  return async (taskId, key, mapIndex) => {
    if (mapIndex !== undefined) return readOne(taskId, key, mapIndex);
    const summary = (await client.tasks.summaries(runId)).find((task) => task.taskId === taskId);
    if (!summary?.mapped) return readOne(taskId, key, -1);
    const instances = await client.tasks.list({ runId, taskIds: [taskId] }).toArray();
    const values: JsonText[] = [];
    for (const index of instances.map((instance) => instance.mapIndex).sort((a, b) => a - b)) {
      const value = await readOne(taskId, key, index);
      if (value !== undefined) values.push(value);
    }
    return `[${values.join()}]`;
  };
}

export interface RunChoice {
  params: Json | undefined;
  logicalDate: string | undefined;
  real: { client: Client; runId: string } | undefined;
}

export async function runToTry(
  dag: Dag,
  { params, logicalDate: date, real }: RunChoice,
): Promise<{ dag: Dag; run: RunInfo } & Pick<Surroundings, "read" | "readUpdates">> {
  const { manifest, code } = dag;
  if (real) {
    const parsed = params === undefined && manifest.paramsParsedByWorker;
    const parseParams = parsed && code.parseParams ? forStoredParams(code.parseParams) : code.parseParams;
    const run = await readRun(real.client, dag, real.runId, params);
    return {
      dag: { ...dag, code: { ...code, parseParams } },
      run,
      read: xcomsOfRun(real.client, real.runId),
      readUpdates: () => readAssetUpdates(real.client, run.assetEvents ?? "[]"),
    };
  }
  const { id: dagId, timezone } = manifest;
  const logicalDate = date === undefined ? Date.now() : toEpochMilliseconds(date, timezone, "--logical-date");
  const { start, end } = createTimetable(manifest).manual(logicalDate);
  const dates = { logicalDate, intervalStart: start, intervalEnd: end, timezone };
  return {
    dag,
    run: { dagId, runId: "local", type: "MANUAL", params: JSON.stringify(params ?? {}), ...dates },
    read: undefined,
  };
}
