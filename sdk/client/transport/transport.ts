import { DagwireError } from "../../contract/errors.js";
import { abortError, onAbort } from "./abort.js";
import { Dialer } from "./dialer.js";
import { fromServerErrors } from "./errors.js";
import type { Link, Reply } from "./link.js";
import type { ClientOptions } from "./options.js";
import { KeepAlive } from "./timers.js";

/** What the loss of the server does to an operation: it fails if it was sent, is retried for a time, or for ever. */
export type Retry = "never" | "bounded" | "always";

export interface Operation {
  /** The request as JSON text. A stream changes it as its cursor advances. */
  payload: string;
  retry: Retry;
  /** It takes many results, until the server completes it. */
  streams?: boolean;
  /** It starts "from now", so the mutations that follow it wait until the server has fixed that point. */
  anchors?: boolean;
  mutates?: boolean;
  /** It was sent, and is to be sent again because no reply came. */
  onRepeat?: (() => void) | undefined;
  next(data: unknown): void;
  end(error?: DagwireError): void;
}

interface Entry {
  id: string;
  operation: Operation;
  failingSince: number | undefined;
}

/** Runs all of a client's operations over one socket, and decides which of them outlive it. */
export class Transport {
  readonly dialer: Dialer;
  readonly keepAlive = new KeepAlive();
  readonly #options: ClientOptions;
  readonly #open = new Map<string, Entry>();
  readonly #unsent = new Set<Entry>();
  readonly #anchors = new Set<Entry>();
  #lastId = 0;
  #closed = false;

  constructor(options: ClientOptions) {
    this.#options = options;
    this.dialer = new Dialer(options, {
      needed: () => this.#open.size > 0,
      onReady: () => this.#sendWaiting(),
      onReply: (reply) => this.#receive(reply),
      onLost: (error, triedAll) => this.#recover(error, triedAll),
    });
  }

  /** Returns the function that cancels the operation, after which it is told nothing more. */
  start(operation: Operation): () => void {
    if (this.#closed) throw closedError();
    const entry: Entry = { id: String(++this.#lastId), operation, failingSince: undefined };
    this.#open.set(entry.id, entry);
    if (operation.anchors) this.#anchors.add(entry);
    const { link } = this.dialer;
    if (!link || !this.#send(link, entry)) {
      this.#unsent.add(entry);
      this.dialer.connect();
    }
    return () => {
      if (this.#open.has(entry.id) && !this.#unsent.has(entry)) this.dialer.link?.unsubscribe(entry.id);
      this.#forget(entry);
    };
  }

  /** Runs an operation that has one result. */
  request<Data>(
    payload: string,
    retry: Retry,
    mutates: boolean,
    signal: AbortSignal | undefined,
    onRepeat?: () => void,
  ): Promise<Data> {
    return new Promise((resolve, reject) => {
      if (signal?.aborted) throw abortError(signal);
      const settle = (how: (value: never) => void, value: unknown): void => {
        stopListening?.();
        this.keepAlive.release();
        how(value as never);
      };
      const next = (data: unknown): void => settle(resolve, data);
      const cancel = this.start({ payload, retry, mutates, onRepeat, next, end: (error) => settle(reject, error) });
      const stopListening =
        signal &&
        onAbort(signal, () => {
          cancel();
          settle(reject, abortError(signal));
        });
      this.keepAlive.hold();
    });
  }

  close(): void {
    this.#closed = true;
    this.dialer.close();
    for (const entry of this.#open.values()) this.#end(entry, closedError());
  }

  #send(link: Link, entry: Entry): boolean {
    if (entry.operation.mutates && this.#anchors.size > 0) {
      const [oldest] = this.#anchors;
      if (Number(oldest?.id) < Number(entry.id)) return false;
    }
    link.subscribe(entry.id, entry.operation.payload);
    return true;
  }

  #sendWaiting(): void {
    const { link } = this.dialer;
    if (!link) return;
    for (const entry of this.#unsent) if (this.#send(link, entry)) this.#unsent.delete(entry);
  }

  #receive(reply: Reply): void {
    const entry = this.#open.get(reply.id);
    if (!entry) return;
    const { operation } = entry;
    if (reply.type === "complete") {
      this.#end(entry, operation.streams ? undefined : new DagwireError("INTERNAL", "The server gave no result."));
    } else if (reply.type === "error") {
      this.#refused(entry, fromServerErrors(reply.payload));
    } else if (reply.payload.errors) {
      this.dialer.link?.unsubscribe(entry.id);
      this.#refused(entry, fromServerErrors(reply.payload.errors));
    } else {
      this.dialer.succeeded();
      if (operation.streams) this.#liftAnchor(entry);
      else this.#open.delete(entry.id);
      operation.next(reply.payload.data);
    }
  }

  #refused(entry: Entry, error: DagwireError): void {
    if (error.code === "UNAVAILABLE" && entry.operation.retry !== "never") this.dialer.moveOn(error);
    else this.#end(entry, error);
  }

  #recover(error: DagwireError, triedAll: boolean): void {
    const { connectTimeoutMs = 3_000, retryForMs = 30_000 } = this.#options;
    const now = performance.now();
    const culprit = error.code === "LIMIT_EXCEEDED" ? this.#largestSent() : undefined;
    for (const entry of this.#open.values()) {
      const { retry } = entry.operation;
      const sent = !this.#unsent.has(entry);
      entry.failingSince ??= now;
      const patience = !this.dialer.answered ? connectTimeoutMs : retry === "always" ? Infinity : retryForMs;
      if (culprit ? entry === culprit : error.code !== "UNAVAILABLE") this.#end(entry, error);
      else if (sent && retry === "never") this.#end(entry, unknownOutcome(error));
      else if (triedAll && now - entry.failingSince >= patience) this.#end(entry, error);
      else {
        if (sent) entry.operation.onRepeat?.();
        this.#unsent.add(entry);
      }
    }
  }

  #largestSent(): Entry | undefined {
    const sent = [...this.#open.values()].filter((entry) => !this.#unsent.has(entry));
    return sent.sort((a, b) => b.operation.payload.length - a.operation.payload.length)[0];
  }

  #end(entry: Entry, error: DagwireError | undefined): void {
    this.#forget(entry);
    entry.operation.end(error);
  }

  #forget(entry: Entry): void {
    this.#open.delete(entry.id);
    this.#unsent.delete(entry);
    this.#liftAnchor(entry);
  }

  #liftAnchor(entry: Entry): void {
    if (this.#anchors.delete(entry)) this.#sendWaiting();
  }
}

function closedError(): DagwireError {
  return new DagwireError("ABORTED", "The client has been closed.");
}

function unknownOutcome(cause: DagwireError): DagwireError {
  const advice = "The change may or may not have been made, so check before you try again.";
  return new DagwireError("UNAVAILABLE", `${cause.message} ${advice}`, { cause });
}
