import { Stream } from "../feed/stream.js";

/** A worker's word that a cancelled task has stopped raises no event, so a follower also looks now and then. */
const RECHECK_MS = 2_000;

export interface FollowerOptions<Page> {
  taskId: string;
  after: string | null | undefined;
  read(after: string | null | undefined): Promise<Page>;
  isEmpty(page: Page): boolean;
  isClosed(): Promise<boolean>;
  release(): void;
}

/** Yields a page at once, then more as they are stored. It ends when no more can come and all has been read. */
export class Follower<Page extends { cursor: string; hasMore: boolean }> extends Stream<Page> {
  readonly #options: FollowerOptions<Page>;
  readonly #recheck = setInterval(() => this.wake(), RECHECK_MS).unref();
  #after: string | null | undefined;
  #started = false;

  constructor(options: FollowerOptions<Page>) {
    super();
    this.#options = options;
    this.#after = options.after;
  }

  wakeFor(taskId: string | undefined): void {
    if (taskId === undefined || taskId === this.#options.taskId) this.wake();
  }

  protected async poll(): Promise<Page | undefined> {
    // In this order: a closed attempt's chunks have all arrived, so the read that follows is whole.
    const closed = await this.#options.isClosed();
    const page = await this.#options.read(this.#after);
    this.#after = page.cursor;
    if (closed && !page.hasMore) this.end();
    if (page.hasMore) this.wake();
    if (this.#started && this.#options.isEmpty(page)) return undefined;
    this.#started = true;
    return page;
  }

  protected release(): void {
    clearInterval(this.#recheck);
    this.#options.release();
  }
}
