import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../../sdk/contract/index.js";
import type { Logger } from "../../scheduler/types.js";

const MOST_WAITING = 10_000;
const REQUEST_TIMEOUT_MS = 10_000;
const LONGEST_PAUSE_MS = 30_000;
/** How long a stop waits for the endpoint to take the last events. */
const LAST_SEND_MS = 2_000;

/** Gives its events only when its turn comes, since that may need a read. */
export type Pending = () => object[] | Promise<object[]>;

/** Posts events one at a time, in order, and repeats one until the endpoint has taken or refused it. */
export class Sender {
  readonly #waiting: Pending[] = [];
  readonly #stopped = new AbortController();
  #sending: Promise<void> | undefined;
  /** Each problem is logged when it begins, so that an outage does not flood the log. */
  #problem: string | undefined;
  #dropped = 0;

  constructor(
    private readonly url: URL,
    private readonly apiKey: string | undefined,
    private readonly logger: Logger,
  ) {}

  add(pending: Pending): void {
    if (this.#waiting.length < MOST_WAITING) this.#waiting.push(pending);
    else if (this.#dropped++ === 0)
      this.logger.warn({}, "Too many OpenLineage events wait, so new ones are being lost");
    this.#sending ??= this.#sendAll();
  }

  async stop(): Promise<void> {
    await Promise.race([this.#sending, sleep(LAST_SEND_MS, undefined, { ref: false })]);
    const lost = this.#waiting.splice(0).length + this.#dropped;
    this.#stopped.abort();
    if (lost > 0) this.logger.warn({ lost }, "The server stops with OpenLineage events unsent");
  }

  async #sendAll(): Promise<void> {
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      try {
        for (const event of await next()) await this.#send(JSON.stringify(event));
      } catch (error) {
        if (!this.#stopped.signal.aborted)
          this.#note(messageOf(error), "An OpenLineage event could not be made, and is lost");
      }
      this.#waiting.shift();
    }
    if (this.#dropped > 0) this.logger.warn({ lost: this.#dropped }, "OpenLineage events were lost");
    this.#dropped = 0;
    this.#sending = undefined;
  }

  async #send(body: string): Promise<void> {
    const headers = {
      "content-type": "application/json",
      ...(this.apiKey && { authorization: `Bearer ${this.apiKey}` }),
    };
    for (let pause = 100; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      const signal = AbortSignal.any([this.#stopped.signal, AbortSignal.timeout(REQUEST_TIMEOUT_MS)]);
      try {
        const reply = await fetch(this.url, { method: "POST", headers, body, signal, redirect: "manual" });
        await reply.arrayBuffer();
        if (reply.status === 429 || reply.status >= 500) throw new Error(`HTTP ${reply.status}`);
        if (reply.ok) this.#note(undefined, "OpenLineage events reach their endpoint again");
        else this.#note(`HTTP ${reply.status}`, "The OpenLineage endpoint refuses events, which are being lost");
        return;
      } catch (error) {
        this.#stopped.signal.throwIfAborted();
        this.#note(
          messageOf((error as Error).cause ?? error),
          "The OpenLineage endpoint is away, and events wait for it",
        );
      }
      await sleep(pause, undefined, { signal: this.#stopped.signal });
    }
  }

  #note(problem: string | undefined, message: string): void {
    if (problem !== this.#problem) this.logger.warn({ reason: problem }, message);
    this.#problem = problem;
  }
}
