import { LRUCache } from "lru-cache";
import { DagwireError, isFinalRunState } from "../../../sdk/contract/index.js";
import type { Commit, RunView, Scheduler } from "../../scheduler/types.js";
import type { RunRow } from "../../store/generated/rows.js";
import type { Queries } from "../../store/queries/index.js";
import type { Store } from "../../store/store.js";
import { ChangeStream } from "./changes.js";
import { EventStream } from "./event-stream.js";
import {
  type EventBatch,
  type EventFilter,
  type FeedEvent,
  inScope,
  matchesEvent,
  matchesRun,
  parseCursor,
  type Scope,
  toCursor,
  toFeedEvent,
} from "./events.js";
import { Groups } from "./groups.js";
import { History } from "./history.js";
import { RunEnds } from "./run-ends.js";

export type { EventBatch, EventFilter, FeedEvent, Scope } from "./events.js";

const CURSOR_REFRESH_MS = 30_000;
const RECENT_RUNS_BYTES = 16 * 1024 * 1024;
/** A page of a sparse filter may come back short, with `hasMore`, after this many reads. */
const READS_PER_PAGE = 20;

export function runNotFound(runId: string): DagwireError {
  return new DagwireError("RUN_NOT_FOUND", `There is no run ${JSON.stringify(runId.slice(0, 80))}.`);
}

/** The scheduler's commits, for subscribers. A commit costs only the subscribers of its runs and DAGs. */
export class Feed {
  readonly #queries: Queries;
  readonly #byKey: ReturnType<Queries["byKey"]>;
  readonly #scheduler: Scheduler;
  readonly #byRun = new Groups<string, EventStream | RunEnds>();
  /** Null holds the streams of all DAGs. */
  readonly #byDag = new Groups<string | null, EventStream>();
  readonly #changes = new Set<ChangeStream>();
  /** Runs as last published. A quick run ends before its caller starts to wait, and this spares the read. */
  readonly #recent = new LRUCache<string, RunView>({
    maxSize: RECENT_RUNS_BYTES,
    sizeCalculation: ({ run }) =>
      1_000 + run.params.length + (run.result?.length ?? 0) + (run.assetEvents?.length ?? 0),
  });
  readonly #unsubscribe: (() => void)[];
  readonly #refresh: NodeJS.Timeout;
  /** The sequence of the latest published event. Nothing later is read from the store. */
  #latest: number;

  constructor({ store, scheduler }: { store: Store; scheduler: Scheduler }) {
    this.#queries = store.queries;
    this.#byKey = this.#queries.byKey();
    this.#scheduler = scheduler;
    this.#latest = scheduler.lastSeq;
    this.#unsubscribe = [
      scheduler.onCommit((commit) => this.#publish(commit)),
      scheduler.onLeadership((leading) => {
        this.#interrupt();
        if (leading) this.#latest = scheduler.lastSeq;
      }),
    ];
    this.#refresh = setInterval(() => {
      for (const stream of this.#byDag.members()) stream.refreshCursor();
    }, CURSOR_REFRESH_MS).unref();
  }

  /** The position after the latest event. */
  get cursor(): string {
    return toCursor(this.#latest);
  }

  get subscribers(): number {
    return new Set(this.#byRun.members()).size + this.#byDag.members().length + this.#changes.size;
  }

  /**
   * The first batch comes at once and may be empty, so that a reader always holds a cursor. A run's stream
   * starts at its beginning and ends at its latest final state. Any other starts now and never ends.
   */
  async watch(filter: EventFilter, scope: Scope, after?: string | null): Promise<AsyncIterableIterator<EventBatch>> {
    const { runId, dagId = null } = filter;
    const start = runId == null ? this.#latest : 0;
    const stream: EventStream = new EventStream({
      filter,
      scope,
      history: new History(this.#queries.feed, filter, scope),
      after: after == null ? start : parseCursor(after, this.#latest),
      latest: () => this.#latest,
      release: () => (runId == null ? this.#byDag.delete(dagId, stream) : this.#byRun.delete(runId, stream)),
    });
    if (runId == null) {
      this.#byDag.add(dagId, stream);
      return stream;
    }
    return this.#attach([runId], stream, async () => {
      const published = this.#recent.has(runId);
      const { dagId, run } = await this.#findRun(runId, scope);
      if (!matchesRun(filter, dagId, run.labels)) throw runNotFound(runId);
      // The store can be a commit ahead of what has been published.
      if (isFinalRunState(run.state)) stream.endAt(published ? 0 : await this.#queries.feed.lastSeqOfRun(runId));
    });
  }

  /** Without `after`, starts at the oldest event from which the history is whole. */
  async page(
    filter: EventFilter,
    scope: Scope,
    first: number,
    after?: string | null,
  ): Promise<EventBatch & { hasMore: boolean }> {
    const until = this.#latest;
    let position = after == null ? 0 : parseCursor(after, until);
    if (filter.runId != null) await this.#findRun(filter.runId, scope);
    else if (after == null) position = await this.#queries.feed.prunedThrough();

    const history = new History(this.#queries.feed, filter, scope);
    let found: FeedEvent[] = [];
    const start = position;
    for (let reads = 0; position < until && found.length <= first && reads < READS_PER_PAGE; reads++) {
      const { events, through } = await history.read(position, until);
      found = found.concat(events.filter((event) => matchesEvent(filter, event)));
      position = through;
    }
    if (found.length <= first) return { events: found, cursor: toCursor(position), hasMore: position < until };
    return { events: found.slice(0, first), cursor: toCursor(found[first - 1]?.seq ?? start), hasMore: true };
  }

  runEnds(runIds: string[], scope: Scope): Promise<AsyncIterableIterator<RunView[]>> {
    const stream: RunEnds = new RunEnds({
      runIds,
      findEnded: (runId) => {
        const active = this.#scheduler.activeRun(runId);
        const underWay = active && !isFinalRunState(active.state) && inScope(scope, active.dagId);
        return underWay ? undefined : this.#findRun(runId, scope);
      },
      release: () => {
        for (const runId of runIds) this.#byRun.delete(runId, stream);
      },
    });
    return this.#attach(runIds, stream, () => stream.catchUp());
  }

  changes(select: (commit: Commit) => Iterable<string>): AsyncIterableIterator<string[]> {
    const stream: ChangeStream = new ChangeStream(select, () => this.#changes.delete(stream));
    this.#changes.add(stream);
    return stream;
  }

  close(): void {
    clearInterval(this.#refresh);
    for (const unsubscribe of this.#unsubscribe) unsubscribe();
    this.#interrupt();
  }

  /** The stream listens before `prepare` looks at the runs, so that no commit falls between the two. */
  async #attach<S extends EventStream | RunEnds>(
    runIds: string[],
    stream: S,
    prepare: () => Promise<void>,
  ): Promise<S> {
    for (const runId of runIds) this.#byRun.add(runId, stream);
    try {
      await prepare();
      return stream;
    } catch (error) {
      stream.end();
      throw error;
    }
  }

  async #findRun(runId: string, scope: Scope): Promise<RunView> {
    const view = this.#recent.get(runId) ?? (await this.#readRun(runId));
    if (view && inScope(scope, view.dagId)) return view;
    throw runNotFound(runId);
  }

  async #readRun(id: string): Promise<RunView | undefined> {
    const run = await this.#byKey.runs.find(id);
    const dag = run && (await this.#byKey.dags.find({ key: run.dagKey }));
    return dag ? { dagId: dag.id, run } : undefined;
  }

  #publish(commit: Commit): void {
    const { runs, lastSeq, batch } = commit;
    this.#latest = lastSeq;
    for (const match of batch.removals.get("run") ?? []) this.#forget(match);
    for (const { dagId, run, events } of runs) {
      const view = { dagId, run };
      if (this.#recent.peek(run.id)?.run !== run) this.#recent.set(run.id, view);
      let published: FeedEvent[] | undefined;
      for (const streams of [this.#byRun.get(run.id), this.#byDag.get(dagId), this.#byDag.get(null)]) {
        for (const stream of streams ?? []) {
          if (stream instanceof RunEnds) {
            stream.offer(view);
          } else {
            published ??= events.map((event) => toFeedEvent(event, dagId, run.id));
            stream.offer(view, published);
          }
        }
      }
    }
    for (const stream of this.#changes) stream.offer(commit);
  }

  #forget({ id }: Partial<RunRow>): void {
    if (id === undefined) {
      this.#recent.clear();
      return;
    }
    this.#recent.delete(id);
    for (const stream of this.#byRun.get(id) ?? []) {
      if (stream instanceof EventStream || stream.awaits(id)) stream.end(runNotFound(id));
    }
  }

  /** Commits go unpublished while the scheduler reloads or another server leads, so readers resume by cursor. */
  #interrupt(): void {
    this.#recent.clear();
    const error = new DagwireError("UNAVAILABLE", "The feed was interrupted. Subscribe again from the last cursor.");
    for (const stream of [...this.#byRun.members(), ...this.#byDag.members(), ...this.#changes]) stream.end(error);
  }
}
