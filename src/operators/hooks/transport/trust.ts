import type { Setting, TransportSettings } from "./settings.js";

/** How a TLS handshake departs from Node's defaults. */
export interface Trust {
  unverified?: true;
  authorities?: Setting;
  identity?: { cert: Setting; key: Setting };
}

function authoritiesOf({
  verify,
  trustEnv = true,
  bundleFromEnv = trustEnv,
  owner,
}: TransportSettings): Setting | undefined {
  if (typeof verify === "string") return { value: verify, source: owner };
  const name = ["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"].find((name) => process.env[name]);
  return bundleFromEnv && name ? { value: process.env[name] as string, source: `the variable ${name}` } : undefined;
}

/** Unlike Python's requests, this lets no other origin see the client certificate or go unverified. */
export function trustFor(url: URL, settings: TransportSettings): Trust {
  const { origin, verify, cert, owner: source } = settings;
  const isOwn = url.origin === origin;
  const authorities = authoritiesOf(settings);
  return {
    ...(isOwn && verify === false ? { unverified: true } : authorities && { authorities }),
    ...(isOwn && cert && { identity: { cert: { value: cert[0], source }, key: { value: cert[1], source } } }),
  };
}
