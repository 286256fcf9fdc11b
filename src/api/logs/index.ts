import * as v from "valibot";
import { DagwireError, Id, isFinalRunState, isFinalTaskState } from "../../../sdk/contract/index.js";
import type { Commit, Scheduler } from "../../scheduler/types.js";
import type { Queries } from "../../store/queries/index.js";
import type { LogQueries } from "../../store/queries/logs.js";
import type { InstanceKey } from "../../store/queries/tasks.js";
import type { Store } from "../../store/store.js";
import { Groups } from "../feed/groups.js";
import { runNotFound } from "../feed/index.js";
import { Follower, type FollowerOptions } from "./follower.js";
import { type OutputPage, readOutputs } from "./outputs.js";
import { type LogPage, type LogRequest, readPage } from "./pages.js";
import { type LogEntry, type LogKey, LogWriter } from "./writer.js";

export type { LogPage } from "./pages.js";
export type { LogChunk, LogEntry, LogKey } from "./writer.js";

function checkKey({ runId, taskId }: InstanceKey): void {
  if (!v.is(Id, runId)) throw runNotFound(runId);
  if (!v.is(Id, taskId)) throw new DagwireError("TASK_NOT_FOUND", "The run has no such task.");
}

/** Attempts' logs and emitted values. They are written beside the scheduler's commits, so a talkative task slows no other. */
export class Logs {
  readonly #queries: Queries;
  readonly #writer: LogWriter;
  readonly #followers = new Groups<string, Pick<Follower<LogPage>, "wakeFor" | "end">>();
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
    const { logs } = this.#queries.byKey();
    return this.#follow(key, {
      after: request.after,
      read: (after) => this.read(logs, key, { ...request, after }),
      isEmpty: ({ text }) => text === "",
      isClosed: () => this.#isClosed(key, key.attempt),
    });
  }

  /** The values of all the instance's attempts, until it has ended. */
  followOutputs(key: InstanceKey, after: string | null | undefined): AsyncIterableIterator<OutputPage> {
    return this.#follow(key, {
      after,
      read: async (cursor) => {
        await this.#writer.settled();
        return readOutputs(this.#queries.byKey().logs, key, cursor);
      },
      isEmpty: ({ outputs }) => outputs.length === 0,
      isClosed: () => this.#isClosed(key),
    });
  }

  async close(): Promise<void> {
    this.#unsubscribe();
    const error = new DagwireError("UNAVAILABLE", "The server is stopping.");
    for (const follower of this.#followers.members()) follower.end(error);
    await this.#writer.settled();
  }

  #follow<Page extends LogPage | OutputPage>(
    key: InstanceKey,
    options: Omit<FollowerOptions<Page>, "taskId" | "release">,
  ): Follower<Page> {
    checkKey(key);
    const release = (): void => this.#followers.delete(key.runId, follower);
    const follower: Follower<Page> = new Follower({ ...options, taskId: key.taskId, release });
    this.#followers.add(key.runId, follower);
    return follower;
  }

  #wakeFollowers({ runs }: Commit): void {
    for (const { run, events } of runs) {
      for (const follower of this.#followers.get(run.id) ?? []) {
        for (const event of events) follower.wakeFor("taskId" in event ? event.taskId : undefined);
      }
    }
  }

  /** True when nothing more will be written: the attempt, or else the last one, is over or will never be made. */
  async #isClosed({ runId, taskId, mapIndex }: InstanceKey, attempt?: number): Promise<boolean> {
    const task = await this.#queries.feed.taskStatus({ runId, taskId, mapIndex });
    if (task) {
      if (attempt === undefined) return isFinalTaskState(task.state) && !task.held;
      if (task.attempt === attempt) return !task.attemptOpen && !task.held;
      return task.attempt > attempt || isFinalTaskState(task.state);
    }
    const run = await this.#queries.feed.runStatus(runId);
    if (!run) throw runNotFound(runId);
    return isFinalRunState(run.state);
  }
}
