import { Batch, toRow } from "#src/store/index.js";
import type { World } from "./world.js";

/** A fault that comes back whenever one run, or one DAG's schedule, is handled. A simulation has one at most. */
export class Poison {
  runId: string | undefined;
  dagId: string | undefined;
  #refuses: ((table: string, row) => boolean) | undefined;

  constructor(
    readonly world: World,
    readonly real,
  ) {}

  get given() {
    return this.runId !== undefined || this.dagId !== undefined;
  }

  refuses({ puts, inserts }: Batch) {
    return [...puts, ...inserts].some(([table, rows]) => [...rows].some((row) => this.#refuses?.(table, row)));
  }

  refuseResultsOf(runId: string) {
    this.runId = runId;
    this.#refuses = (table, row) => table === "taskInstance" && row.runId === runId && row.state === "SUCCESS";
  }

  refuseScheduledRuns(dagId: string) {
    this.dagId = dagId;
    const after = this.world.now;
    this.#refuses = (table, row) =>
      table === "run" && row.type === "SCHEDULED" && !row.scheduleId && row.intervalEnd > after;
  }

  /** Spoils what is read back when the run is next loaded, behind the leader's back. */
  async spoil(runId: string) {
    this.runId = runId;
    const batch = new Batch();
    for (const row of await this.real.reads.taskInstance.findMany({ where: { runId, state: "SUCCESS" } }))
      batch.put("taskInstance", { ...toRow("taskInstance", row), follow: "{" });
    await this.real.commit(batch, this.real.epoch);
  }

  /** Whether an error that a server has logged is this fault's doing. */
  explains({ err }) {
    return this.given && (/poisoned/.test(err?.message) || err instanceof SyntaxError);
  }
}
