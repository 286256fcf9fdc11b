import * as v from "valibot";
import { DagwireError, type Json } from "../../../../sdk/contract/index.js";
import { baseUrlOf, extrasOf, unreachable } from "../connection.js";
import { describeReply, retryingFetch } from "../retrying-fetch.js";
import { DISCARD, type OpenSession, type RowSink } from "./session.js";
import { type CellReader, readerOf } from "./trino-cells.js";
import { TrinoHeaders } from "./trino-headers.js";
import { literalOf, parseExactly } from "./values.js";

const BUSY_STATUSES = [429, 502, 503, 504];
const TIDY_MS = 5_000;

interface Page {
  id: string;
  nextUri?: string;
  columns?: { name: string; type: string }[];
  data?: Json[][];
  updateCount?: number;
  error?: { message: string; errorName: string };
}

/** Trino and Presto: a statement is posted, and then its pages are followed until one has no `nextUri`. */
export const open: OpenSession = async (connection) => {
  const { protocol } = extrasOf(connection, { protocol: v.optional(v.picklist(["http", "https"])) });
  const headers = new TrinoHeaders(connection);
  const base = baseUrlOf(connection, protocol ?? (headers.authorization ? "https" : "http"));
  const closed = new AbortController();
  let next: URL | undefined;

  const headersFor = (url: URL): Record<string, string> => ({
    ...headers.forRequest(),
    ...(headers.authorization && url.origin === base.origin && { authorization: headers.authorization }),
  });

  async function fetchPage(url: URL, signal: AbortSignal, body?: string): Promise<Page> {
    const request = {
      method: body === undefined ? "GET" : "POST",
      body,
      headers: headersFor(url),
      signal,
    };
    const reply = await retryingFetch(url, request, { statuses: BUSY_STATUSES, unanswered: body === undefined }).catch(
      (error) => Promise.reject(unreachable(connection, error)),
    );
    if (reply.status !== 200 || !reply.headers.get("content-type")?.includes("json")) {
      throw new DagwireError("UNAVAILABLE", `The connection ${connection.id} answered ${describeReply(reply)}`);
    }
    headers.update(reply.headers);
    const page = parseExactly(reply.text) as unknown as Page;
    next = page.nextUri ? new URL(page.nextUri) : undefined;
    if (page.error) throw new Error(`${page.error.errorName}: ${page.error.message} (query ${page.id})`);
    return page;
  }

  async function cancel(): Promise<void> {
    if (next) await fetch(next, { method: "DELETE", headers: headersFor(next), signal: AbortSignal.timeout(TIDY_MS) });
  }

  async function execute(text: string, sink: RowSink, signal: AbortSignal): Promise<number | undefined> {
    let readers: CellReader[] | undefined;
    try {
      for (
        let page = await fetchPage(new URL("v1/statement", base), signal, text);
        ;
        page = await fetchPage(next, signal)
      ) {
        if (!readers && page.columns) sink.columns(page.columns.map(({ name }) => name));
        readers ??= page.columns?.map(({ type }) => readerOf(type));
        for (const row of page.data ?? []) sink.row(row.map((value, index) => (readers?.[index] ?? readerOf())(value)));
        if (!next) return page.updateCount;
      }
    } catch (error) {
      // A query whose pages cannot be read would run on.
      await cancel().catch(() => {});
      throw error;
    }
  }

  return {
    syntax: { dialect: "trino", backslashEscapes: false },
    placeholder: (_, value) => literalOf(value, (text) => `'${text.replaceAll("'", "''")}'`),
    execute: ({ text }, sink) => execute(text, sink, closed.signal),
    cancel,
    close() {
      closed.abort();
      // With no link to lose, the server would keep a script's open transaction until it timed out.
      if (headers.inTransaction) execute("ROLLBACK", DISCARD, AbortSignal.timeout(TIDY_MS)).catch(() => {});
    },
  };
};
