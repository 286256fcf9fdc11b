import { toMilliseconds } from "../../../sdk/contract/duration.js";
import { checkInstant, clampInstant } from "../../../sdk/contract/index.js";
import { toEpochMilliseconds } from "../../../sdk/contract/instant.js";
import { createTimetable } from "../../core/timetable/index.js";
import type { Pass } from "../pass/pass.js";
import type { Watches } from "../pass/watches.js";
import type { ActiveRun, TaskInstance } from "../state/active-run.js";
import type { Approvals } from "./approvals.js";
import type { Attempts } from "./attempts.js";
import type { ChildWaits } from "./child-waits.js";
import { askExternalTask, type ExternalTaskParts } from "./external-task.js";
import type { Receives } from "./receives.js";
import type { WaitInputs } from "./wait-inputs.js";

interface Parts extends ExternalTaskParts {
  pass: Pass;
  watches: Watches;
  attempts: Attempts;
  approvals: Approvals;
  childWaits: ChildWaits;
  receives: Receives;
  waitInputs: WaitInputs;
}

/** The DAG's own dates have no say in which interval is the latest. */
function isLatest({ row, version }: ActiveRun, now: number): boolean {
  if (row.supersededAt !== null) return now < row.supersededAt;
  const { intervalStart: start, intervalEnd: end, slot } = row;
  const { schedule, timezone } = version.manifest;
  const ticks = slot === null || start === end ? undefined : createTimetable({ schedule, timezone, catchup: true });
  const following = ticks?.next({ start, end }, end, start);
  return !following || now < following.end;
}

/** The tasks that the scheduler plays itself, and others while they are deferred. They hold no slot. */
export class Waits {
  constructor(private readonly parts: Parts) {}

  /** Begins the attempt of a task that has no body. */
  begin(instance: TaskInstance): void {
    const { pass, transitions, waitTimeouts } = this.parts;
    const { run } = instance;
    const { role } = instance.node.spec;
    transitions.openAttempt(instance, null, run.row.versionKey);
    instance.startedAt = pass.now;
    if (!role || role.kind === "latestOnly") {
      transitions.succeed(instance, { value: role && JSON.stringify(isLatest(run, pass.now)) });
      return;
    }
    if (role.kind === "wait" && role.from !== "input") {
      const from =
        role.from === "start" ? pass.now : role.from === "intervalEnd" ? run.row.intervalEnd : Date.parse(role.from);
      instance.wakeAt = clampInstant(from + role.delayMs);
    }
    waitTimeouts.start(instance);
    transitions.defer(instance);
  }

  /** Sets up what a deferred instance waits for. */
  arm(instance: TaskInstance): void {
    const { watches, transitions, waitTimeouts, attempts, approvals, childWaits } = this.parts;
    const { role, body } = instance.node.spec;
    const { childRunId, wakeAt, run } = instance;
    const deferral = instance.deferredFor?.kind;
    waitTimeouts.limitAttempt(instance);
    if (childRunId !== null || deferral === "child" || role?.kind === "subDag") childWaits.arm(instance);
    else if (deferral === "watch" && body) attempts.offer(instance);
    else if (role?.kind === "receive") this.parts.receives.arm(instance, role);
    else if (role?.kind === "wait" && role.from === "input" && wakeAt === null) this.#readTime(instance);
    else if (role?.kind === "approval") approvals.arm(instance);
    else if (role?.kind === "externalTask")
      instance.watch = watches.watch(run.owner, () => askExternalTask(this.parts, instance, role));
    else if (role?.kind === "wait" && wakeAt !== null)
      transitions.at(instance, wakeAt, () => transitions.succeed(instance));
    // The run has moved to a version in which the task is something else.
    else run.set(instance, "NONE");
  }

  /** For a wait whose time another task has worked out. */
  #readTime(instance: TaskInstance): void {
    const { pass, transitions, waitInputs } = this.parts;
    const { node, run } = instance;
    const name = node.spec.inputs?.for ? "for" : "until";
    waitInputs.read(instance, name, (value) => {
      const what = `The value that it waits ${name}`;
      if (name === "for")
        instance.wakeAt = clampInstant((instance.startedAt ?? pass.now) + toMilliseconds(String(value), what));
      else {
        const at =
          typeof value === "number" ? value : toEpochMilliseconds(String(value), run.version.manifest.timezone, what);
        instance.wakeAt = checkInstant(at, what);
      }
      pass.work.put("taskInstance", instance);
      transitions.at(instance, instance.wakeAt, () => transitions.succeed(instance));
    });
  }
}
