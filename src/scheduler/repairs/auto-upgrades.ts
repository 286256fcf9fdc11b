import { DagwireError } from "../../../sdk/contract/index.js";
import type { Params } from "../catalog/params.js";
import type { Routing } from "../dispatch/routing.js";
import type { Pass } from "../pass/pass.js";
import type { ActiveRun, TaskInstance } from "../state/active-run.js";
import type { Events } from "../state/events.js";
import type { RunTable } from "../state/run-table.js";
import type { Attempts } from "../tasks/attempts.js";
import type { Order, RunRepairs } from "./run-repairs.js";
import type { Target, VersionCheck } from "./version-check.js";

/** After a start, the workers of older builds get this long to come back. */
const RETURN_GRACE_MS = 3_000;
/** How many runs are checked at once, which bounds the memory that it takes. */
const AT_ONCE = 100;
const CALLER = { actor: "scheduler" };

interface Parts {
  pass: Pass;
  routing: Routing;
  runs: RunTable;
  events: Events;
  attempts: Attempts;
  runRepairs: RunRepairs;
  versionCheck: VersionCheck;
}

const scheduledIn = ({ machine }: ActiveRun): TaskInstance[] =>
  machine?.tasks.flatMap((task) => (task.own.allDone ? [] : task.inState("SCHEDULED"))) ?? [];

/** It differs once a check of the run could come out otherwise. */
const standingOf = ({ dag, version, machine }: ActiveRun): string =>
  [dag.version.row.key, version.row.key, machine?.tasks.reduce((count, { own }) => count + own.success, 0)].join();

/**
 * Moves running runs to the current version without being asked: always if that has `onDeploy: "upgrade"`, and
 * otherwise once their service's build has gone, if it is provably safe.
 */
export class AutoUpgrades {
  readonly #due = new Set<ActiveRun>();
  readonly #underWay = new Set<ActiveRun>();
  readonly #refused = new WeakMap<ActiveRun, string>();
  /** The keys of the versions that workers have hosted since the start. Undefined once all have had time to. */
  #seen: Set<number> | undefined = new Set();
  #graceArmed = false;
  readonly #graceUntil: number;

  constructor(private readonly parts: Parts) {
    this.#graceUntil = parts.pass.now + RETURN_GRACE_MS;
  }

  /** Comes before tasks are given to workers. `all` is for when workers or versions have changed. */
  advance(all: boolean): void {
    const { routing, runs, events } = this.parts;
    if (all && this.#seen) for (const key of routing.hostedVersions()) this.#seen.add(key);
    for (const run of all ? runs.all : events.changedRuns.keys()) if (this.#isBehind(run)) this.#review(run);
    for (const run of this.#due) {
      if (this.#underWay.size === AT_ONCE) return;
      this.#due.delete(run);
      if (this.#isBehind(run)) this.#begin(run);
    }
  }

  #isBehind({ dag, row, state, deleted, quarantined }: ActiveRun): boolean {
    return (
      row.versionKey !== dag.version.row.key && state === "RUNNING" && !deleted && !quarantined && !dag.row.removed
    );
  }

  #review(run: ActiveRun): void {
    const { routing, attempts } = this.parts;
    const eager = run.dag.version.manifest.onDeploy === "upgrade";
    if (this.#refused.get(run) === standingOf(run) || !(eager || this.#isStranded(run))) return;
    if (!routing.canRun(run.dag, run.dag.version)) return;
    // No task may start on the old code meanwhile.
    if (eager) for (const instance of scheduledIn(run)) attempts.withdraw(instance);
    if (!this.#underWay.has(run)) this.#due.add(run);
  }

  /** It has work that only its own build could do, and none that is about to store a value. */
  #isStranded(run: ActiveRun): boolean {
    const { pass, routing, runs } = this.parts;
    if (run.held > 0 || !routing.hasLostBuild(run) || !scheduledIn(run).some(({ node }) => routing.needsCode(node)))
      return false;
    if (!this.#seen || this.#seen.has(run.row.versionKey)) return true;
    if (!this.#graceArmed) {
      pass.timers.add(this.#graceUntil, () => {
        this.#seen = undefined;
        for (const other of runs.all) if (this.#isBehind(other)) this.#review(other);
      });
    }
    this.#graceArmed = true;
    return false;
  }

  #begin(run: ActiveRun): void {
    const { pass } = this.parts;
    const standing = standingOf(run);
    const target = { dag: run.dag, version: run.dag.version };
    const conclude = (outcome: Params | string): void => this.#conclude(run, target, standing, outcome);
    this.#underWay.add(run);
    pass.afterCommit(() =>
      this.#check(run, target).then(
        (outcome) => pass.post(run.owner, () => conclude(outcome)),
        (error: unknown) =>
          pass.post(run.owner, () => {
            if (!(error instanceof DagwireError)) throw error;
            conclude(
              `${error.message} Run \`dagwire runs upgrade ${run.row.id} --params JSON\` with what is missing, or cancel it.`,
            );
          }),
      ),
    );
  }

  /** Gives the run's new params, or why it must stay and what to do. */
  async #check(run: ActiveRun, target: Target): Promise<Params | string> {
    const { runRepairs, versionCheck } = this.parts;
    const params = await versionCheck.params(run.row, target);
    if (target.version.manifest.onDeploy === "upgrade") return params;
    const upgrade = `\`dagwire runs upgrade ${run.row.id}\``;
    const snapshot = { row: run.row, version: run.version, instances: run.machine?.allInstances() };
    const { changes, stale } = runRepairs.plan(snapshot, { action: "UPGRADE" });
    const reshaped = changes.find(({ kind }) => kind === "REMOVED" || kind === "REMAPPED")?.taskId ?? stale[0];
    if (reshaped !== undefined) {
      return `That version drops or changes the task "${reshaped}". Run ${upgrade} to move it and keep its finished tasks; --dry-run lists the changes.`;
    }
    const doubt = await versionCheck.doubt(snapshot, target);
    if (!doubt) return params;
    return `${doubt.message} Run ${upgrade} to move it all the same, or \`dagwire tasks clear ${run.row.id} ${doubt.taskId}\` to make the value again.`;
  }

  #conclude(run: ActiveRun, target: Target, standing: string, outcome: Params | string): void {
    const { pass, routing, runRepairs } = this.parts;
    const eager = target.version.manifest.onDeploy === "upgrade";
    const holds = (): boolean =>
      this.#isBehind(run) &&
      // It may have gone to sleep, and is then looked at when it wakes.
      this.parts.runs.get(run.row.id) === run &&
      run.dag.version === target.version &&
      (eager || (standingOf(run) === standing && run.held === 0));
    if (typeof outcome === "string" || !holds()) {
      if (typeof outcome === "string") {
        this.#refused.set(run, standing);
        routing.noteNotMoved(run, outcome);
      }
      this.#end(run);
      return;
    }
    const [snapshot, order] = [
      { row: run.row, version: run.version },
      { action: "UPGRADE", params: outcome } satisfies Order,
    ];
    pass.defer(run.owner, async () => {
      const known = holds() && (await runRepairs.prepare(runRepairs.plan(snapshot, order)));
      return () => {
        if (known && holds()) {
          runRepairs.apply(runRepairs.plan(snapshot, order), known);
          pass.audit(CALLER, "runsUpgrade", run.dag.id, { runIds: [run.row.id], version: target.version.row.number });
        }
        this.#end(run);
      };
    });
  }

  #end(run: ActiveRun): void {
    this.#underWay.delete(run);
    if (run.deleted || this.parts.runs.get(run.row.id) !== run) return;
    for (const instance of scheduledIn(run)) this.parts.attempts.offer(instance);
    if (this.#isBehind(run)) this.#review(run);
  }
}
