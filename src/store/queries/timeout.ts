/** How long a query may wait and run, on both databases. */
export const QUERY_TIMEOUT_MS = 30_000;

const QUERY_CANCELLED = "57014";

export class QueryTimeout extends Error {
  override name = "QueryTimeout";
  override message = "The query took too long.";
}

export function isQueryTimeout(error: unknown): boolean {
  type Fault = { originalCode?: string };
  const { meta, cause } = (error ?? {}) as { meta?: { driverAdapterError?: { cause?: Fault } }; cause?: Fault };
  return error instanceof QueryTimeout || (meta?.driverAdapterError?.cause ?? cause)?.originalCode === QUERY_CANCELLED;
}
