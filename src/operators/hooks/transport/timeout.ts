const MAX_TIMER_MS = 2 ** 31 - 1;

/** With 0 seconds or none, there is no limit. */
export function withTimeout(signal: AbortSignal, seconds: number | undefined): AbortSignal {
  if (!seconds) return signal;
  // `AbortSignal.any` holds its sources weakly, so an `AbortSignal.timeout` can be collected before it fires.
  const limit = new AbortController();
  const expire = () => limit.abort(new Error(`the timeout of ${seconds} s has passed`));
  setTimeout(expire, Math.min(seconds * 1000, MAX_TIMER_MS)).unref();
  return AbortSignal.any([signal, limit.signal]);
}
