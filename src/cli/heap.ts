// On a large machine V8's defaults would take a busy server past the 512 MB that it is given.
import { setFlagsFromString } from "node:v8";

const LAUNCH_FLAGS = [
  // Node 20's size. Later versions let new objects fill four times as much, which makes the server no faster.
  "--max-semi-space-size=16",
  // Collecting a small heap each time that it has grown by half would cost a sixth of the server's speed.
  "--initial-old-space-size=220",
];

/** Call it before anything else is done, since it may replace the process with a new one that has the same id. */
export function limitHeap(): void {
  const { execve, execPath, execArgv, argv, env } = process as NodeJS.Process & {
    execve?(file: string, args: string[]): never;
  };
  // These flags only work at launch. Whoever gives Node flags, or has a channel to this process, is left in charge.
  const managed = execArgv.length > 0 || /semi.space/.test(env.NODE_OPTIONS ?? "") || process.send !== undefined;
  if (!managed) execve?.(execPath, [execPath, ...LAUNCH_FLAGS, ...argv.slice(1)]);
  // Otherwise the heap grows to four times what is live before it is collected.
  setFlagsFromString("--heap-growing-percent=50");
}
