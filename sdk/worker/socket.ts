import { WebSocket } from "ws";
import { type Dial, Reconnector } from "../connection/reconnector.js";
import { steadyClock } from "../contract/clock.js";
import { DagwireError, LIMITS, messageOf, type ServerMessage, WORKER_PATH } from "../contract/index.js";
import { fromWire, toWire } from "../contract/wire.js";
import type { WorkerCore } from "./core.js";

/** Short, because a standby must be found right after its takeover. */
const RETRY_MS = 150;
/** The pause between tries once no server, not even a standby, has answered for `LONG_OUTAGE_MS`. */
const SLOW_RETRY_MS = 1_000;
const LONG_OUTAGE_MS = 30_000;
const HANDSHAKE_MS = 5_000;
const CLOSE_MS = 1_000;
/** The slowest upload that is not mistaken for a dead connection. */
const MIN_BYTES_PER_SECOND = 100_000;

export interface SocketOptions {
  urls: string[];
  token: string;
  /** One try of one address has failed, and will be repeated. */
  onFailure(problem: string): void;
  onConnected(url: string): void;
  onDisconnected(): void;
  onRefused(error: DagwireError): void;
}

export function workerEndpoint(url: string): string {
  const address = URL.canParse(url) ? new URL(url) : undefined;
  if (!address || !/^(http|ws)s?:$/.test(address.protocol)) {
    throw new DagwireError("INVALID_INPUT", `"${url}" is not a server's URL. Give one like http://127.0.0.1:4800.`);
  }
  address.pathname = address.pathname.replace(/(\/graphql)?\/?$/, WORKER_PATH);
  address.hash = "";
  return address.href;
}

/** Keeps a worker connected to whichever of the servers leads. */
export class WorkerSocket {
  private readonly reconnector: Reconnector<string>;
  private answeredAt = performance.now();
  private connected = false;
  private ended = false;

  constructor(
    private readonly core: WorkerCore,
    private readonly options: SocketOptions,
  ) {
    this.reconnector = new Reconnector(options.urls, steadyClock, {
      needed: () => !this.ended,
      longestPauseMs: () => (performance.now() - this.answeredAt > LONG_OUTAGE_MS ? SLOW_RETRY_MS : RETRY_MS),
      open: (url, dial) => this.open(url, dial),
    });
    this.reconnector.connect();
  }

  /** Stops reconnecting. An open connection is the core's to close. */
  end(): void {
    this.ended = true;
    if (!this.connected) this.reconnector.stop();
  }

  private open(url: string, dial: Dial): () => void {
    const socket = new WebSocket(workerEndpoint(url), {
      headers: { authorization: `Bearer ${this.options.token}` },
      handshakeTimeout: HANDSHAKE_MS,
      maxPayload: LIMITS.frameSize,
      perMessageDeflate: false,
      // Masks guard proxies against browsers' scripts. One of zeros spares both sides a pass over every byte.
      generateMask: (mask) => mask.fill(0),
    });
    let trying = true;
    const hangUp = (): void => {
      trying = false;
      socket.terminate();
    };
    const fail = (problem: string, status?: number): void => {
      if (!trying) return;
      hangUp();
      if (status === 503) this.answeredAt = performance.now();
      dial.ended();
      if (status === 401 || status === 403) {
        const code = status === 401 ? "UNAUTHENTICATED" : "FORBIDDEN";
        this.options.onRefused(new DagwireError(code, `${url} refused the worker's token. Check DAGWIRE_TOKEN.`));
      } else this.options.onFailure(`${url}: ${problem}`);
    };
    let bytesRead = (): number => 0;
    socket.once("upgrade", ({ socket: stream }) => {
      bytesRead = () => stream.bytesRead;
    });
    socket.once("open", () => {
      trying = false;
      dial.connected();
      this.attach(socket, bytesRead, dial);
      this.options.onConnected(url);
    });
    socket.once("unexpected-response", (_, { statusCode: status }) =>
      fail(status === 503 ? "the server does not lead" : `it answered with HTTP ${status}`, status),
    );
    socket.on("error", (error: NodeJS.ErrnoException) => fail(messageOf(error) || `${error.code}`));
    socket.once("close", () => fail("the connection closed"));
    return hangUp;
  }

  private attach(socket: WebSocket, bytesRead: () => number, dial: Dial): void {
    let attached = true;
    this.connected = true;
    const detach = (): void => {
      if (!attached) return;
      attached = false;
      port.closed();
      // The core may be leaving for good, in which case `end` follows at once.
      setImmediate(() => {
        if (this.ended) return;
        this.connected = false;
        this.answeredAt = performance.now();
        this.options.onDisconnected();
        dial.ended();
      });
    };
    let lastRead = bytesRead();
    let uploadEndsAt = 0;
    const port = this.core.connect({
      send: (messages) => {
        const frame = toWire(messages);
        uploadEndsAt = Math.max(uploadEndsAt, performance.now() + (frame.length / MIN_BYTES_PER_SECOND) * 1000);
        socket.send(frame);
      },
      close: () => {
        socket.close();
        setTimeout(() => socket.terminate(), CLOSE_MS).unref();
        detach();
      },
      transferring: () => {
        const before = lastRead;
        lastRead = bytesRead();
        return lastRead > before || (socket.bufferedAmount > 0 && performance.now() < uploadEndsAt);
      },
    });
    socket.on("message", (frame) => {
      // Bytes that have become a message are no transfer under way.
      lastRead = bytesRead();
      port.receive(fromWire(frame as Buffer) as ServerMessage[]);
    });
    socket.once("close", detach);
  }
}
