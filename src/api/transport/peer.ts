import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import type { WebSocket } from "ws";

/** The close code that asks a client to connect again, here or elsewhere. */
export const TRY_AGAIN_LATER = 1013;

const KEEP_ALIVE_MS = 15_000;
/** A stranger has only a token to say, so it may not fill a buffer the size of a request. */
const ANONYMOUS_BYTES = 64 * 1024;

/** A WebSocket that sends each turn's messages in one write, and ends when the other side has gone silent. */
export class Peer {
  readonly socket: WebSocket;
  readonly request: IncomingMessage;
  readonly #stream: Socket;
  #corked = false;
  #heard = true;
  #trusted = false;
  #drained: Promise<void> | undefined;

  constructor(socket: WebSocket, request: IncomingMessage) {
    this.socket = socket;
    this.request = request;
    this.#stream = request.socket;
    const anonymousUntil = this.#stream.bytesRead + ANONYMOUS_BYTES;
    this.#stream.on("data", () => {
      this.#heard = true;
      if (!this.#trusted && this.#stream.bytesRead > anonymousUntil) socket.terminate();
    });
    const keepAlive = setInterval(() => this.#probe(), KEEP_ALIVE_MS);
    socket.on("close", () => clearInterval(keepAlive));
    // The library has already closed the socket with the code for the fault.
    socket.on("error", () => {});
  }

  get isOpen(): boolean {
    return this.socket.readyState === this.socket.OPEN;
  }

  trust(): void {
    this.#trusted = true;
  }

  /** A message may go in several parts, of which only the last is `final`. No other may come between them. */
  send(text: string, final = true): void {
    if (!this.isOpen) return;
    if (!this.#corked) {
      this.#corked = true;
      this.#stream.cork();
      process.nextTick(() => {
        this.#corked = false;
        this.#stream.uncork();
      });
    }
    this.socket.send(text, { fin: final });
  }

  /** Resolves when everything sent so far has left, or the socket has closed. */
  drained(): Promise<void> {
    this.#drained ??= new Promise((resolve) => {
      const done = (): void => {
        this.#stream.off("drain", done).off("close", done);
        this.#drained = undefined;
        // A ping waits behind the data, so a slow reader shows its life by reading.
        this.#heard = true;
        resolve();
      };
      this.#stream.on("drain", done).on("close", done);
    });
    return this.#drained;
  }

  #probe(): void {
    if (this.#heard || this.socket.isPaused) this.socket.ping();
    else this.socket.terminate();
    this.#heard = false;
  }
}
