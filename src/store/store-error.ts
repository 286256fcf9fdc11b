/**
 * - `rejected`: the database refused the batch's content, and nothing was written.
 * - `fenced`: the epoch has moved on, and nothing was written.
 * - `unavailable`: the database is down or full, and the batch may or may not have been written.
 */
export type StoreFault = "rejected" | "fenced" | "unavailable";

export class StoreError extends Error {
  override name = "StoreError";
  readonly fault: StoreFault;

  constructor(fault: StoreFault, message: string, options?: ErrorOptions) {
    super(message, options);
    this.fault = fault;
  }
}

export function fencedError(): StoreError {
  return new StoreError("fenced", "This server no longer holds the leader lease.");
}
