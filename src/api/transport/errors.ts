import { GraphQLError, type GraphQLFormattedError } from "graphql";
import { DagwireError, type ErrorCode } from "../../../sdk/contract/index.js";
import type { Logger } from "../../scheduler/types.js";
import { isOutage } from "../../store/outage.js";
import { isQueryTimeout, QUERY_TIMEOUT_MS } from "../../store/queries/timeout.js";

/** GraphQL quotes a bad variable in its message, however large it is. */
const QUOTE_LENGTH = 1_000;

/** What a caller may be told of an error. One that we did not foresee is logged instead. */
export function maskError(error: unknown, logger: Logger): DagwireError {
  if (error instanceof DagwireError) return error;
  if (isOutage(error)) return new DagwireError("UNAVAILABLE", "The database is unavailable. Try again shortly.");
  if (isQueryTimeout(error)) {
    const message = `The query took over ${QUERY_TIMEOUT_MS / 1000} s. Narrow its filter, or leave out its counts.`;
    return new DagwireError("LIMIT_EXCEEDED", message);
  }
  logger.error({ err: error }, "A request failed");
  return new DagwireError("INTERNAL", "The server failed. Its log has the cause.");
}

export function formatError(error: unknown, logger: Logger): GraphQLFormattedError {
  const located = error instanceof GraphQLError ? error : undefined;
  let cause = error;
  while (cause instanceof GraphQLError && cause.originalError) cause = cause.originalError;

  const place = { locations: located?.locations, path: located?.path };
  if (located && isRequestFault(located, cause)) {
    const code: ErrorCode = cause instanceof DagwireError ? cause.code : "INVALID_INPUT";
    return { message: shorten(located.message), ...place, extensions: { code } };
  }
  const { message, code } = maskError(cause, logger);
  return { message, ...place, extensions: { code } };
}

/** True when GraphQL itself refused the document, a variable or an argument. */
function isRequestFault(error: GraphQLError, cause: unknown): boolean {
  if (error.path) return cause instanceof GraphQLError && cause.nodes !== undefined;
  return cause instanceof GraphQLError || error.nodes !== undefined;
}

function shorten(message: string): string {
  if (message.length <= 2 * QUOTE_LENGTH) return message;
  return `${message.slice(0, QUOTE_LENGTH)} … ${message.slice(-QUOTE_LENGTH)}`;
}
