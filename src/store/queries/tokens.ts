import type { TokenRow } from "../generated/rows.js";
import { inChunks } from "../in-chunks.js";
import type { Reader } from "../reader.js";
import { toRow } from "../rows.js";
import { bindable } from "./planner/sql.js";

export class TokenQueries {
  readonly #db: Reader;
  readonly #lookups: Reader;

  constructor(db: Reader, lookups: Reader) {
    this.#db = db;
    this.#lookups = lookups;
  }

  async find(match: { id: string } | { hash: string }): Promise<TokenRow | null> {
    const record = await this.#lookups.token.findUnique({ where: "id" in match ? { id: bindable(match.id) } : match });
    return record && toRow("token", record);
  }

  /** Run tokens are left out. */
  async list(includeRevoked: boolean, take: number): Promise<TokenRow[]> {
    const where = { runId: null, ...(!includeRevoked && { revokedAt: null }) };
    return (await this.#db.token.findMany({ where, orderBy: { id: "asc" }, take })).map((row) => toRow("token", row));
  }

  /** Run tokens are left out. */
  async listedChildren(parentId: string): Promise<TokenRow[]> {
    return (await this.#db.token.findMany({ where: { parentId, runId: null } })).map((row) => toRow("token", row));
  }

  async liveSignIns(now: number): Promise<TokenRow[]> {
    const where = { grants: { not: null }, revokedAt: null, expiresAt: { gt: new Date(now) } };
    return (await this.#db.token.findMany({ where })).map((row) => toRow("token", row));
  }

  async childIds(parentIds: string[]): Promise<string[]> {
    const read = (ids: string[]) => this.#db.token.findMany({ where: { parentId: { in: ids } }, select: { id: true } });
    return (await inChunks(parentIds, read)).map(({ id }) => id);
  }

  /** Run tokens and sign-ins. */
  expiredShortLived(now: number, take: number): Promise<{ id: string }[]> {
    const where = { OR: [{ runId: { not: null } }, { grants: { not: null } }], expiresAt: { lt: new Date(now) } };
    return this.#db.token.findMany({ where, select: { id: true }, take });
  }
}
