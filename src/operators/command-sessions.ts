// Several tasks may share a process, so each command leads a session of its own: it can then be killed alone, and
// its `kill 0` harms no other. It notes that session in a folder, for whoever has to clean up after the process.
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { killGroup } from "./process-tree.js";

/** The note is written before the program starts, so that no kill can come between the two. */
const LAUNCHER = ': >"$0$$" && exec "$@"';

/** What to spawn, detached, in place of the program. */
export function inNotedSession(folder: string, program: string, args: string[]): [string, string[]] {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return ["/bin/sh", ["-c", LAUNCHER, join(folder, `${process.pid}-`), program, ...args]];
}

/** Resolves once nothing of the session runs. `owner` is the process that started it. */
export async function endSession(folder: string, owner: number | string, session: number): Promise<void> {
  await killGroup(session);
  rmSync(join(folder, `${owner}-${session}`), { force: true });
}

function notesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Ends the sessions that one process has left or, without one, all. */
export async function endSessions(folder: string, owner?: number): Promise<void> {
  const notes = notesIn(folder).map((name) => name.split("-").map(Number) as [number, number]);
  await Promise.all(notes.flatMap(([by, session]) => ((owner ?? by) === by ? endSession(folder, by, session) : [])));
}
