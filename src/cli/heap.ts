// On a large machine V8's defaults would take a busy server past the 512 MB that it is given.
import { setFlagsFromString } from "node:v8";

/** Node 20's size. Later versions let new objects fill four times as much, which makes the server no faster. */
const YOUNG_GENERATION = "--max-semi-space-size=16";

/** Call it before anything else is done, since it may replace the process with a new one that has the same id. */
export function limitHeap(): void {
  const { execve, execPath, execArgv, argv, env } = process as NodeJS.Process & {
    execve?(file: string, args: string[]): never;
  };
  // That flag only works at launch. Whoever gives Node flags, or has a channel to this process, is left in charge.
  const managed = execArgv.length > 0 || /semi.space/.test(env.NODE_OPTIONS ?? "") || process.send !== undefined;
  if (!managed) execve?.(execPath, [execPath, YOUNG_GENERATION, ...argv.slice(1)]);
  // Otherwise the heap grows to four times what is live before it is collected.
  setFlagsFromString("--heap-growing-percent=50");
}
