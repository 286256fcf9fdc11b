// Tasks' throwaway folders. A killed process cannot remove its own, so the worker does, and after it the watchdog.
import { randomBytes } from "node:crypto";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";

/** Tells a task process how its worker's folders begin. */
export const SCRATCH_VARIABLE = "DAGWIRE_SCRATCH";

export const newScratchPrefix = (): string => join(tmpdir(), `dagwire-${randomBytes(6).toString("hex")}-`);

/** Where commands note the sessions that they lead. */
export const sessionsFolder = (prefix: string): string => `${prefix}sessions`;

export async function removeScratch(folder: string): Promise<void> {
  // The task's result leaves first.
  await setImmediate();
  await rm(folder, { recursive: true, force: true });
}
