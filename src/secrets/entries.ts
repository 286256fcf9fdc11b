// What connections and variables have in common.
import type { Environment } from "../../sdk/contract/connection-formats.js";
import { encodeJson, LIMITS } from "../../sdk/contract/index.js";

export interface Origin {
  description: string | null;
  source: "ENVIRONMENT" | "STORE";
  updatedAt: number | null;
}

export interface PageRequest {
  /** The id or key of the last entry of the previous page. */
  after?: string;
  /** Default: 100. */
  limit?: number;
}

export function encodeDescription(description: string | null | undefined): string | null {
  return description ? encodeJson(description, "The description", LIMITS.errorSize) : null;
}

export function storedOrigin(row: { description: string | null; updatedAt: number }): Origin {
  return { description: JSON.parse(row.description ?? "null"), source: "STORE", updatedAt: row.updatedAt };
}

/** The names that the environment defines. A look-up is in upper case, so it finds no others. */
export function namesIn(env: Environment, prefix: string): string[] {
  return Object.keys(env)
    .filter((name) => name.startsWith(prefix) && name !== prefix && name === name.toUpperCase())
    .map((name) => name.slice(prefix.length).toLowerCase());
}

/** The first entries after `after`, in the databases' order: by the bytes of their stored names. */
export function firstEntries<T>(entries: T[], nameOf: (entry: T) => string, after: string, limit: number): T[] {
  const compare = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));
  return entries
    .filter((entry) => compare(nameOf(entry), after) > 0)
    .sort((a, b) => compare(nameOf(a), nameOf(b)))
    .slice(0, limit);
}
