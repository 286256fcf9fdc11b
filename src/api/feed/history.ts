import * as v from "valibot";
import { DagwireError, Id } from "../../../sdk/contract/index.js";
import { unpackEvents } from "../../store/events.js";
import type { EventGroupRow } from "../../store/generated/rows.js";
import type { EventSelection, FeedQueries } from "../../store/queries/feed.js";
import {
  bySequence,
  type EventFilter,
  type FeedEvent,
  inScope,
  matchesRun,
  type Scope,
  toFeedEvent,
} from "./events.js";
import { PageSize } from "./page-size.js";

const EVENTS_PER_READ = 4_000;

/** Reads the stored events of the runs that a filter selects, in order. */
export class History {
  readonly #stored: FeedQueries;
  readonly #filter: EventFilter;
  readonly #scope: Scope;
  readonly #size = new PageSize();

  constructor(stored: FeedQueries, filter: EventFilter, scope: Scope) {
    this.#stored = stored;
    this.#filter = filter;
    this.#scope = scope;
  }

  /** Gives all the events in (`after`, `through`], where `through` ends a commit and is at most `until`. */
  async read(after: number, until: number): Promise<{ events: FeedEvent[]; through: number }> {
    const selected = await this.#selection();
    const take = this.#size.rows;
    let groups = await this.#stored.groups(selected, after, until, take);
    // The groups of one commit interleave, so a page cannot end inside a commit.
    const last = groups[take - 1];
    if (last && last.lastSeq < last.commitSeq) {
      groups = groups.concat(await this.#stored.groups(selected, last.lastSeq, last.commitSeq));
    }
    const events = await this.#unpack(groups, after);
    // Checked after the read, so that pruning in between cannot go unnoticed. A run's events go only with the run.
    if (this.#filter.runId == null && after < (await this.#stored.prunedThrough())) {
      throw new DagwireError(
        "CURSOR_EXPIRED",
        "Events after this cursor have been pruned. Read the current state, then start without the cursor.",
      );
    }
    return { events, through: last?.commitSeq ?? until };
  }

  async #selection(): Promise<EventSelection> {
    const { runId, dagId } = this.#filter;
    if (runId != null) return { runId };
    const ids = dagId == null ? this.#scope : [dagId];
    if (!ids) return {};
    const visible = [...ids].filter((id) => inScope(this.#scope, id) && v.is(Id, id));
    return { dagKeys: await this.#stored.dagKeys(visible) };
  }

  async #unpack(groups: EventGroupRow[], after: number): Promise<FeedEvent[]> {
    if (groups.length === 0) return [];
    const [dagIds, labels] = await Promise.all([
      this.#stored.dagIdsByKey([...new Set(groups.map(({ dagKey }) => dagKey))]),
      this.#filter.labels && this.#stored.labelsByRun([...new Set(groups.map(({ runId }) => runId))]),
    ]);
    const events: FeedEvent[] = [];
    let read = 0;
    for (const { dagKey, runId, events: packed } of groups) {
      const stored = unpackEvents(packed);
      read += stored.length;
      const dagId = dagIds.get(dagKey);
      if (dagId === undefined || !matchesRun(this.#filter, dagId, labels?.get(runId) ?? null)) continue;
      for (const event of stored) if (event.seq > after) events.push(toFeedEvent(event, dagId, runId));
    }
    this.#size.adjust(read / EVENTS_PER_READ);
    return events.sort(bySequence);
  }
}
