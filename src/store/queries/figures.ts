import type { RunState } from "../../../sdk/contract/index.js";
import type { Reader } from "../reader.js";
import { within } from "./planner/listing.js";
import { View } from "./planner/view.js";

export type Totals = Record<"queuedRuns" | "quarantinedRuns" | "dags" | "quarantinedDags" | "importErrors", number>;

/** When a DAG's newest run in each of these states ended. */
export interface LatestEnds {
  dagId: string;
  success: number | null;
  failure: number | null;
}

/** What the metrics read from the store. */
export class FigureQueries {
  readonly #db: Reader;

  constructor(db: Reader) {
    this.#db = db;
  }

  async totals(): Promise<Totals> {
    const { run, dag, importError } = this.#db;
    const quarantined = { where: { quarantine: { not: null } } };
    return {
      queuedRuns: await run.count({ where: { state: "QUEUED" } }),
      quarantinedRuns: await run.count(quarantined),
      dags: await dag.count({ where: { removed: false } }),
      quarantinedDags: await dag.count(quarantined),
      importErrors: await importError.count(),
    };
  }

  /** Of the DAGs that were registered first, so that a new one never displaces another. */
  async latestEnds(take: number): Promise<LatestEnds[]> {
    const view = new View(this.#db, null);
    const select = { key: true, id: true };
    const dags = await this.#db.dag.findMany({ where: { removed: false }, orderBy: { key: "asc" }, select, take });
    const endOf = async (dagKey: number, state: RunState): Promise<number | null> => {
      const runs = view.list({ table: "run", within: within({ dagKey, state }), order: ["id"], descending: true });
      return (await runs.read(1))[0]?.endedAt ?? null;
    };
    return Promise.all(
      dags.map(async ({ key, id }) => {
        const [success, failure] = await Promise.all([endOf(key, "SUCCESS"), endOf(key, "FAILED")]);
        return { dagId: id, success, failure };
      }),
    );
  }
}
