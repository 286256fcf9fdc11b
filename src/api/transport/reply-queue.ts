import { hasPlaceholders, withValues } from "../values/placeholders.js";
import type { StoredValues } from "../values/stored-values.js";
import type { Peer } from "./peer.js";

/** Beyond this many unsent bytes, each subscription waits after its current message. */
const PAUSE_BYTES = 256 * 1024;
/** Beyond this many, the reader is dropped and resumes from its cursors. */
const DROP_BYTES = 128 * 1024 * 1024;

/** Sends a socket's messages in order. One with large values goes in parts, as fast as its reader takes them. */
export class ReplyQueue {
  readonly #peer: Peer;
  readonly #values: StoredValues;
  /** The end of the latest message that has to wait or is under way. */
  #last: Promise<void> | undefined;
  #waitingBytes = 0;

  constructor(peer: Peer, values: StoredValues) {
    this.#peer = peer;
    this.#values = values;
  }

  /** Gives a promise if the sender should wait. It rejects if a value cannot be read, which spoils the socket. */
  send(text: string): Promise<void> | undefined {
    const { socket } = this.#peer;
    if (socket.bufferedAmount + this.#waitingBytes > DROP_BYTES) socket.terminate();
    if (!this.#last && !hasPlaceholders(text)) return this.#write(text, true);
    this.#waitingBytes += text.length;
    const sent = Promise.resolve(this.#last).then(async () => {
      if (hasPlaceholders(text)) await this.#stream(text);
      else await this.#write(text, true);
      this.#waitingBytes -= text.length;
      if (this.#last === sent) this.#last = undefined;
    });
    this.#last = sent;
    return sent;
  }

  async #stream(text: string): Promise<void> {
    for await (const part of withValues(text, this.#values)) {
      if (!this.#peer.isOpen) return;
      await this.#write(part, false);
    }
    this.#peer.send("");
  }

  #write(text: string, final: boolean): Promise<void> | undefined {
    const peer = this.#peer;
    peer.send(text, final);
    return peer.isOpen && peer.socket.bufferedAmount >= PAUSE_BYTES ? peer.drained() : undefined;
  }
}
