import { DagwireError, type Json } from "../../../sdk/contract/index.js";
import type { StoredCounters } from "../../store/reads/catalog.js";
import type { Caller } from "../types.js";
import { blame, type Owner, onBehalfOf } from "./faults.js";
import { createIds } from "./ids.js";
import { Timers } from "./timers.js";
import { UnitOfWork } from "./unit-of-work.js";

/**
 * Work in two phases. Calling it may read, at the start of a pass, when the store and memory agree.
 * The function that it gives then makes the change, without waiting for anything.
 */
export type Step<Result = void> = () => (() => Result) | Promise<() => Result>;

/** A value that may take a read. */
export type Soon<Value> = Value | Promise<Value>;

export function whenReady<Value, Result>(value: Soon<Value>, use: (value: Value) => Soon<Result>): Soon<Result> {
  return value instanceof Promise ? value.then(use) : use(value);
}

/** Keeps a pass short when much is waiting to be read. */
const READS_PER_PASS = 200;

/** How a pass reaches the loop that runs it. */
export interface PassHost {
  post(step: Step): void;
  /** The scheduler is not idle until this settles. */
  track(work: Promise<unknown>): void;
}

/** Any error of the step is its owner's. */
function owned(owner: Owner | undefined, step: Step): Step {
  const guard = (apply: () => void) => (): void => onBehalfOf(owner, apply);
  return () => {
    const prepared = onBehalfOf(owner, step);
    if (!(prepared instanceof Promise)) return guard(prepared);
    return prepared.then(guard, (error: unknown) => Promise.reject(blame(owner, error)));
  };
}

/** What every part of the scheduler shares: the time, the changes of the pass under way, and ways to act later. */
export class Pass {
  /** Stands still during a pass. */
  now: number;
  work = new UnitOfWork();
  readonly timers = new Timers();
  readonly counters: StoredCounters;
  readonly #host: PassHost;
  readonly #newId = createIds();
  readonly #deferred: Step[] = [];
  #afterCommit: (() => void)[] = [];

  constructor(host: PassHost, now: number, counters: StoredCounters) {
    this.#host = host;
    this.now = now;
    this.counters = counters;
  }

  get hasDeferred(): boolean {
    return this.#deferred.length > 0;
  }

  newId(): string {
    return this.#newId(this.now);
  }

  /** Runs a step at the start of the next pass, before its commands. Its reads must be short. */
  defer(owner: Owner | undefined, step: Step): void {
    this.#deferred.push(owned(owner, step));
  }

  /** Applies a change in a later pass, from outside any pass. */
  post(owner: Owner | undefined, apply: () => void): void {
    this.#host.post(owned(owner, () => apply));
  }

  /** Nothing leaves the scheduler before this. */
  afterCommit(effect: () => void): void {
    this.#afterCommit.push(effect);
  }

  /**
   * Does slow work beside the passes, once this one is committed, and applies its result or its refusal in a later
   * one. Memory moves on meanwhile, so `apply` must check that the result is still wanted.
   */
  beside<Result>(
    owner: Owner | undefined,
    work: () => Soon<Result>,
    apply: (result: Result | DagwireError) => void,
  ): void {
    this.afterCommit(() => this.whenSettled(owner, Promise.resolve().then(work), apply));
  }

  /** As `beside`, for work that has begun. */
  whenSettled<Result>(
    owner: Owner | undefined,
    work: Promise<Result>,
    apply: (result: Result | DagwireError) => void,
  ): void {
    const failed = (error: unknown): void => {
      if (!(error instanceof DagwireError)) throw error;
      apply(error);
    };
    this.#host.track(
      work.then(
        (result) => this.post(owner, () => apply(result)),
        (error: unknown) => this.post(owner, () => failed(error)),
      ),
    );
  }

  /** The scheduler is not idle until this work, which changes nothing in memory, has settled. */
  track(work: Promise<unknown>): void {
    this.#host.track(work);
  }

  audit({ actor, subject }: Caller, action: string, dagId: string | null, detail: Json): void {
    this.work.insert("auditEntry", {
      id: this.newId(),
      actor: JSON.stringify(actor),
      subject: subject ? JSON.stringify(subject) : null,
      action,
      dagId,
      detail: JSON.stringify(detail),
      createdAt: this.now,
    });
  }

  /** Records the numbers given out so far, so that deleting the rows that bear them frees none. */
  keepCounters(): void {
    for (const [name, value] of Object.entries(this.counters)) this.work.put("counter", { name, value });
  }

  takeDeferred(): Step[] {
    return this.#deferred.splice(0, READS_PER_PASS);
  }

  /** The pass is committed: lets out what it held back, and begins the next one's changes. */
  committed(): void {
    const effects = this.#afterCommit;
    this.work = new UnitOfWork();
    this.#afterCommit = [];
    for (const effect of effects) effect();
  }
}
