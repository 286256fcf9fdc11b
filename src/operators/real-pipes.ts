// Node's "pipe" is a socket, which Linux will not open as /dev/stdout or /dev/stderr. There a child gets a real pipe.
import { type ChildProcess, execFileSync, type SpawnOptions, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, constants, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";

const READ = constants.O_RDONLY | constants.O_NONBLOCK;

/** Descriptors of empty pipes that nothing writes to. Only another program can make one, so they are used again. */
const spare: number[] = [];

function makePipe(): number {
  const path = join(tmpdir(), `dagwire-pipe-${randomUUID()}`);
  try {
    execFileSync("mkfifo", ["-m", "600", path], { stdio: "ignore" });
    return openSync(path, READ);
  } finally {
    rmSync(path, { force: true });
  }
}

interface Ends {
  pipe: number;
  writer: number;
  reader: number;
}

/** Undefined where a socket does as well, or has to do because the temporary folder is read-only. */
function borrowPipe(): Ends | undefined {
  if (process.platform !== "linux") return undefined;
  try {
    const pipe = spare.pop() ?? makePipe();
    const path = `/proc/self/fd/${pipe}`;
    // In this order, since a reader that is opened with no writer is never told of the end.
    return { pipe, writer: openSync(path, constants.O_WRONLY), reader: openSync(path, READ) };
  } catch {
    return undefined;
  }
}

function streamOf({ pipe, reader }: Ends): Readable {
  const stream = new Socket({ fd: reader, readable: true, writable: false });
  // Short of its end, something may still hold the pipe, and would write into the next command's output.
  return stream.once("close", () => (stream.readableEnded ? spare.push(pipe) : closeSync(pipe)));
}

/** Like `spawn`. `outputs` has a stream for each "output" in `stdio`, unless the program could not be started. */
export function spawnWithOutputs(
  program: string,
  args: string[],
  options: Omit<SpawnOptions, "stdio"> & { stdio: ("ignore" | "pipe" | "output")[] },
): { child: ChildProcess; outputs: Readable[] } {
  const borrowed = options.stdio.map((kind) => (kind === "output" ? borrowPipe() : undefined));
  const stdio = options.stdio.map((kind, fd) => (kind === "output" ? (borrowed[fd]?.writer ?? "pipe") : kind));
  const outputs: Readable[] = [];
  try {
    const child = spawn(program, args, { ...options, stdio });
    for (const [fd, kind] of options.stdio.entries()) {
      if (kind !== "output" || child.pid === undefined) continue;
      const ends = borrowed[fd];
      outputs.push(ends ? streamOf(ends) : (child.stdio[fd] as Readable));
    }
    return { child, outputs };
  } finally {
    for (const ends of borrowed) {
      if (ends) closeSync(ends.writer);
      if (ends && outputs.length === 0) streamOf(ends).destroy();
    }
  }
}
