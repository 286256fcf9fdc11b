// What an attempt must remember while it waits without a process. It is kept in the task's checkpoint.
import type { JsonText } from "../../../sdk/contract/index.js";
import type { Job } from "../../../sdk/worker/executor.js";
import type { Channel } from "../../operators/python/airflow-messages.js";

export interface Deferral {
  classpath: string;
  triggerKwargs: JsonText;
  /** The operator's method that goes on afterwards, and its arguments. */
  method: string;
  kwargs: JsonText;
  timeoutAt?: number;
  /** It waits for a person, and not for a watch. */
  asks?: boolean;
}

export type Resume = Pick<Deferral, "method" | "kwargs">;

export interface Pause {
  attempt: number;
  startedAt: number;
  reschedules: number;
  /** A return value that was pushed before the pause. */
  returned?: { value: JsonText; length?: number };
  deferral?: Deferral;
  /** Present once the deferral's trigger has fired. */
  resume?: Resume;
}

/** For an attempt that has not paused yet, a fresh record. */
export async function readPause({ task }: Job, channel: Channel): Promise<Pause> {
  const text = task.resumes || task.watch ? await channel.request({ op: "checkpointGet" }) : null;
  const stored: Pause | undefined = typeof text === "string" ? JSON.parse(text) : undefined;
  return stored?.attempt === task.attempt ? stored : { attempt: task.attempt, startedAt: Date.now(), reschedules: 0 };
}

export async function writePause(pause: Pause, channel: Channel): Promise<void> {
  await channel.request({ op: "checkpointSet", value: JSON.stringify(pause) });
}
