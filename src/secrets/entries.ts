// What connections and variables have in common.
import { definingName, type EntryKind, type Environment } from "../../sdk/contract/connection-formats.js";
import { DagwireError, encodeJson, type JsonObject, LIMITS } from "../../sdk/contract/index.js";
import type { RowWriter } from "../store/batch.js";

/** Commits a change. `detail` says what changed, for the audit log, and never holds a value. */
export type Write = (change: (rows: RowWriter) => void, detail: JsonObject) => Promise<void>;

/** What a change takes for granted. If that is not so, it is refused with `CONFLICT`. */
export interface Precondition {
  ifAbsent?: boolean | null;
  /** The `updatedAt` that the caller read. */
  ifUpdatedAt?: number;
}

type Stored = { updatedAt: number } | undefined;

export function checkPrecondition({ ifAbsent, ifUpdatedAt }: Precondition, stored: Stored, name: string): void {
  if (ifAbsent && stored)
    throw new DagwireError("CONFLICT", `${name} exists already. Edit it, or choose another name.`);
  if (ifUpdatedAt === undefined || ifUpdatedAt === stored?.updatedAt) return;
  const advice = stored ? "Look at it again, and repeat your change" : "Add it again if it is still needed";
  throw new DagwireError("CONFLICT", `${name} has been ${stored ? "changed" : "deleted"} meanwhile. ${advice}.`);
}

/** Always later than the last change, so that `ifUpdatedAt` tells any two apart. */
export function nextUpdatedAt(stored: Stored): number {
  return Math.max(Date.now(), (stored?.updatedAt ?? 0) + 1);
}

export function refuseIfDefined(env: Environment, kind: EntryKind, name: string): void {
  const defining = definingName(env, kind, name);
  if (defining === undefined) return;
  throw new DagwireError(
    "CONFLICT",
    `The server's environment defines this as ${defining}, which takes precedence. Change it there.`,
  );
}

export interface Origin {
  description: string | null;
  source: "ENVIRONMENT" | "STORE";
  /** False if its encryption key is lost. */
  readable: boolean;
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

export function storedOrigin(row: { description: string | null; updatedAt: number }, readable: boolean): Origin {
  return { description: JSON.parse(row.description ?? "null"), source: "STORE", readable, updatedAt: row.updatedAt };
}

/** The first entries after `after`, in the databases' order: by the bytes of their stored names. */
export function firstEntries<T>(entries: T[], nameOf: (entry: T) => string, after: string, limit: number): T[] {
  const compare = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));
  return entries
    .filter((entry) => compare(nameOf(entry), after) > 0)
    .sort((a, b) => compare(nameOf(a), nameOf(b)))
    .slice(0, limit);
}
