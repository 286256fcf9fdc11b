import type { Clock } from "../contract/clock.js";

const FIRST_PAUSE_MS = 50;
/** A server that is this slow to answer is left ringing while the next is tried, so a frozen one hides no other. */
const HEAD_START_MS = 250;

/** One try of one server, and the connection that it may become. */
export interface Dial {
  /** The server has accepted. The tries of the others are hung up. */
  connected(): void;
  /** The try has failed, or its connection is lost. Gives true once every server has failed in turn. */
  ended(): boolean;
}

export interface ReconnectorOwner<Server> {
  /** Whether a connection is wanted. Once it is not, nothing is tried until the next `connect`. */
  needed(): boolean;
  /** Pauses between rounds of all the servers double up to this. */
  longestPauseMs(): number;
  /** Begins a try, which reports to `dial` later. Gives the function that ends it without a report. */
  open(server: Server, dial: Dial): () => void;
}

/** Keeps one connection, to whichever of the servers accepts it. Clients and workers both connect through this. */
export class Reconnector<Server> {
  /** By server: how to hang up each try that is under way, or the one connection. */
  readonly #open = new Map<number, () => void>();
  readonly #failed = new Set<number>();
  #next = 0;
  #turns = 0;
  #cancelTimer: (() => void) | undefined;

  constructor(
    private readonly servers: Server[],
    private readonly clock: Pick<Clock, "after">,
    private readonly owner: ReconnectorOwner<Server>,
  ) {}

  /** Starts to look for a server, unless it has one or is looking already. */
  connect(): void {
    if (this.#open.size === 0 && !this.#cancelTimer) this.#tryNext();
  }

  /** The connection has proved itself, so its loss is mended promptly. */
  succeeded(): void {
    this.#turns = 0;
    if (this.#failed.size > 0) this.#failed.clear();
  }

  /** Hangs up everything but the connection to `kept`. */
  stop(kept?: number): void {
    this.#setTimer();
    for (const [index, hangUp] of this.#open) {
      if (index === kept) continue;
      this.#open.delete(index);
      hangUp();
    }
  }

  #tryNext(): void {
    if (!this.owner.needed()) return;
    const index = this.#next;
    this.#next = (index + 1) % this.servers.length;
    if (this.#open.has(index)) {
      this.#passTurn();
      return;
    }
    const dial = { connected: () => this.#connected(index), ended: () => this.#ended(index) };
    this.#open.set(index, this.owner.open(this.servers[index] as Server, dial));
    if (this.#open.size < this.servers.length) this.#setTimer(HEAD_START_MS, () => this.#passTurn());
  }

  #connected(index: number): void {
    this.stop(index);
    this.#next = (index + 1) % this.servers.length;
  }

  #ended(index: number): boolean {
    this.#open.delete(index);
    this.#passTurn();
    const triedAll = this.#failed.add(index).size === this.servers.length;
    if (triedAll) this.#failed.clear();
    return triedAll;
  }

  #passTurn(): void {
    const rounds = ++this.#turns / this.servers.length;
    const longestMs = Math.min(FIRST_PAUSE_MS * 2 ** (rounds - 1), this.owner.longestPauseMs());
    // At random, so that all who lost one server do not return at the same instant.
    const pauseMs = Number.isInteger(rounds) ? longestMs * (0.5 + Math.random() / 2) : 0;
    this.#setTimer(pauseMs, () => this.#tryNext());
  }

  #setTimer(delayMs = 0, callback?: () => void): void {
    this.#cancelTimer?.();
    this.#cancelTimer =
      callback &&
      this.clock.after(delayMs, () => {
        this.#cancelTimer = undefined;
        callback();
      });
  }
}
