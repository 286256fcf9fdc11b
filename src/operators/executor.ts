import type * as v from "valibot";
import { type JsonObject, parseWith } from "../../sdk/contract/index.js";
import type { Quoting } from "../../sdk/contract/quoting.js";
import type { OperatorCall } from "../../sdk/task/operator-runtime.js";
import { asUsersOwn, watchedCode, withoutOurStack } from "./expected-failures.js";
import { renderArgument } from "./render.js";

export type Executor = (call: OperatorCall) => Promise<unknown>;

export interface OperatorKind {
  version: number;
  /** Imports the executor, so that nothing is loaded for a kind that is never used. */
  load(): Promise<Executor>;
}

export interface OperatorTask extends OperatorCall {
  /**
   * Renders every string in an argument, however deep, and stores the result with the attempt under `name`.
   * A string that names a file with `fileExtension` stands for that file's text.
   */
  render<Value>(name: string, value: Value, quoting?: Quoting, fileExtension?: string): Promise<Value>;
  /** Stores an argument that was rendered piece by piece, and returns it. */
  report<Value>(name: string, value: Value): Value;
}

/** Arguments can come from the API as any JSON, so an executor sees them only once `schema` has passed them. */
export function executor<Schema extends v.GenericSchema>(
  schema: Schema,
  run: (args: v.InferOutput<Schema>, task: OperatorTask) => Promise<unknown>,
): Executor {
  return async (call) => {
    const args = parseWith(schema, call.spec.args, `The arguments of ${call.spec.kind}`, "INVALID_DAG");
    const rendered: Record<string, unknown> = {};
    function report<Value>(name: string, value: Value): Value {
      rendered[name] = value;
      call.reportRendered(rendered as JsonObject);
      return value;
    }
    return run(args, {
      ...call,
      code: watchedCode(call.code),
      report,
      async render(name, value, quoting = "text", fileExtension = undefined) {
        if (value === undefined) return value;
        // Macros and filters are the user's code too.
        const result = await renderArgument(call, name, value, quoting, fileExtension).catch(asUsersOwn);
        return report(name, result as typeof value);
      },
    }).catch(withoutOurStack);
  };
}
