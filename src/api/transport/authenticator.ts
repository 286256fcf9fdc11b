import { LRUCache } from "lru-cache";
import { DagwireError } from "../../../sdk/contract/index.js";
import { notLeading } from "../../scheduler/pass/loop.js";
import type { Scheduler } from "../../scheduler/types.js";
import type { Principal } from "../access/principal.js";
import type { Tokens } from "../access/tokens.js";
import { Groups } from "../feed/groups.js";
import { REQUEST_LIMITS } from "./limits.js";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

type Evict = (reason: DagwireError) => void;

/** Decides who comes in, and turns sockets out when their token or this server's leadership ends. */
export class Authenticator {
  readonly #scheduler: Scheduler;
  readonly #tokens: Tokens;
  readonly #failures = new LRUCache<string, number>({ max: 10_000, ttl: 60_000, noUpdateTTL: true });
  readonly #held = new Groups<string, Evict>();
  readonly #clients = new Set<Evict>();
  readonly #unsubscribe: (() => void)[];
  #closed = false;

  constructor({ scheduler, tokens }: { scheduler: Scheduler; tokens: Tokens }) {
    this.#scheduler = scheduler;
    this.#tokens = tokens;
    this.#unsubscribe = [
      scheduler.onLeadership((leading) => {
        if (!leading) for (const evict of this.#clients) evict(notLeading());
      }),
      tokens.onRevoked((ids) => {
        const reason = new DagwireError("UNAUTHENTICATED", "The token has been revoked.");
        for (const id of ids) for (const evict of this.#held.get(id) ?? []) evict(reason);
      }),
    ];
  }

  get open(): boolean {
    return this.#scheduler.leading && !this.#closed;
  }

  /** A valid token always passes, so that others' failures at the same address cannot lock it out. */
  async identify(authorization: unknown, address = ""): Promise<Principal> {
    const secret = typeof authorization === "string" ? /^Bearer +(\S+) *$/i.exec(authorization)?.[1] : undefined;
    if (!secret) throw new DagwireError("UNAUTHENTICATED", "Send a token as `authorization: Bearer <token>`.");
    const principal = await this.#tokens.authenticate(secret);
    if (principal) return principal;

    const failures = (this.#failures.get(address) ?? 0) + 1;
    this.#failures.set(address, failures);
    throw failures > REQUEST_LIMITS.failedSignInsPerMinute
      ? new DagwireError("RATE_LIMITED", "Too many failed sign-ins from this address. Check the token.")
      : new DagwireError("UNAUTHENTICATED", "The token is unknown, revoked or expired.");
  }

  /** As `identify`, but only while this server leads. */
  async admit(authorization: unknown, address?: string): Promise<Principal> {
    if (!this.open) throw notLeading();
    return this.identify(authorization, address);
  }

  /** As `watchToken`, and also evicts when this server stops leading. */
  hold(principal: Principal, evict: Evict): () => void {
    if (!this.open) throw notLeading();
    const release = this.watchToken(principal, evict);
    this.#clients.add(evict);
    return () => {
      this.#clients.delete(evict);
      release();
    };
  }

  /** Evicts an admitted socket when its token ends. Returns the function to call when the socket has closed. */
  watchToken({ id, expiresAt }: Principal, evict: Evict): () => void {
    let timer: NodeJS.Timeout | undefined;
    const awaitExpiry = (at: number): void => {
      const left = at - Date.now();
      if (left > 0) timer = setTimeout(awaitExpiry, Math.min(left, LONGEST_TIMER_MS), at);
      else evict(new DagwireError("UNAUTHENTICATED", "The token has expired."));
    };
    this.#held.add(id, evict);
    if (expiresAt !== null) awaitExpiry(expiresAt);
    return () => {
      clearTimeout(timer);
      this.#held.delete(id, evict);
    };
  }

  close(): void {
    this.#closed = true;
    for (const unsubscribe of this.#unsubscribe) unsubscribe();
  }
}
