import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { type IncomingMessage, request as relay } from "node:http";
import type { ServerOptions } from "node:https";
import { connect, type Server, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { http } from "dagwire/operators";
import { afterAll, afterEach, beforeEach, onTestFinished, vi } from "vitest";
import type { JsonObject } from "#sdk/contract/index.js";
import { runOperator, serve } from "./support.js";

/** Hides the machine's proxies and CA bundles from each test of the file, and undoes the test's `vi.stubEnv`. */
export function isolateFromEnvironment(): void {
  beforeEach(() => {
    for (const name of Object.keys(process.env)) if (/_(proxy|ca_bundle)$/i.test(name)) vi.stubEnv(name, undefined);
  });
  afterEach(() => {
    vi.unstubAllEnvs();
  });
}

/** Runs a GET through a connection with these extras. */
export function get(host: string, extra: JsonObject = {}, options: Parameters<typeof http>[0] = {}) {
  return runOperator(http({ method: "GET", ...options }), {
    connections: { http_default: { type: "http", host, extra } },
  });
}

export function openSockets(server: Server): Set<Socket> {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => {
    sockets.add(socket);
    socket.on("close", () => sockets.delete(socket));
  });
  return sockets;
}

/** A private authority for one test file, with a certificate for a server on loopback and one for a client. */
export function makeAuthority() {
  const folder = mkdtempSync(join(tmpdir(), "dagwire-authority-"));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  const issue = (name: string, rest: string) => {
    const command = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name} ${rest}`;
    const [cert, key] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
    execFileSync("openssl", [...command.split(" "), "-out", cert, "-keyout", key], { cwd: folder, stdio: "pipe" });
    return { cert, key };
  };
  const ca = issue("ca", "-addext keyUsage=keyCertSign").cert;
  const signed = "-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE";
  const server = issue("server", `${signed} -addext subjectAltName=IP:127.0.0.1`);
  const tls = { ca: readFileSync(ca), cert: readFileSync(server.cert), key: readFileSync(server.key) };
  return { ca, server, client: issue("client", signed), tls };
}

/** A proxy that forwards and tunnels, to loopback only. `seen` has the method and target of all that it was asked. */
export async function startProxy({ credentials, tls }: { credentials?: string; tls?: ServerOptions } = {}) {
  const seen: string[] = [];
  function refusal({ method, url, headers }: Pick<IncomingMessage, "method" | "url" | "headers">) {
    seen.push(`${method} ${url}`);
    if (credentials && headers["proxy-authorization"] !== `Basic ${btoa(credentials)}`) return 407;
    return /^(http:\/\/)?127\.0\.0\.1:\d+(\/|$)/.test(url ?? "") ? undefined : 403;
  }
  const { url, server, requests } = await serve((response, request) => {
    const status = refusal(request);
    if (status) return response.writeHead(status).end("refused by the proxy");
    const { "proxy-authorization": _, ...headers } = request.headers;
    return relay(request.url, { method: request.method, headers, agent: false }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers));
    })
      .on("error", () => response.destroy())
      .end(request.body);
  }, tls);
  server.on("connect", (request: IncomingMessage, socket: Socket) => {
    socket.on("error", () => {});
    const status = refusal(request);
    if (status) return socket.end(`HTTP/1.1 ${status} Refused\r\n\r\n`);
    const onward = connect(Number(request.url?.split(":")[1]), "127.0.0.1", () => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(onward).pipe(socket);
    });
    socket.on("close", () => onward.destroy());
    return onward.on("error", () => socket.destroy());
  });
  const sockets = openSockets(server);
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
  });
  return { url, host: new URL(url).host, seen, requests, server, sockets };
}
