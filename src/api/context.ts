import type { Caller, Scheduler } from "../scheduler/types.js";
import type { Secrets } from "../secrets/index.js";
import type { Pieces } from "../store/pieces.js";
import type { Store } from "../store/store.js";
import type { Principal } from "./access/principal.js";
import type { Tokens } from "./access/tokens.js";
import type { Feed } from "./feed/index.js";
import type { Logs } from "./logs/index.js";
import { Reads } from "./resolvers/reads/index.js";
import type { Budget } from "./values/budget.js";
import type { StoredValues } from "./values/stored-values.js";

export type { Principal };

export interface Services {
  store: Store;
  scheduler: Scheduler;
  tokens: Tokens;
  secrets: Secrets;
  pieces: Pieces;
  feed: Feed;
  logs: Logs;
  /** Deletes the runs that ended before an instant, and counts what went. */
  prune(request: { before: number; dryRun: boolean }, caller: Caller): Promise<{ runs: number; taskInstances: number }>;
}

/** What the resolvers of one operation share. */
export class Context {
  readonly services: Services;
  readonly principal: Principal;
  /** The W3C trace context that came with the operation. */
  readonly traceParent: string | undefined;
  // Not `#private` fields: Apollo Server hands resolvers a shallow copy, which would lack them.
  private opened: Reads | undefined;
  private readonly values: StoredValues;
  private readonly budget: Budget;

  constructor(services: Services, values: StoredValues, principal: Principal, budget: Budget, traceParent?: string) {
    this.values = values;
    this.budget = budget;
    this.services = services;
    this.principal = principal;
    this.traceParent = traceParent;
  }

  /** The same operation, with other rights. */
  as(principal: Principal): Context {
    return new Context(this.services, this.values, principal, this.budget, this.traceParent);
  }

  /** Made on first use, since the hottest operations read nothing. */
  get reads(): Reads {
    this.opened ??= new Reads(this.services.store, this.values, this.principal, this.budget);
    return this.opened;
  }
}
