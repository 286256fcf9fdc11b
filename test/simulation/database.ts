import { TABLES } from "#src/store/generated/rows.js";
import { Batch, openStore } from "#src/store/index.js";
import { readVersions } from "#src/store/reads/catalog.js";
import { DISCONNECTED_LEASE_MS, LEADER_LEASE_MS, StoreError } from "#src/store/store.js";
import { VersionCache } from "#src/store/versions.js";
import type { Poison } from "./poison.js";
import type { Process, World } from "./world.js";

let opened: ReturnType<typeof openStore> | undefined;

/** One store serves every seed, since opening it costs more than a seed does. */
export async function emptyStore() {
  opened ??= openStore({ file: ":memory:" });
  const real = await opened;
  const batch = new Batch();
  for (const table of Object.keys(TABLES)) if (table !== "lease") batch.remove(table, {});
  await real.acquireLease();
  await real.commit(batch, real.epoch);
  // A process's first query waits for Prisma to load, for a time that no seed decides.
  await real.reads.run.count();
  return real;
}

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
    readonly poison?: Poison,
  ) {}

  goDown(durationMs: number) {
    this.#downUntil = this.world.now + durationMs;
  }

  connect(server: Process) {
    const { real, poison } = this;
    const { sabotage } = this.world;
    const store = {
      dialect: "postgresql",
      reads: real.reads,
      slowReads: real.reads,
      queries: real.queries,
      versions: new VersionCache((keys) => readVersions(real.reads, keys)),
      accepts: async (batch) => !poison?.refuses(batch) && real.accepts(batch),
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
        const write = async () => {
          if (poison?.refuses(batch)) throw new StoreError("rejected", "A row is poisoned.");
          await real.commit(batch, sabotage === "no-fence" ? real.epoch : epoch);
        };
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
