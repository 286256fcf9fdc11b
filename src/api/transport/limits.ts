/** Bounds on requests. They are the same over HTTP and WebSocket. */
export const REQUEST_LIMITS = {
  bodyBytes: 64 * 1024 * 1024,
  queryTokens: 100_000,
  queryDepth: 20,
  /** Fields and fragments in a document, with each use of a fragment counted in full. */
  querySelections: 2_000,
  queryAliases: 100,
  /** Of one field with arguments in one place. Validation compares the arguments of every pair. */
  queryRepeats: 10,
  /** An estimate of the fields in the answer. */
  queryCost: 2_000_000,
  /** Of rows and other data that one reply holds in memory. Large values are streamed, and do not count. */
  replyBytes: 64 * 1024 * 1024,
  allRepliesBytes: 96 * 1024 * 1024,
  /** Of large values in one WebSocket message, which its reader must hold whole. */
  valuesPerMessage: 256 * 1024 * 1024,
  subscriptionsPerSocket: 20_000,
  /** For each address. */
  failedSignInsPerMinute: 30,
} as const;
