import { isFinalTaskState, type WorkerMessageOf } from "../../../sdk/contract/index.js";
import type { Dispatcher, Route } from "../dispatch/dispatcher.js";
import { type Claim, reclaim } from "../dispatch/limit.js";
import { needOfTask, type Routing, urgentRoute } from "../dispatch/routing.js";
import type { TaskLimits } from "../dispatch/task-limits.js";
import type { Assignment, Worker } from "../dispatch/worker.js";
import type { Pass } from "../pass/pass.js";
import type { TaskInstance } from "../state/active-run.js";
import { encodeError } from "../state/errors.js";
import type { RunTable } from "../state/run-table.js";
import type { Logger } from "../types.js";
import type { XComs } from "../values/xcoms.js";
import { type HandOvers, type Purpose, TaskJob } from "./hand-overs.js";

/** The operators whose work goes on elsewhere if their worker dies. */
const REMOTE_KINDS: ReadonlySet<string> = new Set(["kubernetesPod", "qubole"]);
const MOST_TRIES = 12;
const LONGEST_DELAY_MS = 60_000;

interface Parts {
  pass: Pass;
  dispatcher: Dispatcher;
  routing: Routing;
  limits: TaskLimits;
  runs: RunTable;
  xcoms: XComs;
  handOvers: HandOvers;
  logger: Logger;
}

export function worksRemotely({ node }: TaskInstance): boolean {
  return typeof node?.spec.body === "object" && REMOTE_KINDS.has(node.spec.body.kind);
}

/**
 * Has another worker remove the remote work of a lost or failed attempt that no retry will take over. Until then the task keeps
 * its pool slots, and its run does not end.
 */
export class Orphans implements Purpose {
  readonly flag = "cleanUp";
  readonly #underWay = new Map<TaskInstance, { claims: Claim[]; failures: number }>();

  constructor(private readonly parts: Parts) {}

  has(instance: TaskInstance): boolean {
    return this.#underWay.size > 0 && this.#underWay.has(instance);
  }

  /** Begins the instance's clean-up, if one is due. */
  review(instance: TaskInstance): void {
    const { orphaned, assignment, state, attempt, attemptBase, run } = instance;
    const retried = !isFinalTaskState(state) && state !== "NONE" && attempt > attemptBase;
    if (!orphaned || assignment || retried || this.has(instance) || !worksRemotely(instance)) return;
    const { claims } = this.parts.limits.claimsOf(run, instance.node.spec);
    reclaim(claims);
    this.#underWay.set(instance, { claims, failures: 0 });
    run.cleanUps++;
    this.parts.runs.save(run);
    this.#offer(instance);
  }

  route({ run, node }: TaskInstance): Route {
    return urgentRoute(this.parts.routing.groupFor(needOfTask(run, node)), false);
  }

  start(job: TaskJob, worker: Worker): void {
    this.parts.handOvers.give(job, worker, []);
  }

  finished(instance: TaskInstance, _: Assignment, { outcome }: WorkerMessageOf<"finished">): void {
    const { pass, logger } = this.parts;
    const cleanUp = this.#underWay.get(instance);
    if (!cleanUp) return;
    if (outcome.status === "failed" || outcome.status === "disowned") {
      if (++cleanUp.failures < MOST_TRIES) {
        const delayMs = Math.min(LONGEST_DELAY_MS, 250 * 2 ** cleanUp.failures);
        pass.timers.add(pass.now + delayMs, () => this.#offer(instance), instance.run.owner);
        return;
      }
      const cause = outcome.status === "failed" ? outcome.error.message : "No worker took it up.";
      const message = `The attempt's remote work could not be removed, and may still be running. ${cause}`;
      instance.error = encodeError({ name: "OrphanedWork", message });
      logger.error({ runId: instance.runId, taskId: instance.taskId }, message);
    }
    this.#end(instance, cleanUp.claims);
  }

  #offer(instance: TaskInstance): void {
    const { claims = [] } = this.#underWay.get(instance) ?? {};
    if (worksRemotely(instance)) this.parts.dispatcher.add(new TaskJob(instance, this));
    else this.#end(instance, claims);
  }

  #end(instance: TaskInstance, claims: Claim[]): void {
    const { pass, dispatcher, runs, xcoms } = this.parts;
    const { run } = instance;
    this.#underWay.delete(instance);
    dispatcher.release(claims);
    instance.orphaned = null;
    run.cleanUps--;
    run.machine?.released(instance);
    xcoms.drop(instance, "checkpoint");
    pass.work.put("taskInstance", instance);
    runs.save(run);
    runs.touched.add(run);
    if (instance.state === "SCHEDULED") run.machine?.resume(instance);
  }
}
