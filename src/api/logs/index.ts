import * as v from "valibot";
import { DagwireError, Id, isFinalRunState, isFinalTaskState } from "../../../sdk/contract/index.js";
import type { Commit, Scheduler } from "../../scheduler/types.js";
import type { Queries } from "../../store/queries/index.js";
import type { LogQueries } from "../../store/queries/logs.js";
import type { Store } from "../../store/store.js";
import { Groups } from "../feed/groups.js";
import { runNotFound } from "../feed/index.js";
import { Follower } from "./follower.js";
import { type LogPage, type LogRequest, readPage } from "./pages.js";
import { type LogEntry, type LogKey, LogWriter } from "./writer.js";

export type { LogPage } from "./pages.js";
export type { LogChunk, LogEntry, LogKey } from "./writer.js";

function checkKey({ runId, taskId }: LogKey): void {
  if (!v.is(Id, runId)) throw runNotFound(runId);
  if (!v.is(Id, taskId)) throw new DagwireError("TASK_NOT_FOUND", "The run has no such task.");
}

/** Attempts' logs. They are written beside the scheduler's commits, so a talkative task slows no other. */
export class Logs {
  readonly #queries: Queries;
  readonly #writer: LogWriter;
  readonly #followers = new Groups<string, Follower>();
  readonly #unsubscribe: () => void;

  constructor({ store, scheduler }: { store: Store; scheduler: Scheduler }) {
    this.#queries = store.queries;
    this.#writer = new LogWriter(store, (chunks) => {
      for (const { runId, taskId } of chunks) {
        for (const follower of this.#followers.get(runId) ?? []) follower.wakeFor(taskId);
      }
    });
    this.#unsubscribe = scheduler.onCommit((commit) => this.#wakeFollowers(commit));
  }

  get subscribers(): number {
    return this.#followers.members().length;
  }

  /** Resolves once the chunks are stored. */
  append(entries: LogEntry[]): Promise<void> {
    return this.#writer.append(entries);
  }

  /** Waits for pending writes first, so that whoever has seen a task end sees its whole log. */
  async read(logs: LogQueries, key: LogKey, request: LogRequest): Promise<LogPage> {
    checkKey(key);
    await this.#writer.settled();
    return readPage(logs, key, request);
  }

  follow(key: LogKey, request: LogRequest): AsyncIterableIterator<LogPage> {
    checkKey(key);
    const { logs } = this.#queries.byKey();
    const follower: Follower = new Follower({
      taskId: key.taskId,
      after: request.after,
      read: (after) => this.read(logs, key, { ...request, after }),
      isClosed: () => this.#isClosed(key),
      release: () => this.#followers.delete(key.runId, follower),
    });
    this.#followers.add(key.runId, follower);
    return follower;
  }

  async close(): Promise<void> {
    this.#unsubscribe();
    const error = new DagwireError("UNAVAILABLE", "The server is stopping.");
    for (const follower of this.#followers.members()) follower.end(error);
    await this.#writer.settled();
  }

  #wakeFollowers({ runs }: Commit): void {
    for (const { run, events } of runs) {
      for (const follower of this.#followers.get(run.id) ?? []) {
        for (const event of events) follower.wakeFor("taskId" in event ? event.taskId : undefined);
      }
    }
  }

  /** True when nothing more will be written: the attempt is over, or will never be made. */
  async #isClosed({ runId, taskId, mapIndex, attempt }: LogKey): Promise<boolean> {
    const task = await this.#queries.feed.taskStatus({ runId, taskId, mapIndex });
    if (task) {
      if (task.attempt === attempt) return !task.attemptOpen && !task.held;
      return task.attempt > attempt || isFinalTaskState(task.state);
    }
    const run = await this.#queries.feed.runStatus(runId);
    if (!run) throw runNotFound(runId);
    return isFinalRunState(run.state);
  }
}
