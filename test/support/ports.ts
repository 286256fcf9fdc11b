import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

const promisedPorts = new Set<number>();

/** Never the same one twice, since the system may offer a port again before its first taker has bound it. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  if (promisedPorts.has(port)) return freePort();
  promisedPorts.add(port);
  return port;
}
