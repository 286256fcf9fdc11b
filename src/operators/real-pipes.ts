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
  writer: number;
  reader: Readable;
}

function openEnds(pipe: number): Ends {
  const path = `/proc/self/fd/${pipe}`;
  const writer = openSync(path, constants.O_WRONLY);
  const reader = new Socket({ fd: openSync(path, READ), readable: true, writable: false });
  // Short of its end, something may still hold the pipe, and would write into the next command's output.
  reader.once("close", () => (reader.readableEnded ? spare.push(pipe) : closeSync(pipe)));
  return { writer, reader };
}

/** Undefined where a socket does as well, or has to do because the temporary folder is read-only. */
function borrowPipe(): Ends | undefined {
  if (process.platform !== "linux") return undefined;
  try {
    return openEnds(spare.pop() ?? makePipe());
  } catch {
    return undefined;
  }
}

/** Like `spawn`. `outputs` has a stream for each "output" in `stdio`, unless the program could not be started. */
export function spawnWithOutputs(
  program: string,
  args: string[],
  options: Omit<SpawnOptions, "stdio"> & { stdio: ("ignore" | "pipe" | "output")[] },
): { child: ChildProcess; outputs: Readable[] } {
  const pipes = options.stdio.map((kind) => (kind === "output" ? borrowPipe() : undefined));
  const stdio = options.stdio.map((kind, fd) => (kind === "output" ? (pipes[fd]?.writer ?? "pipe") : kind));
  let outputs: Readable[] = [];
  try {
    const child = spawn(program, args, { ...options, stdio });
    if (child.pid !== undefined) {
      outputs = options.stdio.flatMap((kind, fd) =>
        kind === "output" ? [pipes[fd]?.reader ?? (child.stdio[fd] as Readable)] : [],
      );
    }
    return { child, outputs };
  } finally {
    for (const pipe of pipes) {
      if (pipe) closeSync(pipe.writer);
      if (outputs.length === 0) pipe?.reader.destroy();
    }
  }
}
