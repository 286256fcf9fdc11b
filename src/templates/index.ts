import { DagwireError, messageOf } from "../../sdk/contract/index.js";
import type { Quoting } from "../../sdk/contract/quoting.js";
import { airflowNames, type TemplateContext } from "./context.js";
import { exceeded, TEMPLATE_LIMITS } from "./errors.js";
import type { UserFilters } from "./filters/index.js";
import { Interpreter } from "./interpreter.js";
import { parseTemplate } from "./parse.js";
import { toJs } from "./python/json.js";
import { quote } from "./quoting/index.js";

export type { TemplateContext };

export interface RenderOptions {
  /** What is being rendered, for error messages. */
  name: string;
  quoting: Quoting;
  context: TemplateContext;
  filters?: UserFilters;
  signal?: AbortSignal;
  /** Reads a file for `{% include %}`. */
  readFile(name: string): Promise<string>;
}

/** Gives a string or, for a template that is just `{{ value | native }}`, the value as JSON. */
export async function renderTemplate(source: string, options: RenderOptions): Promise<unknown> {
  const { context, quoting, signal } = options;
  let deadline = performance.now() + TEMPLATE_LIMITS.timeMs;
  /** Waiting for the server does not count towards the limit. */
  const untimed =
    <Args extends unknown[], Result>(lookUp: (...args: Args) => Promise<Result>) =>
    async (...args: Args): Promise<Result> => {
      const start = performance.now();
      const result = await lookUp(...args);
      deadline += performance.now() - start;
      return result;
    };
  const interpreter = new Interpreter({
    lookUp: airflowNames({
      ...context,
      xcom: untimed(context.xcom),
      variable: untimed(context.variable),
      connection: untimed(context.connection),
      previousDates: untimed(context.previousDates),
      triggeringEvents: untimed(context.triggeringEvents),
      times: untimed(context.times),
    }),
    filters: options.filters ?? {},
    readFile: options.readFile,
    checkTime() {
      signal?.throwIfAborted();
      if (performance.now() > deadline) exceeded(`it ran for longer than ${TEMPLATE_LIMITS.timeMs / 1000} seconds`);
    },
  });

  try {
    const body = parseTemplate(source);
    const [only] = body;
    const isNative =
      only?.type === "FilterExpression" && only.filter.type === "Identifier" && only.filter.value === "native";
    if (isNative && body.length === 1 && quoting === "data")
      return toJs(await interpreter.evaluate(only), (date) => date.iso());
    return quote(await interpreter.run(body), quoting);
  } catch (cause) {
    signal?.throwIfAborted();
    const code = cause instanceof DagwireError ? cause.code : "INVALID_VALUE";
    throw new DagwireError(code, `Cannot render ${options.name}: ${messageOf(cause).replace(/\.$/, "")}.`, { cause });
  }
}
