import type { JsonObject } from "../../sdk/contract/index.js";
import type { Alert } from "../../sdk/task/context.js";
import { alertOf } from "../../sdk/worker/execute.js";
import type { Executor } from "../../sdk/worker/executor.js";

/** One handler's alert. */
export interface AlertReport extends Alert {
  /** `"function"`, or the kind of the operator, such as `"email"`. */
  handler: string;
  /** An operator's arguments, before rendering. */
  args: JsonObject | undefined;
}

/** Stands between a worker and its alerts' handlers, so that a test pages nobody. */
export class AlertRecorder {
  // Keyed by content, since a delivery that fails is handed over again.
  readonly #seen = new Map<string, AlertReport>();

  constructor(private readonly send: boolean) {}

  get alerts(): AlertReport[] {
    return [...this.#seen.values()];
  }

  intercept(executor: Executor): Executor {
    return {
      start: (job, reporter) => {
        const alert = alertOf(job);
        if (!alert) return executor.start(job, reporter);
        const { operator, alert: delivery } = job.task;
        const report = { ...alert, handler: operator?.kind ?? "function", args: operator?.args };
        this.#seen.set(JSON.stringify([alert, delivery?.index]), report);
        if (this.send) return executor.start(job, reporter);
        reporter.begin();
        queueMicrotask(() => reporter.finish({ status: "success" }));
        return { abort() {} };
      },
    };
  }
}
