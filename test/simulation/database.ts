import { DISCONNECTED_LEASE_MS, LEADER_LEASE_MS, StoreError } from "#src/store/store.js";
import type { Process, World } from "./world.js";

/** Deliberate faults in the product's safeguards, which the simulation must catch. */
export type Sabotage = "no-fence" | "early-acknowledgement";

/**
 * The real store behind an unreliable link that several servers share. Who holds the lease is decided here, on
 * virtual time; its epoch, and the fence on each batch, are the store's own.
 */
export class Database {
  #holder: Process | undefined;
  #renewedAt = Number.NEGATIVE_INFINITY;
  #downUntil = 0;

  constructor(
    readonly world: World,
    readonly real,
    readonly sabotage: Sabotage | undefined,
  ) {}

  goDown(durationMs: number) {
    this.#downUntil = this.world.now + durationMs;
  }

  connect(server: Process) {
    const { real, sabotage } = this;
    const store = {
      dialect: "postgresql",
      reads: real.reads,
      slowReads: real.reads,
      queries: real.queries,
      versions: real.versions,
      accepts: (batch) => real.accepts(batch),
      putPieces: (pieces) => this.#call(server, () => real.putPieces(pieces)),
      epoch: 0,
      acquireLease: () =>
        this.#call(server, async () => {
          if (this.#holder !== server && !this.#lapsed()) return false;
          this.#extend(server);
          const taken = real.acquireLease();
          store.epoch = real.epoch;
          return taken;
        }),
      renewLease: () => this.#call(server, async () => this.#holder === server && this.#extend(server)),
      releaseLease: async () => {},
      commit: (batch, epoch) => {
        const write = () => real.commit(batch, sabotage === "no-fence" ? real.epoch : epoch);
        const committed = this.#commit(server, write);
        if (sabotage !== "early-acknowledgement") return committed;
        committed.catch(() => {});
        return Promise.resolve();
      },
    };
    return store;
  }

  #extend(server: Process) {
    this.#holder = server;
    this.#renewedAt = this.world.now;
    return true;
  }

  #lapsed() {
    const age = this.world.now - this.#renewedAt;
    if (age < DISCONNECTED_LEASE_MS) return false;
    return age >= LEADER_LEASE_MS || this.world.fault(0.3, "the silent leader's connection has ended");
  }

  #commit(server: Process, write: () => Promise<void>) {
    const { world } = this;
    const lost = new StoreError("unavailable", "The connection was lost.");
    return this.#call(server, async () => {
      if (world.fault(0.01, "a commit fails")) throw lost;
      if (world.fault(0.01, "a commit's connection drops, and it lands later")) {
        world.after(world.random.between(1, world.random.pick([30, 300, 3_000])), () => write().catch(() => {}));
        throw lost;
      }
      const unconfirmed = world.fault(0.01, "a commit lands, and its answer is lost");
      await write();
      if (unconfirmed) throw lost;
    });
  }

  /** The request reaches the database even if its sender has died meanwhile. */
  #call<Result>(server: Process, request: () => Promise<Result>) {
    const { world } = this;
    return new Promise<Result>((resolve, reject) => {
      const answer = (settle: () => void) => world.after(1, () => server.run(settle));
      server.clock.after(0, () =>
        world.after(world.random.between(0, 3), () => {
          const outcome =
            world.now < this.#downUntil ? Promise.reject(new StoreError("unavailable", "It is down.")) : request();
          outcome.then(
            (result) => answer(() => resolve(result)),
            (error) => answer(() => reject(error)),
          );
        }),
      );
    });
  }
}
