import { createHash } from "node:crypto";
import type { CodeIndex } from "../../../sdk/contract/code.js";

export function hashOf(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 32);
}

/** The same for the same files, wherever they were loaded and however they are stored. */
export function digestOf({ file, entry, files }: CodeIndex): string {
  const described = files.map(({ path, kind, hash, links }) => [path, kind, hash, Object.entries(links ?? {}).sort()]);
  return hashOf(JSON.stringify([file, entry, described]));
}
