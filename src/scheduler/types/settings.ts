import type { Clock } from "../../../sdk/contract/clock.js";
import type { Pieces } from "../../store/pieces.js";
import type { Store } from "../../store/store.js";

/** The part of a pino logger that the scheduler uses. */
export type Logger = Record<"info" | "warn" | "error", (fields: object, message: string) => void>;

export interface SchedulerOptions {
  store: Store;
  /** The value store. */
  pieces: Pieces;
  logger: Logger;
  /** The time that schedules, delays and timeouts go by. */
  clock?: Clock;
  /** The time that leases go by. Only its differences matter. */
  leaseClock?: Clock;
  /** How long a silent worker keeps its tasks. Default: 30 s. */
  workerLeaseMs?: number;
  /** False creates no scheduled or asset runs, for `runDag`. */
  schedules?: boolean;
}

export type Settings = Required<SchedulerOptions>;
