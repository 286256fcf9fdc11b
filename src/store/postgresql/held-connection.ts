import type pg from "pg";
import { guarded } from "../rows.js";

/** Renewing the connection now and then frees the plans of combinations of tables that rarely recur. */
const LIFETIME_MS = 600_000;

interface Held {
  client: pg.PoolClient;
  renewAt: number;
}

/** Keeps a pool's one connection between uses. The pool would give it out only after all other work that is due. */
export class HeldConnection {
  readonly #pool: pg.Pool;
  #idle: Held | undefined;
  #closed = false;

  constructor(pool: pg.Pool) {
    this.#pool = pool;
  }

  /** If the work fails, the connection is closed, which also rolls back a transaction. */
  async use(work: (client: pg.PoolClient) => Promise<void>): Promise<void> {
    const held = this.#idle ?? (await this.#connect());
    this.#idle = undefined;
    try {
      await work(held.client);
    } catch (error) {
      held.client.release(true);
      throw error;
    }
    if (this.#closed || this.#pool.waitingCount > 0 || performance.now() > held.renewAt) held.client.release(true);
    else this.#idle = held;
  }

  close(): void {
    this.#closed = true;
    this.#drop();
  }

  async #connect(): Promise<Held> {
    const client = await guarded(this.#pool.connect());
    // A connection that breaks while in use fails its query too.
    client.on("error", () => this.#idle?.client === client && this.#drop());
    return { client, renewAt: performance.now() + LIFETIME_MS };
  }

  #drop(): void {
    this.#idle?.client.release(true);
    this.#idle = undefined;
  }
}
