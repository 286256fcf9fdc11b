import { isFinalRunState, valueSize } from "../../../sdk/contract/index.js";
import type { RunView } from "../../scheduler/types.js";
import { leftBehind } from "../../store/queries/columns.js";
import { PLAIN_LIST_LENGTH } from "../transport/query-limits.js";
import { Stream } from "./stream.js";

/** No more than the cost of a query assumes of a list. */
const RUNS_PER_MESSAGE = PLAIN_LIST_LENGTH;
/** A message takes no further run once its results are this large. */
const RESULTS_SIZE = 1024 * 1024;

export interface RunEndsOptions {
  runIds: string[];
  /** Gives the run unless it is known to be under way, and rejects if there is none. */
  findEnded(runId: string): Promise<RunView> | undefined;
  release(): void;
}

/** Yields each of some runs once, when it has ended. */
export class RunEnds extends Stream<RunView[]> {
  protected readonly release: () => void;
  readonly #findEnded: RunEndsOptions["findEnded"];
  readonly #awaited: Set<string>;
  readonly #unchecked: string[];
  readonly #unsent: RunView[] = [];

  constructor({ runIds, findEnded, release }: RunEndsOptions) {
    super();
    this.#awaited = new Set(runIds);
    this.#unchecked = [...this.#awaited];
    this.#findEnded = findEnded;
    this.release = release;
  }

  awaits(runId: string): boolean {
    return this.#awaited.has(runId);
  }

  offer(view: RunView): void {
    if (!isFinalRunState(view.run.state) || !this.#awaited.delete(view.run.id)) return;
    this.#unsent.push(view);
    this.wake();
  }

  /** Looks for runs that ended earlier, no further than the next message needs, since their results may be large. */
  async catchUp(): Promise<void> {
    while (this.#unsent.length === 0 && this.#unchecked.length > 0) {
      const runIds = this.#unchecked.splice(0, RUNS_PER_MESSAGE).filter((runId) => this.awaits(runId));
      for (const view of await Promise.all(runIds.map(this.#findEnded))) if (view) this.offer(view);
    }
  }

  protected async poll(): Promise<RunView[] | undefined> {
    await this.catchUp();
    const views: RunView[] = [];
    for (let size = 0; this.#unsent.length > 0 && views.length < RUNS_PER_MESSAGE && size < RESULTS_SIZE; ) {
      const view = this.#unsent.shift() as RunView;
      views.push(view);
      const result = view.run.result ?? "";
      size += leftBehind(result) ? RESULTS_SIZE : valueSize(result);
    }
    if (this.#awaited.size + this.#unsent.length === 0) this.end();
    return views.length > 0 ? views : undefined;
  }
}
