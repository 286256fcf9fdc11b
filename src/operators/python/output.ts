import { randomUUID } from "node:crypto";
import { constants, openSync, readSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";

/** More than a pipe holds, unless something goes on writing. */
const LAST_READ = Buffer.allocUnsafe(1024 * 1024);

/** What a Python process prints, through a named pipe that it makes itself. */
export class PythonOutput {
  readonly path = join(tmpdir(), `dagwire-pipe-${randomUUID()}`);
  private readonly decoder = new StringDecoder();
  private pipe: { fd: number; stream: Socket } | undefined;

  constructor(private readonly onText: (text: string) => void) {}

  open(): void {
    const fd = openSync(this.path, constants.O_RDONLY | constants.O_NONBLOCK);
    rmSync(this.path);
    const stream = new Socket({ fd, readable: true, writable: false }).unref();
    stream.on("data", (bytes) => this.onText(this.decoder.write(bytes))).on("error", () => {});
    this.pipe = { fd, stream };
  }

  /** While it is held, a process that writes is made to wait. */
  hold(held: boolean): void {
    if (held) this.pipe?.stream.pause();
    else this.pipe?.stream.resume();
  }

  /** Passes on all that has been written, without waiting for what may still hold the pipe. */
  close(): void {
    const { pipe } = this;
    this.pipe = undefined;
    if (!pipe) return void rmSync(this.path, { force: true });
    while (pipe.stream.read() !== null);
    try {
      const length = pipe.stream.destroyed ? 0 : readSync(pipe.fd, LAST_READ);
      if (length > 0) this.onText(this.decoder.end(LAST_READ.subarray(0, length)));
    } catch {
      // The pipe is empty, and not yet closed at its other end.
    }
    pipe.stream.destroy();
  }
}
