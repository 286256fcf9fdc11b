import { messageOf } from "../../../sdk/contract/index.js";
import { DISCONNECTED_LEASE_MS, LEADER_LEASE_MS } from "../../store/store.js";
import type { Settings } from "../types.js";
import type { Loop, Memory } from "./loop.js";

const RENEW_EVERY_MS = 1_000;
const RETRY_EVERY_MS = 250;

type Led = Pick<Loop<Memory>, "memory" | "load" | "drop" | "idle">;

/** Takes and keeps the leader lease, and gives the loop fresh memory whenever it has none. */
export class Leadership {
  stopped = false;
  readonly #options: Settings;
  readonly #loop: Led;
  readonly #onChange: () => void;
  readonly #onTick: () => void;
  #renewedAt = Number.NEGATIVE_INFINITY;
  #lastTryAt = Number.NEGATIVE_INFINITY;
  #taking: Promise<void> | undefined;
  #renewing: Promise<void> | undefined;
  #cancelTick: (() => void) | undefined;
  #cancelRetry: (() => void) | undefined;
  #lastProblem = "";

  constructor(options: Settings, loop: Led, onChange: () => void, onTick: () => void) {
    this.#options = options;
    this.#loop = loop;
    this.#onChange = onChange;
    this.#onTick = onTick;
  }

  /** As far as this server knows. Another may have taken the lease early, if this one's connection broke. */
  get holdsLease(): boolean {
    return this.#renewedWithin(LEADER_LEASE_MS);
  }

  /** True while no other server can be leading. */
  get exclusive(): boolean {
    return this.#renewedWithin(DISCONNECTED_LEASE_MS);
  }

  async start(): Promise<void> {
    this.#tick();
    this.take();
    await this.#taking;
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.#cancelTick?.();
    this.#cancelRetry?.();
    await Promise.all([this.#taking, this.#renewing]);
    this.#loop.drop();
    await this.#loop.idle();
    this.#onChange();
    // If this fails, the lease runs out by itself.
    if (this.holdsLease) await this.#options.store.releaseLease().catch(() => {});
  }

  /** Resolves once no attempt to take the lease or to renew it is under way. */
  async idle(): Promise<void> {
    while (this.#taking ?? this.#renewing) await (this.#taking ?? this.#renewing);
  }

  /** Tries until the loop has memory, no oftener than every `RETRY_EVERY_MS`. */
  take(): void {
    if (this.stopped || this.#taking || this.#cancelRetry || this.#loop.memory) return;
    const { leaseClock } = this.#options;
    const wait = this.#lastTryAt + RETRY_EVERY_MS - leaseClock.now();
    if (wait > 0) {
      this.#cancelRetry = leaseClock.after(wait, () => {
        this.#cancelRetry = undefined;
        this.take();
      });
      return;
    }
    this.#taking = this.#tryToTake().then(() => {
      this.#taking = undefined;
      this.take();
    });
  }

  /** A SQLite file stays locked for as long as it is open. */
  #renewedWithin(ms: number): boolean {
    return this.#options.store.dialect === "sqlite" || this.#options.leaseClock.now() < this.#renewedAt + ms;
  }

  async #tryToTake(): Promise<void> {
    const { store, logger, leaseClock } = this.#options;
    try {
      // A pass of the dropped memory must not commit under the new epoch.
      await Promise.all([this.#loop.idle(), this.#renewing]);
      this.#lastTryAt = leaseClock.now();
      const taken = await store.acquireLease();
      this.#renewedAt = taken ? this.#lastTryAt : Number.NEGATIVE_INFINITY;
      if (taken) await this.#loop.load();
      else this.#loop.drop();
      if (taken) logger.info({}, "This server leads");
      this.#lastProblem = "";
    } catch (error) {
      this.#loop.drop();
      if (messageOf(error) !== this.#lastProblem) logger.error({ err: error }, "The scheduler cannot load its state");
      this.#lastProblem = messageOf(error);
    }
    this.#onChange();
  }

  #tick(): void {
    this.#cancelTick = this.#options.leaseClock.after(RENEW_EVERY_MS, () => {
      this.#tick();
      if (!this.holdsLease) {
        if (this.#loop.memory) this.#stepDown();
        return;
      }
      this.#renewing ??= this.#renew().then(() => {
        this.#renewing = undefined;
      });
      this.#onTick();
    });
  }

  async #renew(): Promise<void> {
    const { store, logger, leaseClock } = this.#options;
    const askedAt = leaseClock.now();
    const { memory } = this.#loop;
    // An error leaves the lease as it was. It runs out unless a later renewal gets through.
    const renewed = await store.renewLease().catch((error: unknown) => {
      logger.warn({ reason: messageOf(error) }, "The leader lease could not be renewed");
    });
    if (renewed) this.#renewedAt = Math.max(this.#renewedAt, askedAt);
    else if (renewed === false && memory && memory === this.#loop.memory) this.#stepDown();
  }

  #stepDown(): void {
    this.#options.logger.warn({}, "This server has lost the lead");
    this.#renewedAt = Number.NEGATIVE_INFINITY;
    this.#loop.drop();
    this.#onChange();
    this.take();
  }
}
