import type { Manifest } from "../contract/index.js";

/** The params whose values the scheduler reads, each with the option that names it. */
export function keyParamsOf({ concurrency, debounce, tasks }: Manifest): Map<string, string> {
  const found = new Map<string, string>();
  if (concurrency) found.set(concurrency.key, "concurrency.key");
  if (debounce) found.set(debounce.key, "debounce.key");
  for (const { id, role, rateLimit } of tasks) {
    if (rateLimit?.per !== undefined) found.set(rateLimit.per, `task "${id}": rateLimit.per`);
    if (role?.kind === "receive" && role.keyParam !== undefined) found.set(role.keyParam, `task "${id}": key`);
  }
  return found;
}
