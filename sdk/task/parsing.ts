// Where a worker applies the author's schemas.
import {
  checkSize,
  DagwireError,
  type Handover,
  LIMITS,
  messageOf,
  type Outcome,
  type RunInfo,
} from "../contract/index.js";
import type { Dag, Parser } from "./dag.js";
import { keyParamsOf } from "./key-params.js";
import { loadParams, nearestJson, storeParams } from "./parsed-params.js";

/** The params as a task receives them. Gives a promise only if there is more to do than to decode them. */
export function paramsOf({ params, parsed }: RunInfo, dag: Dag | undefined): unknown {
  const parse = dag?.code.parseParams;
  if (parsed?.revived !== undefined) return loadParams({ value: params, revived: parsed.revived }, parse);
  return parse && !parsed ? parse(JSON.parse(params)) : JSON.parse(params);
}

/** Answers the server's request to pass a value through one of the DAG's schemas. */
export async function parseValue({ parse: request, taskId, values }: Handover, dag: Dag | undefined): Promise<Outcome> {
  const task = dag?.code.tasks.get(taskId);
  const parsers = {
    params: dag?.code.parseParams,
    result: dag?.code.parseResult,
    answer: task?.parseAnswer,
    output: task?.parseOutput,
    message: dag?.code.messages?.get(request?.name ?? "")?.parse,
  };
  const parse = request && parsers[request.schema];
  if (!parse) return { status: "failed", error: { message: `This worker's code has no ${request?.schema} schema.` } };
  // Decoded for each use, since a schema may change what it is given.
  const input = () => (values?.input === undefined ? undefined : JSON.parse(values.input));
  try {
    const parsed = await parse(input());
    if (request.schema === "params") {
      const stored = storeParams(parsed, input(), dag ? [...keyParamsOf(dag.manifest).keys()] : []);
      checkSize(stored.value, "What the schema made of the params", LIMITS.paramsSize);
      return { status: "parsed", ...stored };
    }
    if (request.schema === "output" || request.schema === "result")
      return { status: "parsed", value: values?.input ?? "null" };
    const text = JSON.stringify(nearestJson(parsed));
    return {
      status: "parsed",
      value: checkSize(text, `What the schema made of the ${request.schema}`, LIMITS.paramsSize),
    };
  } catch (error) {
    if (error instanceof DagwireError) return { status: "refused", message: error.message, path: error.path ?? [] };
    return { status: "refused", message: `The ${request.schema} schema threw an error: ${messageOf(error)}`, path: [] };
  }
}

/** Checks the value as other tasks would receive it. Another try would only repeat the task's work, so none follows. */
export async function checkOutput(outcome: Outcome, parse: Parser): Promise<Outcome> {
  if (outcome.status !== "success") return outcome;
  try {
    await parse(outcome.value === undefined ? undefined : JSON.parse(outcome.value));
    return outcome;
  } catch (error) {
    return { status: "failed", error: { message: messageOf(error) }, cause: "final" };
  }
}
