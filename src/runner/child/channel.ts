import { writeSync } from "node:fs";
import { type ConnectOpts, Socket, type SocketConstructorOpts } from "node:net";
import { CHANNEL_FD, encodeMessage, type FromChild, messageReader, type ToChild } from "../messages.js";

const READ_BYTES = 64 * 1024;
const sleeper = new Int32Array(new SharedArrayBuffer(4));
// Taken now, because users' code may replace them.
const { kill, pid } = process;

/** Ends this process and all that it started. Nothing may outlive the worker. */
function die(): void {
  kill(-pid, "SIGKILL");
}

/** Returns once the kernel has all of it, so that a kill loses nothing, and a slow reader slows the writer. */
export function writeBlocking(fd: number, data: string | Uint8Array): void {
  const bytes = typeof data === "string" ? Buffer.from(data) : data;
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(fd, bytes, written);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "EAGAIN") Atomics.wait(sleeper, 0, 0, 0.2);
      else die();
    }
  }
}

export function send(message: FromChild): void {
  writeBlocking(CHANNEL_FD, encodeMessage(message));
}

export function listen(onMessage: (message: ToChild) => void): void {
  const read = messageReader(onMessage);
  // One buffer for all reads. A stream would allocate one for each.
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  const callback = (length: number): boolean => {
    read(buffer.subarray(0, length));
    return true;
  };
  const options: SocketConstructorOpts & ConnectOpts = { fd: CHANNEL_FD, onread: { buffer, callback } };
  new Socket(options).on("error", die).on("end", die);
  send({ type: "ready" });
}
