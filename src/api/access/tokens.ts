import { createHash, randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import { DagwireError, type Json } from "../../../sdk/contract/index.js";
import { newId } from "../../scheduler/ids.js";
import type { Scheduler } from "../../scheduler/types.js";
import type { TokenRow } from "../../store/generated/rows.js";
import { queriesOf } from "../../store/queries/index.js";
import type { TokenQueries } from "../../store/queries/tokens.js";
import type { Store } from "../../store/store.js";
import { type Principal, type Role, seesAll } from "./principal.js";

const ADMIN: Principal = { id: "admin", actor: "admin", role: "ADMIN", dagIds: null, runId: null, expiresAt: null };
const CACHED_TOKENS = 10_000;
const SWEEP_INTERVAL_MS = 60_000;
const SWEEP_SIZE = 5_000;

export interface Grant {
  name: string;
  role: Role;
  /** Null: the creator's. */
  dagIds: string[] | null;
  /** Null: when the creator's token expires. */
  expiresAt: number | null;
}

export interface NewToken {
  token: TokenRow;
  secret: string;
}

// Secrets are 256 random bits, so a slow hash would add nothing.
function hashOf(secret: string): string {
  return createHash("sha256").update(secret).digest("hex");
}

export function dagIdsOf(token: TokenRow): string[] | null {
  return JSON.parse(token.dagIds ?? "null");
}

/** Issues, checks and revokes tokens. Only their hashes are stored. */
export class Tokens {
  readonly #stored: TokenQueries;
  readonly #scheduler: Scheduler;
  readonly #adminHash: string;
  readonly #known = new LRUCache<string, Principal>({ max: CACHED_TOKENS });
  readonly #listeners = new Set<(ids: string[]) => void>();
  /** Rises whenever the cache is dropped, so that a read which began earlier cannot put a revoked token back. */
  #generation = 0;
  #sweptAt = 0;

  constructor({ store, scheduler, adminToken }: { store: Store; scheduler: Scheduler; adminToken: string }) {
    this.#stored = queriesOf(store).tokens;
    this.#scheduler = scheduler;
    this.#adminHash = hashOf(adminToken);
    // Another leader may have revoked tokens in the meantime.
    scheduler.onLeadership(() => this.#forget());
  }

  /** Undefined for a secret that is unknown, expired or revoked. */
  async authenticate(secret: string): Promise<Principal | undefined> {
    const hash = hashOf(secret);
    if (hash === this.#adminHash) return ADMIN;
    const principal = this.#known.get(hash) ?? (await this.#load(hash));
    return principal && Date.now() < (principal.expiresAt ?? Infinity) ? principal : undefined;
  }

  /** The ids include those of the run tokens that went with the revoked one. Returns the function that unsubscribes. */
  onRevoked(listener: (ids: string[]) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  async create(grant: Grant, creator: Principal): Promise<NewToken> {
    const dagIds = grant.dagIds ?? (creator.dagIds && [...creator.dagIds]);
    const expiresAt = grant.expiresAt ?? creator.expiresAt;
    if (!seesAll(creator, dagIds)) {
      throw new DagwireError("FORBIDDEN", "A new token may reach only DAGs that the token which creates it reaches.");
    }
    if ((expiresAt ?? Infinity) > (creator.expiresAt ?? Infinity)) {
      throw new DagwireError("FORBIDDEN", "A new token may not expire later than the token which creates it.");
    }
    return this.#issue({ ...grant, dagIds, expiresAt }, creator, null, []);
  }

  /** The caller has checked that `creator` sees the run. */
  async createForRun(dagId: string, runId: string, lifetimeMs: number, creator: Principal): Promise<NewToken> {
    const expiresAt = Math.min(Date.now() + lifetimeMs, creator.expiresAt ?? Infinity);
    const grant: Grant = { name: creator.actor, role: "VIEWER", dagIds: [dagId], expiresAt };
    return this.#issue(grant, creator, runId, await this.#expiredRunTokens());
  }

  async revoke(id: string, caller: Principal): Promise<TokenRow> {
    const found = await this.#stored.find({ id });
    if (!found || !seesAll(caller, dagIdsOf(found))) {
      throw new DagwireError("NOT_FOUND", "There is no such token. Pass the `id` of one that `tokens` lists.");
    }
    const token = { ...found, revokedAt: found.revokedAt ?? Date.now() };
    try {
      await this.#scheduler.write((batch) => batch.put("token", token), {
        actor: caller.actor,
        action: "tokenRevoke",
        detail: { id, name: JSON.parse(token.name) },
      });
    } finally {
      // A write that fails may have been stored all the same.
      this.#forget();
    }
    this.#announce([id]);
    const children = await this.#stored.childIds(id);
    if (children.length > 0) this.#announce(children);
    return token;
  }

  async #issue(grant: Grant, creator: Principal, runId: string | null, expired: { id: string }[]): Promise<NewToken> {
    const { name, role, dagIds, expiresAt } = grant;
    const secret = `dw_${randomBytes(32).toString("base64url")}`;
    const createdAt = Date.now();
    const token: TokenRow = {
      id: newId(createdAt),
      name: JSON.stringify(name),
      hash: hashOf(secret),
      role,
      dagIds: dagIds && JSON.stringify(dagIds),
      runId,
      parentId: runId && creator.id,
      expiresAt,
      grants: null,
      subject: null,
      revokedAt: null,
      createdAt,
    };
    const audit: { action: string; dagId?: string; detail: Json } = runId
      ? { action: "runTokenCreate", dagId: dagIds?.[0], detail: { id: token.id, runId } }
      : { action: "tokenCreate", detail: { id: token.id, name, role, dagIds } };
    await this.#scheduler.write(
      (batch) => {
        for (const match of expired) batch.remove("token", match);
        batch.insert("token", token);
      },
      { actor: creator.actor, ...audit },
    );
    return { token, secret };
  }

  /** A service can make a run token for each page view, so making one also clears away some that have expired. */
  async #expiredRunTokens(): Promise<{ id: string }[]> {
    const now = Date.now();
    if (now < this.#sweptAt + SWEEP_INTERVAL_MS) return [];
    this.#sweptAt = now;
    const expired = await this.#stored.expiredRunTokens(now, SWEEP_SIZE);
    if (expired.length === SWEEP_SIZE) this.#sweptAt = 0;
    return expired;
  }

  async #load(hash: string): Promise<Principal | undefined> {
    const generation = this.#generation;
    const token = await this.#stored.find({ hash });
    if (!token || token.revokedAt) return undefined;
    const parent = token.parentId ? await this.#stored.find({ id: token.parentId }) : null;
    if (parent?.revokedAt) return undefined;
    if (generation !== this.#generation) return this.#load(hash);

    const dagIds = dagIdsOf(token);
    const principal: Principal = {
      id: token.id,
      actor: JSON.parse(token.name),
      role: token.role as Role,
      dagIds: dagIds && new Set(dagIds),
      runId: token.runId,
      expiresAt: token.expiresAt,
    };
    this.#known.set(hash, principal);
    return principal;
  }

  #announce(ids: string[]): void {
    for (const listener of this.#listeners) listener(ids);
  }

  #forget(): void {
    this.#generation++;
    this.#known.clear();
  }
}
