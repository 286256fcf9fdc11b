import { format } from "node:util";
import { FailTask } from "dagwire";
import { Temporal } from "temporal-polyfill";
import { operatorRuntime } from "#src/operators/index.js";

export interface AttemptOptions {
  params?: object;
  /** The DAG's file, which template files lie beside. */
  file?: string;
  attempt?: number;
  runId?: string;
  cleanUp?: boolean;
  /** Shared by the attempts of one task instance. */
  checkpoint?: { value?: unknown };
}

/** One attempt as a worker runs it, with the connection `service`. */
export function attempt(connection: object, options: AttemptOptions = {}) {
  const { checkpoint = {}, params = {}, runId = crypto.randomUUID() } = options;
  const controller = new AbortController();
  const cleanups: (() => unknown)[] = [];
  const date = Temporal.ZonedDateTime.from("2021-03-04T00:00[UTC]");
  const at = date.epochMilliseconds;
  const run = { timezone: "UTC", logicalDate: at, intervalStart: at, intervalEnd: at };
  let output = "";
  const write = (text: string) => {
    output += text;
  };
  const log = (...parts: unknown[]) => write(`${format(...parts)}\n`);
  const context = {
    dagId: "etl",
    runId,
    runType: "MANUAL",
    taskId: "load",
    mapIndex: -1,
    attempt: options.attempt ?? 1,
    params,
    logicalDate: date,
    interval: { start: date, end: date },
    assetEvents: [],
    signal: controller.signal,
    log: Object.assign(log, { debug: log, info: log, warn: log, error: log }),
    checkpoint: {
      get: async () => checkpoint.value,
      async set(value: unknown) {
        checkpoint.value = value;
      },
    },
    connection: async (id: string) => ({ id, extra: {}, ...connection }),
    mask() {},
    onEnd: (cleanup: () => unknown) => void cleanups.push(cleanup),
  };

  /** Runs a task's function, and then its clean-ups. */
  async function call(work) {
    const settle = async (step) => (await Promise.allSettled([(async () => step(context))()]))[0];
    let outcome = await settle(work);
    for (let cleanup = cleanups.pop(); cleanup; cleanup = cleanups.pop()) {
      const cleaned = await settle(() => cleanup());
      // As on a worker, the task's own error comes before a clean-up's verdict.
      const overruled = outcome.status === "rejected" && cleaned.reason instanceof FailTask;
      if (cleaned.status === "rejected" && !overruled) outcome = cleaned;
    }
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  }

  return {
    call,
    run: ({ spec, code }) =>
      call(() =>
        operatorRuntime.execute({
          spec,
          code,
          file: options.file,
          inputs: {},
          request: async () => null,
          cleanUp: options.cleanUp,
          context,
          run,
          write,
          reportRendered() {},
        }),
      ),
    cancel: () => controller.abort(new Error("Cancelled by the test.")),
    log: () => output,
  };
}
