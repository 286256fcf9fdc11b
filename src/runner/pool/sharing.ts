import type { Job } from "../../../sdk/worker/executor.js";
import type { Sharing } from "../messages.js";

/** The built-in operators that only wait, for a command or a service, and stop when they are told to. */
const SHARED_OPERATORS = /^(bash|http(Sensor)?|sql(Sensor|Check|ValueCheck)?|fileSensor|slack|triggerDag)$/;

/** With which other tasks the job may share a process. Undefined if it needs one to itself. */
export function sharingOf({ task }: Job): Sharing | undefined {
  if (task.shared) return "functions";
  return SHARED_OPERATORS.test(task.operator?.kind ?? "") ? "operators" : undefined;
}
