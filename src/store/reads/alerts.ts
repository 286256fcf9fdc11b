import type { AlertRow } from "../generated/rows.js";
import { guarded, readRows } from "../rows.js";
import type { Reader } from "../store.js";

const state = "PENDING";

/** The scheduler's reads of the outbox. */
export class AlertReads {
  readonly #db: Reader;

  constructor(db: Reader) {
    this.#db = db;
  }

  /** The pending alerts whose next try is due, oldest first. */
  due(now: number, afterId: string, take: number): Promise<AlertRow[]> {
    const where = { state, id: { gt: afterId }, nextTryAt: { lte: new Date(now) } } as const;
    return readRows("alert", this.#db.alert.findMany({ where, orderBy: { id: "asc" }, take }));
  }

  /** How many alerts are pending, and when the first of those that are not due yet will be. */
  async backlog(now: number): Promise<{ count: number; nextAt: number | undefined }> {
    const later = { state, nextTryAt: { gt: new Date(now) } } as const;
    const [count, next] = await Promise.all([
      guarded(this.#db.alert.count({ where: { state } })),
      guarded(this.#db.alert.findFirst({ where: later, orderBy: { nextTryAt: "asc" }, select: { nextTryAt: true } })),
    ]);
    return { count, nextAt: next?.nextTryAt?.getTime() };
  }
}
