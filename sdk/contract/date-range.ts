// The one range of valid dates: the years 1 to 9999, which both databases and ISO 8601's four digits hold.
import { DagwireError } from "./errors.js";

export const FIRST_INSTANT = -62_135_596_800_000;
export const LAST_INSTANT = 253_402_300_799_999;
export const DATE_RANGE_RULE = "must lie between the years 1 and 9999";

export function isValidInstant(at: number): boolean {
  return at >= FIRST_INSTANT && at <= LAST_INSTANT;
}

/** For a date that a caller gave under this name. */
export function checkInstant(at: number, name: string): number {
  if (isValidInstant(at)) return Math.round(at);
  throw new DagwireError("INVALID_INPUT", `${name} ${DATE_RANGE_RULE}.`, { path: [name] });
}

/** For a date that was worked out from others, such as a delay after a valid one. */
export function clampInstant(at: number): number {
  return Math.min(Math.max(Math.ceil(at), FIRST_INSTANT), LAST_INSTANT);
}
