import * as v from "valibot";
import { DagwireError, isJsonObject } from "../../sdk/contract/index.js";
import type { Quoting } from "../../sdk/contract/quoting.js";
import type { OperatorDefinition } from "../../sdk/operators/local.js";
import { executor } from "./executor.js";

const Args = v.strictObject({
  kind: v.string(),
  templated: v.record(
    v.string(),
    v.custom<Quoting>((quoting) => typeof quoting === "string" || isJsonObject(quoting)),
  ),
  args: v.record(v.string(), v.unknown()),
});

/** Runs what `defineOperator` made. */
export const custom = executor(Args, async ({ kind, templated, args }, task) => {
  const { execute }: Partial<OperatorDefinition<object, unknown>> = task.code ?? {};
  if (!execute)
    throw new DagwireError(
      "INVALID_DAG",
      `The operator ${kind} needs its code. Put the DAG in a worker's dags folder.`,
    );
  for (const [name, quoting] of Object.entries(templated)) {
    if (name in args) args[name] = await task.render(name, args[name], quoting);
  }
  task.beforeActing?.();
  return execute(args, task.context);
});
