import { CODE_OWNER, digestOfOwner, digestsWithFiles } from "../code.js";
import type { Reader } from "../reader.js";
import { sql } from "./planner/sql.js";
import { Statements } from "./planner/statements.js";

/** What retention asks about stored code. */
export class CodeQueries {
  readonly #db: Reader;

  constructor(db: Reader) {
    this.#db = db;
  }

  /** Yields the keys of the versions with code that were replaced before an instant, and that no run refers to. */
  async *prunableVersions(before: Date): AsyncGenerator<number> {
    const db = this.#db;
    const select = { key: true, dagKey: true, currentAt: true };
    const where = { files: { not: null }, createdAt: { lt: before }, currentOf: { none: {} } };
    for (const { key, dagKey, currentAt } of await db.dagVersion.findMany({ where, select })) {
      const successor = { dagKey, key: { not: key }, currentAt: { gte: currentAt ?? before, lt: before } };
      if (currentAt && !(await db.dagVersion.findFirst({ where: successor, select: { key: true } }))) continue;
      if (!(await this.#isReferredTo(dagKey, key))) yield key;
    }
  }

  /** The digests of the code whose files are kept, though no version has them. */
  async orphans(): Promise<string[]> {
    const db = this.#db;
    const owners = await db.pieceUse.groupBy({
      by: ["owner"],
      where: { owner: { gt: CODE_OWNER, lt: `${CODE_OWNER}g` } },
    });
    const digests = owners.flatMap(({ owner }) => digestOfOwner(owner) ?? []);
    const inUse = new Set(await digestsWithFiles(db, digests));
    return digests.filter((digest) => !inUse.has(digest));
  }

  /** In SQL, since the model gives attempts no relation to their runs. A run that was upgraded has older attempts. */
  async #isReferredTo(dagKey: number, key: number): Promise<boolean> {
    const found = await new Statements(this.#db).run(sql`
      SELECT r."id" FROM "Run" r WHERE r."dagKey" = ${dagKey} AND (r."versionKey" = ${key}
        OR EXISTS (SELECT 1 FROM "Attempt" a WHERE a."runId" = r."id" AND a."versionKey" = ${key})
        OR EXISTS (SELECT 1 FROM "TaskInstance" t WHERE t."runId" = r."id" AND t."versionKey" = ${key}))
      LIMIT 1`);
    return found.length > 0;
  }
}
