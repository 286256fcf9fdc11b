/** A user and a password. A password with a slash is told from a port and a path by its start. */
const LOGIN = /^([^\s/]*:\/\/)([^\s:/?#[]*):(?:[^\s/?#]*@|(?!\d*[/?#])[^\s:@]*@(?:[^\s/?#]*@)?)/;
const PASSWORD_PARAMETER = /([?&;])(?:password|passwd|pwd)=(?:\{[^{}]*\}|[^&;#]*)([&;]?)/i;
/** What stands before their `@` is a container, and no user. */
export const HAS_CONTAINERS = /^(abfs|wasb)s?\b/i;

/** The name under which an asset is known: as written, less the credentials of a URI. As in Airflow, a lone user stays. */
export function assetName(written: string): string {
  if (!written.includes("://")) return written;
  let name = written.replace(LOGIN, (_, scheme, user) => (HAS_CONTAINERS.test(scheme) ? `${scheme}${user}@` : scheme));
  while (PASSWORD_PARAMETER.test(name))
    name = name.replace(PASSWORD_PARAMETER, (_, before, after) => (after ? before : ""));
  return name;
}
