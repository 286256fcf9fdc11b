import { Tokens } from "../api/access/tokens.js";
import type { Services } from "../api/context.js";
import { Feed } from "../api/feed/index.js";
import { Logs } from "../api/logs/index.js";
import { serveSignIn } from "../api/sign-in/routes.js";
import { createTransport, type Transport } from "../api/transport/index.js";
import { createScheduler } from "../scheduler/index.js";
import type { Logger, Scheduler } from "../scheduler/types.js";
import { type KeyRing, Secrets } from "../secrets/index.js";
import { Pieces } from "../store/pieces.js";
import type { Store } from "../store/store.js";
import { watchKeys } from "./key-watch.js";
import { createLogger } from "./observability/logger.js";
import { Metrics } from "./observability/metrics.js";
import { startTracing } from "./observability/tracing.js";
import { startOpenLineage } from "./openlineage/index.js";
import type { Settings } from "./options.js";
import { endOutdatedSignIns } from "./outdated-sign-ins.js";
import { startPieceSweep } from "./piece-sweep.js";
import { pruneHistory, startRetention } from "./retention.js";

export interface Parts {
  scheduler: Scheduler;
  transport: Transport;
  logger: Logger;
}

/** Wires the scheduler and the API to a store. Nothing listens or leads yet. */
export async function createParts(
  store: Store,
  { adminToken, keys }: { adminToken: string; keys: KeyRing },
  { cors, logLevel, workerLeaseMs, retentionMs, oidc, publicUrl, signInLifetimeMs }: Settings,
  isReady: () => boolean,
  closers: (() => unknown)[],
): Promise<Parts> {
  const logger = createLogger(logLevel);
  const secrets = new Secrets(store, keys, process.env);
  const pieces = new Pieces(store, keys);
  const scheduler = createScheduler({ store, pieces, logger, workerLeaseMs });
  closers.push(
    await startTracing(scheduler, logger),
    startOpenLineage(store, scheduler, logger),
    () => scheduler.stop(),
    watchKeys(store, keys, scheduler, logger),
  );
  if (retentionMs !== undefined) closers.push(startRetention({ store, scheduler }, retentionMs, logger));

  closers.push(startPieceSweep({ pieces, scheduler }, logger));

  const feed = new Feed({ store, scheduler });
  const logs = new Logs({ store, scheduler });
  closers.push(
    () => feed.close(),
    () => logs.close(),
  );
  const tokens = new Tokens({ store, scheduler, adminToken });
  closers.push(endOutdatedSignIns(tokens, oidc?.groups ?? {}, scheduler, logger));
  const services: Services = {
    store,
    scheduler,
    tokens,
    secrets,
    pieces,
    feed,
    logs,
    prune: (request, caller) => pruneHistory({ store, scheduler }, request, caller),
  };
  const metrics = new Metrics(services);
  if (oidc && Object.keys(oidc.groups).length === 0)
    logger.warn({}, "Nobody can sign in until DAGWIRE_OIDC_GROUPS is set");
  const signIn = { oidc, lifetimeMs: signInLifetimeMs, publicUrl, tokens, keys, logger };
  const transport = await createTransport(services, logger, {
    cors,
    isReady,
    metrics: () => metrics.render(),
    routes: (app, authenticator) => serveSignIn(app, authenticator, signIn),
  });
  closers.push(() => transport.close());
  return { scheduler, transport, logger };
}
