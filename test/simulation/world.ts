import { setImmediate } from "node:timers/promises";
import { Timers } from "#src/scheduler/pass/timers.js";
import { seededRandom } from "../support/random.js";

/** Deliberate faults in the product's safeguards, which the simulation must catch. */
export const SABOTAGES = ["no-fence", "early-acknowledgement", "live-code", "unplanned-repair"] as const;

export interface Twist {
  sabotage?: (typeof SABOTAGES)[number];
  /** By name: how many times likelier than usual these faults are. */
  likelier?: Record<string, number>;
  /** No result of one run can be stored, from its trigger on. */
  poisonsFreshRun?: boolean;
}

/** Virtual time, chance, and the record of broken promises. Nothing in a simulation happens but through it. */
export class World {
  now = Date.parse("2030-01-01T00:00:00Z");
  readonly random;
  readonly broken: string[] = [];
  readonly trace: string[] = [];
  /** While false, no new fault is injected. */
  stormy = true;
  readonly #timers = new Timers();
  #activity = 0;
  readonly sabotage: Twist["sabotage"];
  readonly #likelier: Record<string, number>;

  constructor(seed: number, { sabotage, likelier = {} }: Twist = {}) {
    this.sabotage = sabotage;
    this.#likelier = likelier;
    this.random = seededRandom(seed);
  }

  after(delayMs: number, callback: () => void) {
    this.#activity++;
    const timer = this.#timers.add(this.now + Math.ceil(delayMs), callback);
    return () => this.#timers.cancel(timer);
  }

  sleep(delayMs: number) {
    return new Promise((resolve) => this.after(delayMs, () => resolve(undefined)));
  }

  fault(probability: number, name: string) {
    const happens = this.stormy && this.random.chance(probability * (this.#likelier[name] ?? 1));
    if (happens) this.note(name);
    return happens;
  }

  note(text: string) {
    this.trace.push(`${new Date(this.now).toISOString().slice(14, 23)} ${text}`);
  }

  require(holds: unknown, promise: string) {
    if (holds) return;
    this.note(`BROKEN: ${promise}`);
    this.broken.push(promise);
  }

  /** Moves to the next instant at which something happens, and lets all that it sets off finish. */
  async step() {
    this.now = this.#timers.nextAt ?? this.now;
    this.#timers.fireDue(this.now);
    await this.settle();
  }

  /** A pass takes a turn of the event loop, and can be followed by others that touch no timer. */
  async settle() {
    for (let quiet = 0; quiet < 3; ) {
      const seen = this.#activity;
      await setImmediate();
      quiet = seen === this.#activity ? quiet + 1 : 0;
    }
  }

  stir() {
    this.#activity++;
  }
}

/** A process that can be killed, or frozen and thawed. All that reaches it from outside goes through `run`. */
export class Process {
  alive = true;
  frozen = false;
  readonly #pending: (() => void)[] = [];

  constructor(
    readonly world: World,
    readonly name: string,
  ) {}

  get clock() {
    return {
      now: () => this.world.now,
      after: (delayMs: number, callback: () => void) => {
        let cancelled = false;
        const cancel = this.world.after(delayMs, () => this.run(() => cancelled || callback()));
        return () => {
          cancelled = true;
          cancel();
        };
      },
    };
  }

  run(callback: () => unknown) {
    if (this.frozen) this.#pending.push(callback);
    else if (this.alive) callback();
  }

  freeze(durationMs: number) {
    if (this.frozen) return;
    this.frozen = true;
    this.world.after(durationMs, () => {
      this.frozen = false;
      for (const callback of this.#pending.splice(0)) this.run(callback);
    });
  }
}
