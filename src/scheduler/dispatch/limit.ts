import { Heap, type HeapItem } from "../pass/heap.js";
import type { WaitReason } from "../types.js";

/** Ready work that competes with other such work. */
export interface Contender extends HeapItem {
  /** That of its run, which counts before its own. */
  readonly runPriority: number;
  readonly priority: number;
  /** It gives way to all other work, whatever the priorities. */
  readonly background: boolean;
  /** Contenders of equal priority take turns. */
  turn: number;
}

export function precedes(a: Contender, b: Contender): boolean {
  if (a.background !== b.background) return b.background;
  if (a.runPriority !== b.runPriority) return a.runPriority > b.runPriority;
  return a.priority === b.priority ? a.turn < b.turn : a.priority > b.priority;
}

/** Anything that can hold ready work back. The work waits here, so it hides no other. */
export abstract class Bottleneck {
  readonly blocked = new Heap<Contender>(precedes);

  abstract get hasRoom(): boolean;
}

/** A counter with a limit: a pool, a paused DAG, a cap on tasks, or the starts within a period. */
export class ConcurrencyLimit extends Bottleneck {
  used = 0;
  limit: number;
  readonly explain: (claim: Claim) => WaitReason;

  constructor(limit: number, explain: (claim: Claim) => WaitReason) {
    super();
    this.limit = limit;
    this.explain = explain;
  }

  get hasRoom(): boolean {
    return this.used < this.limit;
  }
}

/** What a task takes from one limit. */
export interface Claim {
  on: ConcurrencyLimit;
  amount: number;
  /** In place of the limit's own, where tasks that share it can name different ones. */
  limit?: number;
  /** For a claim that time gives back rather than the task's end: called when it is taken. */
  lapse?: () => void;
}

export function fits({ on, amount, limit }: Claim): boolean {
  return on.used + amount <= (limit ?? on.limit);
}

/** Takes the claims of work that is under way already, whether they fit or not. */
export function reclaim(claims: Claim[]): void {
  for (const { on, amount, lapse } of claims) if (!lapse) on.used += amount;
}
