import { setTimeout as sleep } from "node:timers/promises";
import { DagwireError } from "../../../sdk/contract/index.js";
import type { Send } from "./transport/index.js";

const MAX_PAUSE_MS = 10_000;
const PATIENCE_MS = 120_000;

export interface RetryRule {
  statuses: number[];
  /** Whether to repeat a request that got no answer. Only for requests that are safe to repeat. */
  unanswered: boolean;
  /** Whether to repeat one that got a 200 with no body, as a Trino under load can give. */
  empty?: boolean;
}

export interface Reply {
  status: number;
  headers: Headers;
  text: string;
}

function retryAfterMs(headers: Headers): number | undefined {
  const value = headers.get("retry-after");
  if (!value) return undefined;
  const ms = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return ms > 0 ? ms : undefined;
}

/** Repeats a request, with growing pauses, for up to two minutes. Redirects are not followed: they would carry tokens. */
export async function retryingFetch(url: URL, request: RequestInit, rule: RetryRule, send: Send): Promise<Reply> {
  const signal = request.signal ?? undefined;
  const deadline = Date.now() + PATIENCE_MS;
  for (let backoff = 100; ; backoff = Math.min(backoff * 2, MAX_PAUSE_MS)) {
    let pause = backoff;
    try {
      const response = await send(url, { ...request, redirect: "manual" });
      const reply = { status: response.status, headers: response.headers, text: await response.text() };
      pause = retryAfterMs(reply.headers) ?? backoff;
      const again = rule.statuses.includes(reply.status) || (rule.empty && reply.status === 200 && !reply.text.trim());
      if (!again || Date.now() + pause > deadline) return reply;
    } catch (error) {
      // A wrong setting does not pass with time.
      if (error instanceof DagwireError) throw error;
      if (!rule.unanswered || signal?.aborted || Date.now() + pause > deadline) throw error;
    }
    await sleep(pause, undefined, { signal });
  }
}

export function describeReply({ status, text }: Reply): string {
  return `HTTP ${status}${text.trim() && `: ${text.trim().slice(0, 500)}`}`;
}
