import { DagwireError, type Json } from "../../../../../sdk/contract/index.js";
import { unreachable } from "../../connection.js";
import { describeReply, retryingFetch } from "../../retrying-fetch.js";
import { openTransport, type Send, withTransport } from "../../transport/index.js";
import { DISCARD, type OpenSession, type RowSink } from "../session.js";
import { literalOf, parseExactly } from "../values.js";
import { type CellReader, readerOf } from "./cells.js";
import { TrinoHeaders } from "./headers.js";
import { transportOf } from "./transport.js";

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
export const open: OpenSession = async (connection, context) => {
  const headers = new TrinoHeaders(connection);
  const { base, settings } = transportOf(connection, headers.authorization !== undefined);
  const transport = openTransport(context, settings);
  const closed = new AbortController();
  let next: URL | undefined;

  const headersFor = (url: URL): Record<string, string> => ({
    ...headers.forRequest(),
    ...(headers.authorization && url.origin === base.origin && { authorization: headers.authorization }),
  });

  async function fetchPage(send: Send, url: URL, signal: AbortSignal, body?: string): Promise<Page> {
    const request = {
      method: body === undefined ? "GET" : "POST",
      body,
      headers: headersFor(url),
      signal,
    };
    const rule = { statuses: BUSY_STATUSES, unanswered: body === undefined, empty: true };
    const reply = await retryingFetch(url, request, rule, send).catch((error) =>
      Promise.reject(unreachable(connection, error)),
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
    const url = next;
    if (!url) return;
    const request = { method: "DELETE", headers: headersFor(url), signal: AbortSignal.timeout(TIDY_MS) };
    // Like the last rollback, this may outlast the attempt and its transport.
    await withTransport(context, settings, (send) => send(url, request));
  }

  async function execute(send: Send, text: string, sink: RowSink, signal: AbortSignal): Promise<number | undefined> {
    let readers: CellReader[] | undefined;
    try {
      for (
        let page = await fetchPage(send, new URL("v1/statement", base), signal, text);
        ;
        page = await fetchPage(send, next, signal)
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
    execute: ({ text }, sink) => execute(transport, text, sink, closed.signal),
    cancel,
    inTransaction: () => headers.inTransaction,
    close() {
      closed.abort();
      // With no link to lose, the server would keep a script's open transaction until it timed out.
      if (!headers.inTransaction) return;
      const rollBack = (send: Send) => execute(send, "ROLLBACK", DISCARD, AbortSignal.timeout(TIDY_MS));
      withTransport(context, settings, rollBack).catch(() => {});
    },
  };
};
