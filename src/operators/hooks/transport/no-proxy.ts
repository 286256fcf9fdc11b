import { BlockList, isIPv4 } from "node:net";

function inNetwork(host: string, entry: string): boolean {
  const [, network = "", bits] = /^([\d.]+)\/(\d+)$/.exec(entry) ?? [];
  if (!isIPv4(host) || !isIPv4(network) || Number(bits) > 32) return false;
  const range = new BlockList();
  range.addSubnet(network, Number(bits));
  return range.check(host);
}

/** A URL's host, with an IPv6 address out of its brackets. */
export const bareHost = (url: URL): string => url.hostname.replace(/^\[|\]$/g, "");

/** Whether a NO_PROXY list covers a URL. Undici's own reading lacks the networks that Python's requests knows. */
export function isExempt(url: URL, list: string): boolean {
  if (list.trim() === "*") return true;
  const host = bareHost(url);
  const names = [host, `${host}:${url.port || (url.protocol === "https:" ? 443 : 80)}`];
  return list
    .split(",")
    .map((entry) => entry.trim().toLowerCase().replace(/^\.+/, ""))
    .some((entry) => entry && (inNetwork(host, entry) || names.some((name) => `.${name}`.endsWith(`.${entry}`))));
}
