import { unescape as percentDecode } from "node:querystring";
import { DagwireError } from "../../../../sdk/contract/index.js";
import { bareHost, isExempt } from "./no-proxy.js";
import type { Setting, TransportSettings } from "./settings.js";

export interface ProxyServer {
  /** Without the credentials, so it is safe to show. */
  origin: string;
  authorization?: string;
}

/** The lower-case name comes first, and turns the other off if it is empty. */
function fromEnvironment(scheme: string): Setting | undefined {
  const name = [`${scheme}_proxy`, `${scheme.toUpperCase()}_PROXY`].find((name) => process.env[name] !== undefined);
  const value = name && process.env[name];
  return value ? { value, source: `the variable ${name}` } : undefined;
}

/** The order of Python's requests, in which NO_PROXY limits the environment's proxies and not the connection's. */
function choose(url: URL, { proxies = {}, trustEnv = true, owner }: TransportSettings): Setting | undefined {
  const scheme = url.protocol.slice(0, -1);
  const exemptions = proxies.no_proxy ?? (process.env.no_proxy || process.env.NO_PROXY || "");
  for (const key of [`${scheme}://${bareHost(url)}`, scheme, `all://${bareHost(url)}`, "all"]) {
    const value = proxies[key];
    if (typeof value === "string") return value ? { value, source: owner } : undefined;
    if (value === null || !trustEnv || key.includes("://")) continue;
    const inherited = fromEnvironment(key);
    if (inherited && !isExempt(url, exemptions)) return inherited;
  }
  return undefined;
}

/** Its errors never quote the value: in one that cannot be parsed, the password cannot be found either. */
function parse({ value, source }: Setting): URL {
  const refuse = (problem: string) => new DagwireError("INVALID_INPUT", `The proxy in ${source} ${problem}.`);
  const scheme = /^\s*([a-z][a-z\d+.-]*):\/\//i.exec(value)?.[1];
  if (scheme && !/^https?$/i.test(scheme)) throw refuse(`has the scheme ${scheme}, and only http and https work`);
  const url = URL.parse(scheme ? value : `http://${value.trim()}`);
  // A raw "/", "?" or "#" in the password makes the user's name look like the host.
  if (url && !(url.pathname + url.search + url.hash).includes("@")) return url;
  throw refuse("is not a URL such as http://proxy:3128. Percent-encode any special characters in its password");
}

/** The proxy for a URL, if it has one. From here on, the attempt masks that proxy's password. */
export function proxyFor(
  url: URL,
  settings: TransportSettings,
  mask: (secret: string) => void,
): ProxyServer | undefined {
  const chosen = choose(url, settings);
  if (!chosen) return undefined;
  const { origin, username, password } = parse(chosen);
  if (!username) return { origin };
  const basic = Buffer.from(`${percentDecode(username)}:${percentDecode(password)}`).toString("base64");
  for (const secret of [password, percentDecode(password), basic]) mask(secret);
  return { origin, authorization: `Basic ${basic}` };
}
