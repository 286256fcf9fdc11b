import { messageOf } from "../../../sdk/contract/index.js";
import { StoreError } from "../../store/store.js";

/** Whose work something is: a run's or a DAG's. When that work fails, its owner is quarantined. */
export type Owner = { readonly runId: string } | { readonly dagKey: number };

export const ownerKey = (owner: Owner): string => ("runId" in owner ? `run/${owner.runId}` : `dag/${owner.dagKey}`);

/** An error that came from handling one owner's work. */
export class OwnedFault extends Error {
  override name = "OwnedFault";
  readonly owner: Owner;

  constructor(owner: Owner, cause: unknown) {
    super(messageOf(cause), { cause });
    this.owner = owner;
  }
}

/** What to throw on. The innermost owner keeps the blame, and an outage is nobody's fault. */
export function blame(owner: Owner | undefined, error: unknown): unknown {
  const settled = error instanceof OwnedFault || (error instanceof StoreError && error.fault !== "rejected");
  return settled || !owner ? error : new OwnedFault(owner, error);
}

export function onBehalfOf<Result>(owner: Owner | undefined, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw blame(owner, error);
  }
}

/** An owner whose work has failed a pass. */
export interface Suspect {
  readonly owner: Owner;
  reason: string;
  /** How many passes it has failed in a row. */
  strikes: number;
  /** On the lease clock. */
  lastAt: number;
}
