import { createHash, randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import { DagwireError, type JsonObject } from "../../../sdk/contract/index.js";
import { newId } from "../../scheduler/pass/ids.js";
import type { Caller, Scheduler } from "../../scheduler/types.js";
import type { TokenRow } from "../../store/generated/rows.js";
import type { TokenQueries } from "../../store/queries/tokens.js";
import type { Store } from "../../store/store.js";
import { commonGrant, covers, type GroupGrants, grantsFor } from "./grants.js";
import { type Grant, type Principal, type Role, seesAll } from "./principal.js";

const ADMIN: Principal = { id: "admin", actor: "admin", role: "ADMIN", dagIds: null, runId: null, expiresAt: null };
const CACHED_TOKENS = 10_000;
const SWEEP_INTERVAL_MS = 60_000;
const SWEEP_SIZE = 5_000;

export interface TokenRequest {
  name: string;
  role: Role;
  /** Null: the creator's. */
  dagIds: string[] | null;
  /** Null: when the creator's token expires. */
  expiresAt: number | null;
  /** It does not end with its creator's sign-in. */
  outlivesSignIn?: boolean;
}

/** Somebody whom the identity provider has confirmed. */
export interface Person {
  subject: string;
  name: string;
  /** Those of their groups that have access. */
  memberOf: string[];
  /** At least one, and simplified. */
  grants: Grant[];
}

/** As a sign-in stores it, with the person's groups. Sign-ins from earlier versions lack them, and so end. */
type StoredGrant = Grant & { memberOf?: string[] };

/** What a new token has besides its secret. */
type Terms = Pick<TokenRequest, "name" | "role" | "dagIds" | "expiresAt"> &
  Pick<Principal, "subject" | "grants"> & { runId?: string; parentId?: string | null };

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

export function grantsOf(token: TokenRow): StoredGrant[] {
  return JSON.parse(token.grants ?? "null") ?? [{ role: token.role, dagIds: dagIdsOf(token) }];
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
    this.#stored = store.queries.tokens;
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

  async create({ name, role, outlivesSignIn, ...request }: TokenRequest, creator: Principal): Promise<NewToken> {
    if (outlivesSignIn && creator.signInId && !creator.grants) {
      throw new DagwireError("FORBIDDEN", "Only the person who signed in can make a token that outlives the sign-in.");
    }
    const detached = Boolean(outlivesSignIn && creator.grants);
    const latest = detached ? null : creator.expiresAt;
    const dagIds = request.dagIds ?? (creator.dagIds && [...creator.dagIds]);
    const expiresAt = request.expiresAt ?? latest;
    if (!seesAll(creator, dagIds)) {
      throw new DagwireError("FORBIDDEN", "A new token may reach only DAGs that the token which creates it reaches.");
    }
    if ((expiresAt ?? Infinity) > (latest ?? Infinity)) {
      const limit = creator.grants ? "your sign-in, unless you say that it outlives it" : "the token which creates it";
      throw new DagwireError("FORBIDDEN", `A new token may not expire later than ${limit}.`);
    }
    const tie = !detached && { parentId: creator.signInId, subject: creator.subject };
    const detail = { name, role, dagIds, expiresAt: expiresAt && new Date(expiresAt).toISOString() };
    return this.#issue({ name, role, dagIds, expiresAt, ...tie }, { ...creator, action: "tokenCreate", detail });
  }

  /** The caller has checked that `creator` sees the run. */
  createForRun(dagId: string, runId: string, lifetimeMs: number, creator: Principal): Promise<NewToken> {
    const { id: parentId, actor: name, subject } = creator;
    const expiresAt = Math.min(Date.now() + lifetimeMs, creator.expiresAt ?? Infinity);
    const terms: Terms = { name, role: "VIEWER", dagIds: [dagId], expiresAt, runId, parentId, subject };
    return this.#issue(terms, { ...creator, action: "runTokenCreate", dagId, detail: { runId } });
  }

  signIn({ subject, name, memberOf, grants }: Person, lifetimeMs: number): Promise<NewToken> {
    const stored: StoredGrant[] = grants.map((grant) => ({ ...grant, memberOf }));
    const terms = {
      ...(commonGrant(grants) as Grant),
      name,
      subject,
      grants: stored,
      expiresAt: Date.now() + lifetimeMs,
    };
    const detail = { grants: grants.map((grant) => ({ ...grant })) };
    return this.#issue(terms, { actor: name, subject, action: "signIn", detail });
  }

  /** Ends each sign-in that holds something which its groups no longer grant. */
  async reviewSignIns(groups: GroupGrants): Promise<void> {
    const isGranted = (grant: StoredGrant): boolean => covers(grantsFor(grant.memberOf ?? [], groups), grant);
    for (const token of await this.#stored.liveSignIns(Date.now())) {
      if (!grantsOf(token).every(isGranted))
        await this.revoke(token.id, { ...ADMIN, actor: "server" }, "signInOutdated");
    }
  }

  /** Leaves a plain token as it is, since others may use it too. */
  async signOut(principal: Principal): Promise<void> {
    if (principal.grants) await this.revoke(principal.id, principal, "signOut");
  }

  /** Takes along the tokens that end with it. */
  async revoke(id: string, caller: Principal, action = "tokenRevoke"): Promise<TokenRow> {
    const found = await this.#stored.find({ id });
    if (!found || !seesAll(caller, dagIdsOf(found))) {
      throw new DagwireError("NOT_FOUND", "There is no such token. Pass the `id` of one that `tokens` lists.");
    }
    const revoked = (token: TokenRow): TokenRow => ({ ...token, revokedAt: token.revokedAt ?? Date.now() });
    // Run tokens can be many, and are not listed, so they only look at their parent.
    const [token, ...others] = [revoked(found), ...(await this.#stored.listedChildren(id)).map(revoked)] as const;
    try {
      await this.#scheduler.write(
        (rows) => {
          for (const row of [token, ...others]) rows.put("token", row);
        },
        { ...caller, action, detail: { id, name: JSON.parse(token.name) } },
      );
    } finally {
      // A write that fails may have been stored all the same.
      this.#forget();
    }
    for (let ids = [id]; ids.length > 0; ids = await this.#stored.childIds(ids)) this.#announce(ids);
    return token;
  }

  async #issue(
    terms: Terms,
    audit: Caller & { action: string; dagId?: string; detail: JsonObject },
  ): Promise<NewToken> {
    const { name, role, dagIds, expiresAt, runId = null, parentId = null, subject, grants } = terms;
    const expired = runId || grants ? await this.#expiredTokens() : [];
    const secret = `dw_${randomBytes(32).toString("base64url")}`;
    const createdAt = Date.now();
    const token: TokenRow = {
      id: newId(createdAt),
      name: JSON.stringify(name),
      hash: hashOf(secret),
      role,
      dagIds: dagIds && JSON.stringify(dagIds),
      grants: grants ? JSON.stringify(grants) : null,
      subject: subject ? JSON.stringify(subject) : null,
      runId,
      parentId,
      expiresAt,
      revokedAt: null,
      createdAt,
    };
    await this.#scheduler.write(
      (rows) => {
        for (const match of expired) rows.remove("token", match);
        rows.insert("token", token);
      },
      { ...audit, detail: { id: token.id, ...audit.detail } },
    );
    return { token, secret };
  }

  /** Run tokens and sign-ins come and go all day, so making one also clears away some that have expired. */
  async #expiredTokens(): Promise<{ id: string }[]> {
    const now = Date.now();
    if (now < this.#sweptAt + SWEEP_INTERVAL_MS) return [];
    this.#sweptAt = now;
    const expired = await this.#stored.expiredShortLived(now, SWEEP_SIZE);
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
      subject: JSON.parse(token.subject ?? "null"),
      signInId: token.grants ? token.id : token.runId ? null : token.parentId,
      grants: token.grants ? grantsOf(token) : null,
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
