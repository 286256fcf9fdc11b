import type { RunRow } from "../generated/rows.js";
import { readRows } from "../rows.js";
import type { Reader } from "../store.js";

/** The scheduler's reads for moving runs to another version. */
export class UpgradeReads {
  constructor(private readonly db: Reader) {}

  /** A DAG's unfinished runs that have another version, oldest first. */
  behind(dagKey: number, versionKey: number, dates: (number | undefined)[], take: number): Promise<RunRow[]> {
    const [gte, lte] = dates.map((at) => (at === undefined ? undefined : new Date(at)));
    const query = this.db.run.findMany({
      where: {
        dagKey,
        state: { in: ["QUEUED", "RUNNING"] },
        versionKey: { not: versionKey },
        logicalDate: { gte, lte },
      },
      orderBy: { id: "asc" },
      take,
    });
    return readRows("run", query);
  }
}
