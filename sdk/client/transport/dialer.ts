import { type Dial, Reconnector } from "../../connection/reconnector.js";
import { DagwireError, messageOf } from "../../contract/errors.js";
import { CLOSE, fromClose } from "./errors.js";
import { Link, type Reply } from "./link.js";
import type { Server } from "./options.js";
import { type ClientOptions, type ConnectionStatus, type StatusListener, serversOf, tokenOf } from "./options.js";
import { loadSockets, type OpenSocket } from "./socket.js";
import { backgroundClock } from "./timers.js";

const LONGEST_PAUSE_MS = 1_000;

export interface DialerOwner {
  /** Whether any operation is open. */
  needed(): boolean;
  onReady(): void;
  onReply(reply: Reply): void;
  /** `triedAll` is set once every server has failed in turn. */
  onLost(error: DagwireError, triedAll: boolean): void;
}

/** Keeps a link to whichever server leads, for as long as one is needed. */
export class Dialer {
  status: ConnectionStatus = "idle";
  /** Whether a Dagwire server has ever answered, if only to say that it is a standby. */
  answered = false;
  readonly listeners = new Set<StatusListener>();
  readonly #options: ClientOptions;
  readonly #owner: DialerOwner;
  readonly #reconnector: Reconnector<Server>;
  #connection: { link: Link; dial: Dial } | undefined;

  constructor(options: ClientOptions, owner: DialerOwner) {
    this.#options = options;
    this.#owner = owner;
    this.#reconnector = new Reconnector(serversOf(options.url), backgroundClock, {
      needed: () => owner.needed(),
      longestPauseMs: () => LONGEST_PAUSE_MS,
      open: (server, dial) => this.#open(server, dial),
    });
    if (options.onStatus) this.listeners.add(options.onStatus);
  }

  get link(): Link | undefined {
    return this.#connection?.link;
  }

  connect(): void {
    this.#reconnector.connect();
  }

  /** The server has done useful work, so the next failure is retried promptly. */
  succeeded(): void {
    this.#reconnector.succeeded();
  }

  /** Leaves a server that is connected but cannot serve. */
  moveOn(error: DagwireError): void {
    if (!this.#connection) return;
    this.#connection.link.close();
    this.#lose(this.#connection.dial, error);
  }

  close(): void {
    this.#reconnector.stop();
    this.#connection = undefined;
    this.#report("idle");
  }

  #open(server: Server, dial: Dial): () => void {
    if (this.status === "idle") this.#report("connecting");
    let link: Link | undefined;
    let hungUp = false;
    Promise.all([loadSockets(), tokenOf(this.#options)])
      .then(([open, token]) => {
        if (hungUp) return;
        if (this.#owner.needed()) link = this.#createLink(open, server, token, dial);
        else this.close();
      })
      .catch((cause: unknown) => {
        const message = `Could not connect to Dagwire: ${messageOf(cause)}`;
        if (!hungUp) this.#lose(dial, new DagwireError("UNAVAILABLE", message, { cause }));
      });
    return () => {
      hungUp = true;
      link?.close();
    };
  }

  #createLink(open: OpenSocket, server: Server, token: string | undefined, dial: Dial): Link {
    const link: Link = new Link(open, {
      url: server.socketUrl,
      token,
      heartbeatMs: this.#options.heartbeatMs ?? 5_000,
      onReady: () => {
        dial.connected();
        this.#connection = { link, dial };
        this.answered = true;
        this.#report("connected");
        this.#owner.onReady();
      },
      onReply: this.#owner.onReply,
      onClosed: (code, reason) => {
        this.answered ||= code !== CLOSE.abnormal;
        const renewable = link === this.link && code === CLOSE.forbidden && typeof this.#options.token === "function";
        this.#lose(dial, fromClose(server.name, renewable ? CLOSE.abnormal : code, reason));
      },
    });
    return link;
  }

  #lose(dial: Dial, error: DagwireError): void {
    this.#connection = undefined;
    const triedAll = dial.ended();
    this.#report("disconnected", error);
    this.#owner.onLost(error, triedAll);
  }

  #report(status: ConnectionStatus, error?: DagwireError): void {
    if (status === this.status && (!error || error.code === "UNAVAILABLE")) return;
    this.status = status;
    // Apart from this call, so that a listener that throws or calls the client finds it in order.
    for (const listener of this.listeners) queueMicrotask(() => listener(status, error));
  }
}
