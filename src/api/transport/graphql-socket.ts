import {
  type ExecutionArgs,
  type ExecutionResult,
  execute,
  type GraphQLError,
  type GraphQLFormattedError,
  locatedError,
} from "graphql";
import { CloseCode, makeServer, type SubscribePayload } from "graphql-ws";
import { checkExactNumbers } from "../../../sdk/contract/exact-json.js";
import { DagwireError, type ErrorCode } from "../../../sdk/contract/index.js";
import type { Principal } from "../access/principal.js";
import { Budget } from "../values/budget.js";
import { type Endpoint, traceParentOf } from "./endpoint.js";
import { formatError, maskError } from "./errors.js";
import { REQUEST_LIMITS } from "./limits.js";
import { type Peer, TRY_AGAIN_LATER } from "./peer.js";
import { ReplyQueue } from "./reply-queue.js";

/** The socket is not read while this many of its queries and mutations are executing. */
const MAX_EXECUTING = 2_000;

const CLOSE_CODES: Partial<Record<ErrorCode, number>> = {
  UNAUTHENTICATED: CloseCode.Forbidden,
  RATE_LIMITED: 4429,
};

/** Serves one graphql-ws connection. */
export function serveGraphqlSocket(peer: Peer, endpoint: Endpoint): void {
  const { schema, documents, authenticator, logger } = endpoint;
  const { socket, request } = peer;
  const subscriptions = new Map<string, SubscribePayload>();
  const budgets = new Map<SubscribePayload, Budget>();
  const replies = new ReplyQueue(peer, endpoint.values);
  let principal: Principal;
  let executing = 0;
  /** The text of the message that is being handled, until its first wait. */
  let received = "";

  const refuse = (error: unknown): void => {
    const { code, message } = maskError(error, logger);
    socket.close(CLOSE_CODES[code] ?? TRY_AGAIN_LATER, message);
  };

  // Work that outlives its socket fails when the server stops, which is no fault to log.
  const format = (errors: readonly GraphQLError[]): GraphQLFormattedError[] =>
    peer.isOpen ? errors.map((error) => formatError(error, logger)) : [];

  const prepare = (id: string, payload: SubscribePayload): ExecutionArgs | readonly GraphQLError[] => {
    const { query, operationName, variables, extensions } = payload;
    try {
      checkExactNumbers(received, "The request");
    } catch (error) {
      return [locatedError(error, undefined)];
    }
    const operation = documents.prepare(query, operationName, variables);
    if (!("document" in operation)) return operation;
    if (operation.node.operation === "subscription") {
      const limit = REQUEST_LIMITS.subscriptionsPerSocket;
      if (subscriptions.size >= limit) {
        const message = `A socket holds at most ${limit} subscriptions. Open another.`;
        return [locatedError(new DagwireError("LIMIT_EXCEEDED", message), undefined)];
      }
      subscriptions.set(id, payload);
    }
    const budget = new Budget(endpoint.underWay, REQUEST_LIMITS.valuesPerMessage);
    budgets.set(payload, budget);
    const contextValue = endpoint.createContext(principal, budget, traceParentOf(extensions?.traceparent));
    return { schema, document: operation.document, operationName, variableValues: variables, contextValue };
  };

  const forget = (id: string, payload: SubscribePayload): void => {
    budgets.get(payload)?.close();
    budgets.delete(payload);
    if (subscriptions.get(id) === payload) subscriptions.delete(id);
  };

  const server = makeServer({
    connectionInitWaitTimeout: 10_000,
    async onConnect({ connectionParams: params }) {
      try {
        const authorization = params?.authorization ?? params?.Authorization ?? request.headers.authorization;
        principal = await authenticator.admit(authorization, request.socket.remoteAddress);
        if (!peer.isOpen) return false;
        socket.once("close", authenticator.hold(principal, refuse));
        peer.trust();
        return true;
      } catch (error) {
        refuse(error);
        return false;
      }
    },
    onSubscribe: (_, id, payload) => prepare(id, payload),
    async execute(args): Promise<ExecutionResult> {
      if (++executing === MAX_EXECUTING) socket.pause();
      try {
        return await execute(args);
      } finally {
        if (executing-- === MAX_EXECUTING) socket.resume();
      }
    },
    onNext(_, _id, payload, _args, { data, errors }) {
      budgets.get(payload)?.reset();
      return errors ? { data, errors: format(errors) } : undefined;
    },
    onError(_, id, payload, errors) {
      forget(id, payload);
      return peer.isOpen ? format(errors) : undefined;
    },
    onComplete: (_, id, payload) => forget(id, payload),
  });

  const closed = server.opened(
    {
      protocol: socket.protocol,
      send: (text) => replies.send(text)?.catch(refuse),
      close: (code, reason) => socket.close(code, reason),
      onMessage(handle) {
        socket.on("message", (data) => {
          // The other side may go on sending after we have closed, and its token may be the reason.
          if (!peer.isOpen) return;
          received = String(data);
          handle(received).catch(refuse);
          received = "";
        });
      },
    },
    undefined,
  );
  socket.once("close", (code, reason) => {
    for (const budget of budgets.values()) budget.close();
    void closed(code, String(reason));
  });
}
