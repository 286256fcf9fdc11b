// How an attempt ended, from the messages in which Airflow's task runner says so.
import type { JsonText, Outcome, TaskError } from "../../../sdk/contract/index.js";
import type { Handlers } from "../../operators/python/airflow-messages.js";
import { type OutletEvent, updatesOf } from "../assets.js";
import { type HumanRequest, questionOf } from "./approvals.js";
import type { Pause } from "./pause.js";

type Final =
  | { type: "SucceedTask"; task_outlets: Parameters<typeof updatesOf>[0]; outlet_events: OutletEvent[] }
  | { type: "TaskState"; state: string }
  | { type: "RetryTask" }
  | { type: "RescheduleTask"; reschedule_date: string }
  | {
      type: "DeferTask";
      classpath: string;
      trigger_kwargs: JsonText;
      trigger_timeout: number | null;
      next_method: string;
      next_kwargs: JsonText;
    };

export interface EndingFacts {
  pause: Pause;
  error: TaskError | null;
  /** The task's `execution_timeout`, which is also how long a person has to answer. */
  timeoutMs: number | undefined;
}

export class Ending {
  final: Final | undefined;
  skip: string[] | undefined;
  private asked: HumanRequest | undefined;

  readonly handlers: Handlers = {
    ...Object.fromEntries(
      ["SucceedTask", "TaskState", "RetryTask", "RescheduleTask", "DeferTask"].map((type) => [
        type,
        (message: Final) => {
          this.final = message;
        },
      ]),
    ),
    SkipDownstreamTasks: ({ tasks }: { tasks: (string | [string, number])[] }) => {
      this.skip = tasks.map((task) => (typeof task === "string" ? task : task[0]));
    },
    CreateHITLDetailPayload: (request: HumanRequest) => {
      this.asked = request;
    },
  };

  /** With a `pause`, the attempt goes on later, and that must be stored first. */
  conclude(final: Final, { pause, error, timeoutMs }: EndingFacts): { outcome: Outcome; pause?: Pause } {
    const { attempt, startedAt, reschedules, returned } = pause;
    switch (final.type) {
      case "SucceedTask": {
        const assets = updatesOf(final.task_outlets, final.outlet_events);
        return { outcome: { status: "success", ...returned, skip: this.skip, assets: assets[0] && assets } };
      }
      case "RescheduleTask":
        return {
          outcome: { status: "waiting", delayMs: Math.max(0, Date.parse(final.reschedule_date) - Date.now()) },
          pause: { attempt, startedAt, reschedules: reschedules + 1 },
        };
      case "DeferTask": {
        const { classpath, trigger_kwargs: triggerKwargs, next_method: method, next_kwargs: kwargs } = final;
        const timeoutAt = final.trigger_timeout === null ? undefined : Math.round(Date.now() + final.trigger_timeout);
        const question = this.asked && questionOf(this.asked, timeoutMs);
        const deferral = { classpath, triggerKwargs, method, kwargs, timeoutAt, asks: question && true };
        return {
          outcome: { status: "deferred", question },
          pause: { attempt, startedAt, reschedules, returned, deferral },
        };
      }
      default: {
        if (final.type === "TaskState" && final.state === "skipped") return { outcome: { status: "skipped" } };
        const cause =
          error?.name === "AirflowTaskTimeout" ? "timeout" : final.type === "TaskState" ? "final" : undefined;
        return { outcome: { status: "failed", error: error ?? { message: "The task failed. See its log." }, cause } };
      }
    }
  }
}
