import type { TaskRole } from "../../../sdk/contract/index.js";
import type { MessageReads } from "../../store/reads/messages.js";
import type { Pass } from "../pass/pass.js";
import type { TaskInstance } from "../state/active-run.js";
import { addressOf, describeAwaited } from "./receives.js";
import type { FailureCause, Transitions } from "./transitions.js";

const RECHECK_MS = 5_000;

function patienceOf(role: TaskRole | undefined): { timeoutMs?: number; softFail?: boolean } {
  return role && ("timeoutMs" in role || "softFail" in role) ? role : {};
}

/** How long a task that holds no slot may wait. */
export class WaitTimeouts {
  constructor(private readonly parts: { pass: Pass; transitions: Transitions; reads: MessageReads }) {}

  /** Starts the limit on the whole wait, which runs on through checks, retries and restarts. */
  start(instance: TaskInstance): void {
    const { now, timers } = this.parts.pass;
    // It lies in the future only if the clock has been set back.
    instance.waitingSince = Math.min(instance.waitingSince ?? now, now);
    const { timeoutMs } = patienceOf(instance.node.spec.role);
    if (timeoutMs === undefined) return;
    const deadline = instance.waitingSince + timeoutMs;
    instance.timeout ??= timers.add(deadline, () => this.#expire(instance, deadline, timeoutMs), instance.run.owner);
  }

  /** A message that came in time holds off the timeout until it is delivered, which an outage or its parsing may delay. */
  #expire(instance: TaskInstance, deadline: number, timeoutMs: number): void {
    const { pass, reads } = this.parts;
    const { deferredFor, timeout, run } = instance;
    const awaited = deferredFor?.kind === "message" ? deferredFor : undefined;
    const subject = awaited ? ` for ${describeAwaited(awaited)}` : "";
    const timeOut = (): void =>
      this.giveUp(instance, `It timed out after waiting ${timeoutMs / 1000} s${subject}.`, "timeout");
    if (!awaited) {
      timeOut();
      return;
    }
    pass.defer(run.owner, async () => {
      const addresses = awaited.names.map((name) => addressOf(run.row.dagKey, name, awaited.key));
      const meetings = await reads.meetings(addresses, pass.now);
      return () => {
        if (instance.timeout !== timeout) return;
        if (!meetings.some(({ message }) => message.createdAt <= deadline)) timeOut();
        else
          instance.timeout = pass.timers.add(
            pass.now + RECHECK_MS,
            () => this.#expire(instance, deadline, timeoutMs),
            run.owner,
          );
      };
    });
  }

  stop(instance: TaskInstance): void {
    this.parts.pass.timers.cancel(instance.timeout);
    instance.timeout = undefined;
  }

  /** Starts the `executionTimeout` of an attempt that is deferred, which no worker is timing. */
  limitAttempt(instance: TaskInstance): void {
    const { pass, transitions } = this.parts;
    const { executionTimeoutMs, body, role } = instance.node.spec;
    const applies = body !== undefined || role?.kind === "subDag" || instance.run.version.row.timesOutWaits;
    if (executionTimeoutMs === undefined || !applies) return;
    const message = `The task timed out: it ran longer than its executionTimeout of ${executionTimeoutMs / 1000} s.`;
    const at = Math.min(instance.startedAt ?? pass.now, pass.now) + executionTimeoutMs;
    transitions.at(instance, at, () => transitions.fail(instance, { name: "TimeoutError", message }, "timeout"));
  }

  giveUp(instance: TaskInstance, message: string, cause: FailureCause): void {
    const name = cause === "timeout" ? "TimeoutError" : undefined;
    if (patienceOf(instance.node.spec.role).softFail) this.parts.transitions.skip(instance, message);
    else this.parts.transitions.fail(instance, { name, message }, cause, false);
  }
}
