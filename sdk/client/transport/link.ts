import { Heartbeat } from "../../connection/heartbeat.js";
import { CLOSE, type ServerError } from "./errors.js";
import type { OpenSocket, Socket, SocketListener } from "./socket.js";
import { backgroundClock } from "./timers.js";

const HEARTBEAT_LIMITS = { silentBeats: 2, awaitedBeats: 1 };

export type Reply =
  | { type: "next"; id: string; payload: { data?: unknown; errors?: ServerError[] } }
  | { type: "error"; id: string; payload: ServerError[] }
  | { type: "complete"; id: string };

type Message = Reply | { type: "connection_ack" | "ping" | "pong" };

export interface LinkOptions {
  url: string;
  token: string | undefined;
  heartbeatMs: number;
  onReady(): void;
  onReply(reply: Reply): void;
  onClosed(code: number, reason: string): void;
}

/**
 * One connection that speaks the graphql-ws protocol. That library's own client does not fit: after a reconnect it
 * sends every open mutation again, and each operation costs time in proportion to the number that are open.
 */
export class Link implements SocketListener {
  ready = false;
  readonly #options: LinkOptions;
  readonly #socket: Socket;
  readonly #heartbeat: Heartbeat;
  #ended = false;

  constructor(open: OpenSocket, options: LinkOptions) {
    this.#options = options;
    this.#socket = open(options.url, this);
    this.#heartbeat = new Heartbeat(backgroundClock, HEARTBEAT_LIMITS, {
      intervalMs: () => options.heartbeatMs,
      awaited: () => (this.ready ? [] : ["connection_ack"]),
      ping: (silent) => {
        if (silent && this.ready) this.#socket.send('{"type":"ping"}');
      },
      giveUp: () => this.closed(CLOSE.abnormal, "it does not answer"),
    });
  }

  /** `payload` is the JSON text of the request. */
  subscribe(id: string, payload: string): void {
    this.#socket.send(`{"id":"${id}","type":"subscribe","payload":${payload}}`);
  }

  unsubscribe(id: string): void {
    this.#socket.send(`{"id":"${id}","type":"complete"}`);
  }

  /** Ends the link without telling its owner. */
  close(): void {
    this.#ended = true;
    this.ready = false;
    this.#heartbeat.stop();
    this.#socket.close();
  }

  opened(): void {
    const { token } = this.#options;
    const payload = token ? { authorization: `Bearer ${token}` } : {};
    this.#socket.send(JSON.stringify({ type: "connection_init", payload }));
  }

  heard(): void {
    this.#heartbeat.heard();
  }

  message(text: string): void {
    if (this.#ended) return;
    this.heard();
    const message = parseMessage(text);
    if (!message) this.closed(CLOSE.abnormal, "its replies are not GraphQL");
    else if ("id" in message) this.#options.onReply(message);
    else if (message.type === "ping") this.#socket.send('{"type":"pong"}');
    else if (message.type === "connection_ack") {
      this.ready = true;
      this.#options.onReady();
    }
  }

  closed(code: number, reason: string): void {
    if (this.#ended) return;
    this.close();
    this.#options.onClosed(code, reason);
  }
}

function parseMessage(text: string): Message | undefined {
  try {
    const message = JSON.parse(text);
    return typeof message.type === "string" ? message : undefined;
  } catch {
    return undefined;
  }
}
