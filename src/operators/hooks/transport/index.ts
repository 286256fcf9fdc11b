import type { HookContext } from "../connection.js";
import { proxyFor } from "./proxy.js";
import type { HttpRoute, RoutePlan, Send } from "./route.js";
import type { TransportSettings } from "./settings.js";
import { trustFor } from "./trust.js";

export type { Send };

/** Undefined if Node's defaults will do. */
function planFor(context: HookContext, url: URL, settings: TransportSettings): RoutePlan | undefined {
  const proxy = proxyFor(url, settings, context.mask);
  const trust = trustFor(url, settings);
  const serverTrust = url.protocol === "https:" && Object.keys(trust).length > 0 ? trust : undefined;
  const proxyTrust = proxy?.origin.startsWith("https:") ? { ...trust, identity: undefined } : undefined;
  return proxy || serverTrust ? { proxy, serverTrust, proxyTrust } : undefined;
}

function createTransport(context: HookContext, settings: TransportSettings) {
  const routes = new Map<string, HttpRoute>();
  let closed = false;

  const send: Send = async (url, given) => {
    const request: RequestInit = { ...given, redirect: "manual" };
    const plan = planFor(context, url, settings);
    if (!plan) return fetch(url, request);
    const { openRoute } = await import("./route.js");
    if (closed) throw new Error("the attempt has ended");
    const key = JSON.stringify(plan);
    const route = routes.get(key) ?? openRoute(plan);
    routes.set(key, route);
    return route.send(url, request);
  };

  async function close(): Promise<void> {
    closed = true;
    await Promise.all([...routes.values()].map((route) => route.close()));
  }

  return { send, close };
}

/** Sends each request through the proxy and with the TLS settings that its URL calls for, until the attempt ends. */
export function openTransport(context: HookContext, settings: TransportSettings): Send {
  const { send, close } = createTransport(context, settings);
  context.onEnd(close);
  return send;
}

/** The same for the length of `work`, which the end of the attempt does not cut short. */
export function withTransport<Result>(
  context: HookContext,
  settings: TransportSettings,
  work: (send: Send) => Promise<Result>,
): Promise<Result> {
  const { send, close } = createTransport(context, settings);
  return work(send).finally(close);
}
