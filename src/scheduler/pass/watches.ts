import type { WaitReason } from "../types.js";
import type { Owner } from "./faults.js";
import { getOrAdd } from "./maps.js";
import type { Pass } from "./pass.js";

/** Why a wait goes on, and which changes could end it. */
export type NotYet = { reason: WaitReason; topics: string[] };
export type Answer = { proceed(): void } | NotYet;

export interface Watch {
  readonly owner: Owner;
  readonly ask: () => Promise<Answer>;
  topics: string[];
  reason: WaitReason | undefined;
  due: boolean;
  cancelled: boolean;
}

/** The one mechanism for waits across runs: a question is asked again whenever something that it read has changed. */
export class Watches {
  readonly #pass: Pass;
  readonly #byTopic = new Map<string, Set<Watch>>();

  constructor(pass: Pass) {
    this.#pass = pass;
  }

  /** While true, a change need not be announced. */
  get isEmpty(): boolean {
    return this.#byTopic.size === 0;
  }

  /** `known` is the present answer, which spares the first read. */
  watch(owner: Owner, ask: () => Promise<Answer>, known?: NotYet): Watch {
    const watch: Watch = { owner, ask, topics: [], reason: known?.reason, due: false, cancelled: false };
    if (known) this.#subscribe(watch, known.topics);
    else this.#askSoon(watch);
    return watch;
  }

  cancel(watch: Watch): void {
    watch.cancelled = true;
    this.#subscribe(watch, []);
  }

  announce(topic: string): void {
    for (const watch of this.#byTopic.get(topic) ?? []) this.#askSoon(watch);
  }

  #askSoon(watch: Watch): void {
    if (watch.due) return;
    watch.due = true;
    this.#pass.defer(watch.owner, async () => {
      const answer = watch.cancelled ? undefined : await watch.ask();
      watch.due = false;
      // Subscribed before anything of this pass is applied, so that no change falls in between.
      if (answer && "reason" in answer) {
        watch.reason = answer.reason;
        this.#subscribe(watch, answer.topics);
      }
      return () => {
        if (watch.cancelled || !answer || "reason" in answer) return;
        this.cancel(watch);
        answer.proceed();
      };
    });
  }

  #subscribe(watch: Watch, wanted: string[]): void {
    for (const topic of watch.topics) {
      const watchers = this.#byTopic.get(topic);
      if (watchers?.delete(watch) && watchers.size === 0) this.#byTopic.delete(topic);
    }
    watch.topics = wanted;
    for (const topic of wanted) getOrAdd(this.#byTopic, topic, () => new Set<Watch>()).add(watch);
  }
}

/** The names under which changes are announced. */
export const topics = {
  /** The DAG was registered, or has changed. */
  dag: (dagId: string): string => `dag/${dagId}`,
  run: (runId: string): string => `run/${runId}`,
  task: (runId: string, taskId: string): string => `task/${runId}/${taskId}`,
  /** A run with this logical date was created or deleted. */
  date: (dagId: string, logicalDate: number): string => `date/${dagId}/${logicalDate}`,
  /** A run was created before the DAG's latest, so some other run has a new predecessor. */
  history: (dagId: string): string => `history/${dagId}`,
};
