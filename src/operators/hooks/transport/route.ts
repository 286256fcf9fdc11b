// Loaded only for a request that Node's own `fetch` cannot make.
import {
  Agent,
  type buildConnector,
  type Dispatcher,
  fetch,
  Pool,
  ProxyAgent,
  type RequestInit as UndiciInit,
} from "undici";
import { messageOf } from "../../../../sdk/contract/index.js";
import type { ProxyServer } from "./proxy.js";
import { handshakeOptions } from "./tls-files.js";
import type { Trust } from "./trust.js";

/** Like `fetch`, but it follows no redirect, because the next URL may need another proxy and other trust. */
export type Send = (url: URL, request: RequestInit) => Promise<Response>;

export interface RoutePlan {
  proxy?: ProxyServer;
  /** For a server, and for a proxy, that speaks TLS. */
  serverTrust?: Trust;
  proxyTrust?: Trust;
}

export interface HttpRoute {
  send: Send;
  close(): Promise<void>;
}

/** Undici would give a proxy's IP address as the TLS server name, which Node deprecates. Left out, it is worked out. */
function linkToProxy(origin: URL, options: object): Dispatcher {
  const { connect } = options as { connect: buildConnector.connector };
  return new Pool(origin, { connect: (target, done) => connect({ ...target, servername: undefined }, done) });
}

function dispatcherFor({ proxy, serverTrust, proxyTrust }: RoutePlan): Dispatcher {
  const requestTls = serverTrust && handshakeOptions(serverTrust);
  if (!proxy) return new Agent({ connect: requestTls });
  return new ProxyAgent({
    uri: proxy.origin,
    token: proxy.authorization,
    // Many proxies allow CONNECT only to port 443, so plain HTTP is handed over as a request.
    proxyTunnel: false,
    clientFactory: linkToProxy,
    requestTls,
    proxyTls: proxyTrust && handshakeOptions(proxyTrust),
  });
}

/** A proxy's refusal lies under two errors that say only "fetch failed" and "cancelled". */
function rootCause(error: unknown): string {
  const { cause, code } = error as NodeJS.ErrnoException;
  return cause ? rootCause(cause) : messageOf(error).trim().replace(/\.$/, "") || String(code);
}

export function openRoute(plan: RoutePlan): HttpRoute {
  const dispatcher = dispatcherFor(plan);
  return {
    async send(url, request) {
      try {
        // A dispatcher is only sure to fit the `fetch` of its own version.
        return (await fetch(url, { ...(request as UndiciInit), dispatcher })) as unknown as Response;
      } catch (error) {
        if (!plan.proxy) throw error;
        throw new Error(`${rootCause(error)} (through the proxy ${new URL(plan.proxy.origin).host})`);
      }
    },
    close: () => dispatcher.destroy(),
  };
}
