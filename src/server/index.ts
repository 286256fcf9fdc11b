import { mkdir } from "node:fs/promises";
import { isIPv6 } from "node:net";
import { join } from "node:path";
import { DagwireError, messageOf } from "../../sdk/contract/index.js";
import type { Store } from "../store/store.js";
import { DATABASE_FILE, loadAdminToken, publishUrl } from "./data-folder.js";
import { type Hosting, startHosting } from "./hosting.js";
import { resolveSettings, type ServerOptions, type Settings } from "./options.js";

export type { OidcOptions } from "./oidc-options.js";
export type { LogLevel, ServerOptions } from "./options.js";

export interface Server {
  /** Where it listens, such as `http://127.0.0.1:4800`. */
  readonly url: string;
  /** The admin token. */
  readonly token: string;
  /** False on a standby. */
  readonly leading: boolean;
  /** Lets its own worker's tasks finish, hands over the lead, and closes everything. */
  stop(): Promise<void>;
}

/** What has been opened so far. It is closed in reverse, on a stop and on a failed start alike. */
type Closers = (() => unknown)[];

async function closeAll(closers: Closers): Promise<void> {
  try {
    await closers.pop()?.();
  } finally {
    if (closers.length > 0) await closeAll(closers);
  }
}

function urlOf(host: string, port: number): string {
  const reachable = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`;
}

function explain(error: unknown, { host, port, data }: Settings): DagwireError {
  if (error instanceof DagwireError) return error;
  const { code, syscall, path } = error as NodeJS.ErrnoException;
  let problem = `The server could not start: ${messageOf(error)}`;
  if (code === "EADDRINUSE") {
    problem = `Port ${port} on ${host} is in use. Stop what uses it, or choose another port.`;
  } else if (syscall === "listen" || syscall === "getaddrinfo") {
    problem = `Cannot listen on port ${port} of ${host} (${code}). Choose another host or port.`;
  } else if (path?.startsWith(data)) {
    problem = `Cannot use the data folder ${data} (${code}). Choose a folder that this user may write.`;
  }
  return new DagwireError("STARTUP_FAILED", problem, { cause: error });
}

async function connect({ databaseUrl, data }: Settings, closers: Closers): Promise<Store> {
  const { openStore } = await import("../store/index.js");
  const store = await openStore(databaseUrl ? { databaseUrl } : { file: join(data, DATABASE_FILE) });
  closers.push(() => store.close());
  return store;
}

async function assemble(settings: Settings, hosting: Hosting | undefined, closers: Closers): Promise<Server> {
  const { data, host } = settings;
  await mkdir(data, { recursive: true, mode: 0o700 });
  // The API's modules load while the store waits for its database.
  const [store, { createParts }, secrets] = await Promise.all([
    connect(settings, closers),
    import("./parts.js"),
    import("../secrets/index.js"),
  ]);
  const { keys, discard } = await secrets.loadKeys(process.env, data);
  const refuseKey = (error: unknown): Promise<never> => discard().then(() => Promise.reject(error));
  await secrets.requireStoredKeys(store, keys).catch(refuseKey);
  const token = settings.adminToken ?? (await loadAdminToken(data));
  let ready = false;
  const { scheduler, transport, logger } = await createParts(
    store,
    { adminToken: token, keys },
    settings,
    () => ready,
    closers,
  );

  // The port comes before the lease, so that a server that cannot listen never leads.
  const url = urlOf(host, await transport.listen(settings.port, host));
  await scheduler.start();
  await secrets.requireLeadersKey(store, keys, () => scheduler.leading).catch(refuseKey);

  const hosted = Promise.resolve(hosting?.connect({ url, token, scheduler, logger })).then(() => {
    ready = true;
  });
  if (scheduler.leading) await hosted;
  else hosted.catch((err: unknown) => logger.error({ err }, "The server's DAGs could not be loaded"));

  closers.push(await publishUrl(data, url), () => hosting?.stop());
  logger.info({ url, database: store.dialect, leading: scheduler.leading }, "The server has started");
  let stopped: Promise<void> | undefined;
  return {
    url,
    token,
    get leading() {
      return scheduler.leading;
    },
    stop() {
      stopped ??= closeAll(closers);
      return stopped;
    },
  };
}

/** Starts the API, the scheduler and the console. A standby resolves at once, and is ready when it takes over. */
export async function startServer(options: ServerOptions = {}): Promise<Server> {
  const settings = resolveSettings(options);
  const hosting = startHosting(settings);
  const closers: Closers = [];
  try {
    return await assemble(settings, hosting, closers);
  } catch (error) {
    await Promise.allSettled([closeAll([...closers, () => hosting?.stop()])]);
    throw explain(error, settings);
  }
}
