import type { Clock } from "../../../sdk/contract/clock.js";
import { messageOf } from "../../../sdk/contract/index.js";
import { type Store, StoreError } from "../../store/store.js";
import { OwnedFault, type Owner, ownerKey, type Suspect } from "./faults.js";
import type { UnitOfWork } from "./unit-of-work.js";

/** Failures that lie further apart are not counted together. */
const FORGIVE_AFTER_MS = 60_000;
const REASON_LENGTH = 1_000;

/** The runs and DAGs that have failed a pass. The list outlives memory, so that the next load can quarantine them. */
export class Suspects {
  readonly #clock: Clock;
  readonly #byOwner = new Map<string, Suspect>();
  pending: Suspect[] = [];

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** The stored run or DAG that answers for a failed pass, if any does. */
  async identify(error: unknown, work: UnitOfWork, store: Store): Promise<Owner | undefined> {
    if (error instanceof OwnedFault) return work.answerable(error.owner);
    if (!(error instanceof StoreError)) return undefined;
    return work.answerable(await work.findRefused((batch) => store.accepts(batch)).catch(() => undefined));
  }

  /** Gives the number of passes that the owner has now failed in a row. */
  strike(owner: Owner, error: unknown): number {
    const now = this.#clock.now();
    for (const [key, { lastAt }] of this.#byOwner) if (now - lastAt > FORGIVE_AFTER_MS) this.#byOwner.delete(key);
    const key = ownerKey(owner);
    const strikes = (this.#byOwner.get(key)?.strikes ?? 0) + 1;
    const suspect = { owner, reason: messageOf(error).slice(0, REASON_LENGTH), strikes, lastAt: now };
    this.#byOwner.set(key, suspect);
    this.pending = [...this.pending.filter((other) => ownerKey(other.owner) !== key), suspect];
    return strikes;
  }

  /** The quarantines of the last load are stored. */
  committed(): void {
    if (this.pending.length > 0) this.pending = [];
  }
}
