import { once } from "node:events";
import { type IncomingMessage, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { handleProtocols } from "graphql-ws";
import { type WebSocket, WebSocketServer } from "ws";
import { LIMITS, WORKER_PATH } from "../../../sdk/contract/index.js";
import type { Logger } from "../../scheduler/types.js";
import { Context, type Services } from "../context.js";
import { createSchema } from "../schema.js";
import { StoredValues } from "../values/stored-values.js";
import { WorkerSession } from "../worker-socket/session.js";
import { Authenticator } from "./authenticator.js";
import { Documents } from "./documents.js";
import { type Endpoint, GRAPHQL_PATH } from "./endpoint.js";
import { serveGraphqlSocket } from "./graphql-socket.js";
import { createHttpApp, type HttpOptions } from "./http.js";
import { REQUEST_LIMITS } from "./limits.js";
import { Peer } from "./peer.js";

/** How long requests under way, and sockets' closing handshakes, may take when the server stops. */
const CLOSE_GRACE_MS = 1_000;
const GOING_AWAY = 1001;

export interface Transport {
  /** Gives the port. */
  listen(port: number, host: string): Promise<number>;
  close(): Promise<void>;
}

function refuseUpgrade(stream: Duplex, status: number): void {
  stream.on("error", () => stream.destroy());
  stream.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\n\r\n`, () => stream.destroy());
}

/** Browsers do not apply CORS to WebSockets, so the server does. */
function isAllowedOrigin({ headers }: IncomingMessage, cors: string[]): boolean {
  const { origin } = headers;
  if (origin === undefined || cors.includes("*") || cors.includes(origin)) return true;
  return URL.canParse(origin) && [headers.host, headers["x-forwarded-host"]].includes(new URL(origin).host);
}

/** HTTP, graphql-ws and the worker socket on one port. */
export async function createTransport(services: Services, logger: Logger, options: HttpOptions): Promise<Transport> {
  const schema = createSchema();
  const authenticator = new Authenticator(services);
  const values = new StoredValues(services.store.queries.columns, services.pieces);
  const endpoint: Endpoint = {
    schema,
    authenticator,
    logger,
    documents: new Documents(schema),
    values,
    underWay: { bytes: 0 },
    createContext: (principal, budget, traceParent) => new Context(services, values, principal, budget, traceParent),
  };
  const app = await createHttpApp(endpoint, options);
  const clients = new WebSocketServer({ noServer: true, maxPayload: REQUEST_LIMITS.bodyBytes, handleProtocols });
  const workers = new WebSocketServer({ noServer: true, maxPayload: LIMITS.frameSize });
  const sockets = (): WebSocket[] => [...clients.clients, ...workers.clients];

  app.server.on("upgrade", (request: IncomingMessage, stream: Duplex, head: Buffer) => {
    const [path] = request.url?.split("?") ?? [];
    if (!isAllowedOrigin(request, options.cors)) {
      refuseUpgrade(stream, 403);
    } else if (path === GRAPHQL_PATH) {
      clients.handleUpgrade(request, stream, head, (socket) => serveGraphqlSocket(new Peer(socket, request), endpoint));
    } else if (path === WORKER_PATH && authenticator.open) {
      workers.handleUpgrade(request, stream, head, (socket) => {
        void new WorkerSession(new Peer(socket, request), services, logger).start(authenticator);
      });
    } else {
      refuseUpgrade(stream, path === WORKER_PATH ? 503 : 404);
    }
  });

  return {
    async listen(port, host) {
      await app.ready();
      await once(app.server.listen(port, host), "listening");
      return (app.server.address() as AddressInfo).port;
    },
    async close() {
      for (const socket of sockets()) socket.close(GOING_AWAY, "The server is stopping.");
      authenticator.close();
      clients.close();
      workers.close();
      const deadline = setTimeout(() => {
        for (const socket of sockets()) socket.terminate();
        app.server.closeAllConnections();
      }, CLOSE_GRACE_MS);
      await new Promise((resolve) => app.server.close(resolve));
      clearTimeout(deadline);
    },
  };
}
