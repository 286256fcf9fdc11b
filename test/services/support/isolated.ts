import { join } from "node:path";
import { installed, type Programs } from "./programs.js";

const INSIDE = `set -e
ip link set lo up
setpriv --pdeathsig KILL socat "UNIX-LISTEN:$1,fork" "TCP:127.0.0.1:$2" &
shift 2
exec "$@"`;

/** Starts a program in a network of its own, of which only `port` can be reached, on loopback. */
export async function startIsolated(
  programs: Programs,
  port: number,
  command: string[],
  ready: () => unknown,
  options: Parameters<Programs["start"]>[3],
) {
  const socket = join(programs.folder(), "relay");
  const relay = [`TCP-LISTEN:${port},bind=127.0.0.1,reuseaddr,fork`, `UNIX-CONNECT:${socket}`];
  await programs.start(installed("/usr/bin/socat"), relay, () => true);
  const args = ["--map-root-user", "--net", "sh", "-c", INSIDE, "sh", socket, String(port), ...command];
  return programs.start("unshare", args, ready, options);
}
