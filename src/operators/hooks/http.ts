import * as v from "valibot";
import { type Connection, DagwireError, messageOf, parseWith } from "../../../sdk/contract/index.js";
import type { HttpRequest, HttpResponse } from "../../../sdk/operators/http.js";
import { baseUrlOf, connectionOfType, extrasOf, Flag, type HookContext } from "./connection.js";
import { bodyOf, printable, readResponse, requestEntries, shown, withFields } from "./http-messages.js";
import { openTransport, type Send } from "./transport/index.js";
import { Amount, Cert, Proxies, Verify } from "./transport/settings.js";
import { withTimeout } from "./transport/timeout.js";

export type { HttpRequest, HttpResponse };

const MAX_REDIRECTS = 30;
const REDIRECTS = [301, 302, 303, 307, 308];
/** The extras that are Airflow's settings. All others are headers. */
const SETTINGS = {
  timeout: v.optional(Amount),
  allow_redirects: v.optional(Flag, true),
  max_redirects: v.optional(Amount, MAX_REDIRECTS),
  check_response: v.optional(Flag, true),
  proxies: v.optional(Proxies),
  proxy: v.optional(Proxies),
  verify: v.optional(Verify),
  verify_ssl: v.optional(Verify),
  cert: v.optional(Cert),
  trust_env: v.optional(Flag),
};
const NOT_HEADERS = [...Object.keys(SETTINGS), "stream"];
const Request = v.strictObject({ ...requestEntries("GET"), allowStatus: v.optional(v.array(v.number())) });

export interface HttpHook {
  /** The URL that an endpoint stands for. */
  resolve(endpoint?: string): URL;
  /** Sends a request, by default a GET, and rejects for a status of 400 or above that is not in `allowStatus`. */
  request(request?: HttpRequest & { allowStatus?: number[] }): Promise<HttpResponse>;
}

export const isFullUrl = (endpoint = ""): boolean => /^https?:\/\//i.test(endpoint);

/** Follows redirects itself, because `fetch` would carry a header such as `X-Api-Key` to any host. */
async function exchange(
  send: Send,
  url: URL,
  init: RequestInit & { method: string; headers: Headers },
  redirects: { follow: boolean; max: number },
): Promise<HttpResponse> {
  let [target, request] = [url, init];
  for (let hops = 0; hops <= redirects.max; hops += 1) {
    const response = await send(target, request);
    const location = redirects.follow && REDIRECTS.includes(response.status) && response.headers.get("location");
    if (!location) return readResponse(response, target);
    await response.body?.cancel();
    const next = new URL(location, target);
    if (!isFullUrl(next.href)) throw new Error("it redirects to something other than HTTP");
    const becomesGet =
      response.status === 303 ? request.method !== "HEAD" : response.status < 303 && request.method === "POST";
    if (becomesGet) {
      request = { ...request, method: "GET", body: undefined };
      request.headers.delete("content-type");
    }
    if (next.origin !== target.origin) {
      if (request.body)
        throw new Error(
          `it redirects the request's body to ${next.origin}. If that is right, name that host in the connection`,
        );
      request = { ...request, headers: new Headers() };
    }
    target = next;
  }
  throw new Error(`it redirects more than ${redirects.max} times`);
}

function credentialsOf(context: HookContext, { login, password = "", extra }: Connection): [string, string][] {
  const headers = Object.entries(extra).flatMap(([name, value]): [string, string][] =>
    NOT_HEADERS.includes(name) || value === null ? [] : [[name, String(value)]],
  );
  if (!login) return headers;
  const basic = Buffer.from(`${login}:${password}`).toString("base64");
  context.mask(basic);
  return [["authorization", `Basic ${basic}`], ...headers];
}

export function checkStatus(response: HttpResponse, method: string, url: URL, allowed: number[] = []): HttpResponse {
  if (response.status < 400 || allowed.includes(response.status)) return response;
  const said = printable(response).trim();
  const detail = said ? `: ${said.slice(0, 500)}` : ".";
  throw new DagwireError("UNAVAILABLE", `${method} ${shown(url)} gave HTTP ${response.status}${detail}`);
}

/** A client for a connection of type `http` or `https`. Without a connection, every endpoint must be a full URL. */
export async function httpHook(context: HookContext, id?: string): Promise<HttpHook> {
  const connection = id === undefined ? undefined : await connectionOfType(context, id, ["http", "https"]);
  const base = connection && baseUrlOf(connection, connection.schema === "https" ? "https" : connection.type);
  // In a connection's URI, what follows the host is its schema. Airflow reads that as the scheme; anything else is a path.
  if (base && connection?.schema && !/^https?$/.test(connection.schema))
    base.pathname += `${connection.schema.replace(/\/$/, "")}/`;
  const settings = connection ? extrasOf(connection, SETTINGS) : v.parse(v.object(SETTINGS), {});
  const redirects = { follow: settings.allow_redirects, max: settings.max_redirects };
  const send = openTransport(context, {
    owner: `the connection ${id}`,
    origin: base?.origin,
    proxies: settings.proxies ?? settings.proxy,
    verify: settings.verify ?? settings.verify_ssl,
    cert: settings.cert,
    trustEnv: settings.trust_env,
  });
  const credentials = connection ? credentialsOf(context, connection) : [];

  function resolve(endpoint = ""): URL {
    if (isFullUrl(endpoint)) return new URL(endpoint);
    if (!base) throw new DagwireError("INVALID_INPUT", "Without a connection, the endpoint must be a full URL.");
    return new URL((/^(\?|$)/.test(endpoint) ? base.href.slice(0, -1) : base.href) + endpoint.replace(/^\//, ""));
  }

  return {
    resolve,
    async request(given = {}) {
      const request = parseWith(Request, given, "The request");
      const url = resolve(request.endpoint);
      const method = request.method.toUpperCase();
      if (request.query) withFields(url.searchParams, request.query);
      const headers = new Headers();
      for (const [name, value] of [
        ...(url.origin === base?.origin ? credentials : []),
        ...Object.entries(request.headers ?? {}),
      ])
        headers.set(name, value);
      const body = bodyOf(request, method, headers);
      const signal = withTimeout(context.signal, settings.timeout);

      const response = await exchange(send, url, { method, headers, body, signal }, redirects).catch((error) => {
        context.signal.throwIfAborted();
        if (error instanceof DagwireError) throw error;
        const reason = error.cause ?? error;
        throw new DagwireError(
          "UNAVAILABLE",
          `${method} ${shown(url)} failed: ${messageOf(reason).trim().replace(/\.$/, "") || reason.code}.`,
        );
      });
      return settings.check_response ? checkStatus(response, method, url, request.allowStatus) : response;
    },
  };
}
