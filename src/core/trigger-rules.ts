import type { TaskState, TriggerRule } from "../../sdk/contract/index.js";
import type { TaskNode } from "./graph.js";

/** Counts task instances by outcome, so that a rule is judged without visiting them. */
export class Tally {
  total = 0;
  success = 0;
  skipped = 0;
  failed = 0;
  upstreamFailed = 0;

  get failures(): number {
    return this.failed + this.upstreamFailed;
  }

  get allDone(): boolean {
    return this.success + this.skipped + this.failures === this.total;
  }

  /** All that a rule can tell of it. While this stays the same, so does every verdict. */
  get outline(): string {
    return [this.success, this.skipped, this.failed, this.upstreamFailed].map(Math.sign).join() + this.allDone;
  }

  count(state: TaskState, amount: 1 | -1): void {
    if (state === "REMOVED") return;
    this.total += amount;
    if (state === "SUCCESS") this.success += amount;
    else if (state === "SKIPPED") this.skipped += amount;
    else if (state === "FAILED") this.failed += amount;
    else if (state === "UPSTREAM_FAILED" || state === "CANCELLED") this.upstreamFailed += amount;
  }
}

export type Verdict = "RUN" | "WAIT" | "SKIPPED" | "UPSTREAM_FAILED";

/** `up` counts the direct upstream instances, and `setups` those of them that are setups. */
type Rule = (up: Tally, setups: Tally | undefined) => Verdict;

const whenAllDone = (up: Tally, verdict: Verdict): Verdict => (up.allDone ? verdict : "WAIT");

const TRIGGER_RULE_VERDICTS: Record<TriggerRule, Rule> = {
  all_success: (up) => (up.failures > 0 ? "UPSTREAM_FAILED" : up.skipped > 0 ? "SKIPPED" : whenAllDone(up, "RUN")),
  all_failed: (up) => (up.success + up.skipped > 0 ? "SKIPPED" : whenAllDone(up, "RUN")),
  all_done: (up) => whenAllDone(up, "RUN"),
  all_done_min_one_success: (up) =>
    up.skipped > 0 ? "SKIPPED" : whenAllDone(up, up.success > 0 ? "RUN" : "UPSTREAM_FAILED"),
  all_done_setup_success: (up, setups) =>
    whenAllDone(up, !setups || setups.success > 0 ? "RUN" : setups.failures > 0 ? "UPSTREAM_FAILED" : "SKIPPED"),
  all_skipped: (up) => (up.success + up.failures > 0 ? "SKIPPED" : whenAllDone(up, "RUN")),
  one_success: (up) => (up.success > 0 ? "RUN" : whenAllDone(up, up.failures > 0 ? "UPSTREAM_FAILED" : "SKIPPED")),
  one_failed: (up) => (up.failures > 0 ? "RUN" : whenAllDone(up, "SKIPPED")),
  one_done: (up) => (up.success + up.failed > 0 ? "RUN" : whenAllDone(up, "SKIPPED")),
  none_failed: (up) => (up.failures > 0 ? "UPSTREAM_FAILED" : whenAllDone(up, "RUN")),
  none_failed_min_one_success: (up) =>
    up.failures > 0 ? "UPSTREAM_FAILED" : whenAllDone(up, up.success > 0 ? "RUN" : "SKIPPED"),
  none_skipped: (up) => (up.skipped > 0 ? "SKIPPED" : whenAllDone(up, "RUN")),
  always: () => "RUN",
};

/** The instances that a task waits for. */
export interface Dependencies {
  readonly upstream: Tally;
  /** Those of `upstream` that are setups. */
  directSetups?: Tally;
  /** Those of its node's `distant` tasks. */
  distant?: Tally;
}

export function ruleVerdict(node: TaskNode, { upstream, directSetups, distant }: Dependencies): Verdict {
  if (node.upstream.length === 0 || node.rule === "always") return "RUN";
  const ofDistant = node.spec.teardown ? "all_done" : "all_success";
  const byDistant = distant ? TRIGGER_RULE_VERDICTS[ofDistant](distant, undefined) : "RUN";
  if (byDistant !== "RUN" && byDistant !== "WAIT") return byDistant;
  const verdict = TRIGGER_RULE_VERDICTS[node.rule](upstream, directSetups);
  return verdict === "RUN" ? byDistant : verdict;
}

/** Counts an instance of `parent`, which is directly before the task or else a distant one. */
export function countDependency(
  dependencies: Dependencies,
  parent: TaskNode,
  direct: boolean,
  state: TaskState,
  amount: 1 | -1,
): void {
  if (direct) dependencies.upstream.count(state, amount);
  if (direct && !parent.spec.setup) return;
  const kind = direct ? "directSetups" : "distant";
  dependencies[kind] ??= new Tally();
  dependencies[kind].count(state, amount);
}
