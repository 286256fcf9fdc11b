import { DagwireError, messageOf } from "../../../sdk/contract/index.js";
import type { Batch } from "../../store/batch.js";
import { StoreError } from "../../store/store.js";
import type { Commit, Settings } from "../types.js";
import { OwnedFault, type Suspect } from "./faults.js";
import type { Pass, PassHost, Step } from "./pass.js";
import { Suspects } from "./suspects.js";

/** All that the scheduler knows. It is thrown away whenever it may disagree with the store. */
export interface Memory {
  readonly pass: Pass;
  /** The lease's epoch when it was loaded. Its batches land under no other. */
  readonly epoch: number;
  /** The sequence of the latest stored event when it was loaded. Loading can itself make later ones. */
  readonly loadedSeq: number;
  /** Whether another pass has work to do even if nothing new arrives. */
  readonly hasWork: boolean;
  /** Draws every consequence of the pass's steps. */
  advance(): void;
  /** Lets out what waited for the commit, and describes it if there is anything to tell. */
  committed(batch: Batch, durationMs: number): Commit | undefined;
}

/** A step that comes from outside, and so has yet to meet the memory that it will work on. */
export type Command<M, Result = void> = (memory: M) => ReturnType<Step<Result>>;

export interface Submission<M> {
  command: Command<M, unknown>;
  resolve(result: unknown): void;
  reject(error: DagwireError): void;
}

export interface LoopOwner<M> {
  /** Reads the store, and quarantines the suspects in it. */
  load(host: PassHost, suspects: Suspect[]): Promise<M>;
  committed(commit: Commit): void;
  /** Memory has been dropped. Nothing runs until `load` succeeds. */
  dropped(): void;
}

type Outcome = { result: unknown } | { refusal: DagwireError };

const COMMANDS_PER_PASS = 2_000;
const MOST_WAITING_COMMANDS = 100_000;
/** Long enough for workers to reconnect and send their results again. */
const SEARCH_MS = 10_000;

const unavailable = (why: string): DagwireError => new DagwireError("UNAVAILABLE", why);

export const notLeading = (): DagwireError =>
  unavailable("The scheduler is starting or on standby, or its database is down or full. Try again shortly.");

/** The single writer. Each pass applies the waiting commands to memory and commits all that changed as one batch. */
export class Loop<M extends Memory> {
  memory: M | undefined;
  /** The sequence of the latest committed event. */
  lastSeq = 0;
  /** How many passes have written something. */
  commits = 0;
  readonly #settings: Settings;
  readonly #owner: LoopOwner<M>;
  readonly #suspects: Suspects;
  readonly #tracked = new Set<Promise<unknown>>();
  #inbox: Submission<M>[] = [];
  #passing: Promise<void> | undefined;
  #wanted = false;
  #wake: { at: number; cancel(): void } | undefined;
  #searchUntil = Number.NEGATIVE_INFINITY;

  constructor(settings: Settings, owner: LoopOwner<M>) {
    this.#settings = settings;
    this.#owner = owner;
    this.#suspects = new Suspects(settings.leaseClock);
  }

  /** After a failed pass that no run or DAG answers for, commands are committed one by one to find the offender. */
  get searching(): boolean {
    return this.#settings.leaseClock.now() < this.#searchUntil;
  }

  /** Resolves once no pass is under way or wanted, and no work goes on beside them. */
  async idle(): Promise<void> {
    while (this.#passing || this.#tracked.size > 0) await Promise.all([this.#passing, ...this.#tracked]);
  }

  async load(): Promise<void> {
    let loaded: M | undefined;
    const host: PassHost = {
      post: (step) => {
        // A step that fails a pass is queued again, and by then its memory has gone.
        const command = (memory: M): ReturnType<Step> => (memory === loaded ? step() : () => {});
        if (this.memory === loaded) this.push({ command, resolve() {}, reject() {} });
      },
      track: (work) => {
        const settled: Promise<unknown> = work.catch(() => {}).then(() => this.#tracked.delete(settled));
        this.#tracked.add(settled);
      },
    };
    try {
      loaded = await this.#owner.load(host, this.#suspects.pending);
    } catch (error) {
      if (error instanceof OwnedFault) this.#suspects.strike(error.owner, error);
      throw error;
    }
    this.memory = loaded;
    this.lastSeq = loaded.loadedSeq;
    this.#request();
  }

  /** Forgets memory and refuses the waiting commands. A pass under way ends without another. */
  drop(): void {
    this.#forget();
    for (const { reject } of this.#inbox.splice(0)) reject(notLeading());
  }

  submit<Result>(command: Command<M, Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.#inbox.length < MOST_WAITING_COMMANDS) this.push({ command, resolve, reject });
      else reject(unavailable("The scheduler has too many commands waiting. Try again shortly."));
    });
  }

  push(submission: Submission<M>): void {
    if (!this.memory) {
      submission.reject(notLeading());
      return;
    }
    this.#inbox.push(submission);
    this.#request();
  }

  #forget(): void {
    this.memory = undefined;
    this.#wake?.cancel();
    this.#wake = undefined;
  }

  #request(): void {
    this.#wanted = true;
    this.#passing ??= this.#passWhileWanted();
  }

  async #passWhileWanted(): Promise<void> {
    // Lets all that has arrived on the sockets join the pass.
    let turn = new Promise(setImmediate);
    do {
      await turn;
      // A commit that waits outlasts the turn. The next pass then begins at once, and callers are answered while it commits.
      turn = new Promise(setImmediate);
      this.#wanted = false;
      if (this.memory) await this.#pass(this.memory);
    } while (this.#wanted);
    this.#passing = undefined;
  }

  async #pass(memory: M): Promise<void> {
    const { pass } = memory;
    // A quarantine is committed by itself, so that no command can spoil it.
    const count = this.#suspects.pending.length > 0 ? 0 : this.searching ? 1 : COMMANDS_PER_PASS;
    const submissions = this.#inbox.splice(0, count);
    let outcomes: Outcome[];
    let batch: Batch;
    let durationMs = 0;
    try {
      const deferred = pass.takeDeferred();
      const prepared = [...deferred.map(begin), ...submissions.map(({ command }) => prepare(command, memory))];
      const appliers = prepared.some((item) => item instanceof Promise) ? await Promise.all(prepared) : prepared;
      pass.now = Math.max(pass.now, this.#settings.clock.now());
      for (const applier of appliers.slice(0, deferred.length)) (applier as () => void)();
      outcomes = appliers.slice(deferred.length).map((applier) => apply(applier as () => unknown));
      memory.advance();
      if (this.memory !== memory) throw new StoreError("fenced", "This server no longer leads.");
      batch = pass.work.toBatch();
      if (!batch.isEmpty) {
        const start = performance.now();
        await this.#settings.store.commit(batch, memory.epoch);
        durationMs = performance.now() - start;
        this.commits++;
      }
    } catch (error) {
      await this.#fail(memory, submissions, error);
      return;
    }

    this.#suspects.committed();
    const failure = this.memory === memory ? this.#announce(memory, batch, durationMs) : undefined;
    for (const [index, outcome] of outcomes.entries()) {
      if ("refusal" in outcome) submissions[index]?.reject(outcome.refusal);
      else submissions[index]?.resolve(outcome.result);
    }
    if (failure) await this.#fail(memory, [], failure.error);
  }

  #announce(memory: M, batch: Batch, durationMs: number): { error: unknown } | undefined {
    this.lastSeq = memory.pass.counters.eventHighWater;
    try {
      const commit = memory.committed(batch, durationMs);
      if (commit) this.#owner.committed(commit);
    } catch (error) {
      return { error };
    }
    if (this.#inbox.length > 0 || memory.hasWork) this.#wanted = true;
    this.#wakeAt(memory.pass.timers.nextAt);
    return undefined;
  }

  #wakeAt(at: number | undefined): void {
    if (at === this.#wake?.at) return;
    this.#wake?.cancel();
    this.#wake = undefined;
    if (at === undefined) return;
    const { clock } = this.#settings;
    const cancel = clock.after(Math.max(0, at - clock.now()), () => {
      this.#wake = undefined;
      this.#request();
    });
    this.#wake = { at, cancel };
  }

  async #fail(memory: M, submissions: Submission<M>[], error: unknown): Promise<void> {
    const { logger, leaseClock, store } = this.#settings;
    const blameless = error instanceof StoreError && error.fault !== "rejected";
    const owner = blameless ? undefined : await this.#suspects.identify(error, memory.pass.work, store);
    if (blameless || this.memory !== memory) {
      logger.warn({ reason: messageOf(error) }, "A commit failed, so the scheduler reloads");
      const refusal = unavailable(
        "The database did not confirm the change: it is down, full, or led by another server.",
      );
      for (const { reject } of submissions) reject(refusal);
      if (this.memory !== memory) return;
      this.drop();
    } else {
      const err = error instanceof OwnedFault ? error.cause : error;
      logger.error({ err, ...owner, commands: submissions.length }, "A pass failed, so the scheduler reloads");
      this.#forget();
      const firstOffence = owner !== undefined && this.#suspects.strike(owner, error) === 1;
      const [offender] = submissions;
      if (!firstOffence && offender && submissions.length === 1 && this.searching) {
        offender.reject(
          new DagwireError("INTERNAL", "The change could not be stored. The server's log has the cause."),
        );
        this.#searchUntil = Number.NEGATIVE_INFINITY;
      } else {
        this.#inbox = submissions.concat(this.#inbox);
        if (!firstOffence) this.#searchUntil = leaseClock.now() + SEARCH_MS;
      }
    }
    this.#owner.dropped();
  }
}

/** An error is not thrown at once, which would leave the other steps' reads without a handler. */
function begin(step: Step<unknown>): ReturnType<Step<unknown>> {
  try {
    return step();
  } catch (error) {
    return Promise.reject(error);
  }
}

/** A command refuses by throwing a DagwireError before it changes anything. Any other error spoils the pass. */
function rethrowLater(error: unknown): () => never {
  if (!(error instanceof DagwireError)) throw error;
  return () => {
    throw error;
  };
}

function prepare<M>(command: Command<M, unknown>, memory: M): ReturnType<Step<unknown>> {
  const prepared = begin(() => command(memory));
  return prepared instanceof Promise ? prepared.catch(rethrowLater) : prepared;
}

function apply(applier: () => unknown): Outcome {
  try {
    return { result: applier() };
  } catch (error) {
    if (error instanceof DagwireError) return { refusal: error };
    throw error;
  }
}
