import * as v from "valibot";
import { DagwireError, type Json, LIMITS } from "../../../sdk/contract/index.js";
import type { HttpFields, HttpRequest, HttpResponse } from "../../../sdk/operators/http.js";
import { parseIntegersExactly } from "./sql/values.js";

const Field = v.union([v.string(), v.number(), v.boolean()]);
const Fields = v.optional(v.record(v.string(), v.nullish(v.union([Field, v.array(Field)]))));

export const requestEntries = (method: string) => ({
  endpoint: v.optional(v.string()),
  method: v.optional(v.string(), method),
  query: Fields,
  headers: v.optional(v.record(v.string(), v.string())),
  json: v.optional(v.custom<Json>(() => true)),
  form: Fields,
  body: v.optional(v.string()),
});

/** Without the query, which often holds a key. */
export const shown = (url: URL): string => url.origin + url.pathname;

export function withFields(search: URLSearchParams, fields: HttpFields = {}): URLSearchParams {
  for (const [name, values] of Object.entries(fields)) {
    search.delete(name);
    for (const value of [values ?? []].flat()) search.append(name, String(value));
  }
  return search;
}

export function bodyOf(
  { json, form, body }: HttpRequest,
  method: string,
  headers: Headers,
): string | URLSearchParams | undefined {
  const given = [json, form, body].filter((part) => part !== undefined).length;
  if (given > 1) throw new DagwireError("INVALID_INPUT", "A request can have only one of json, form and body.");
  if (given > 0 && (method === "GET" || method === "HEAD")) {
    throw new DagwireError("INVALID_INPUT", `A ${method} cannot have json, form or body. Set method, or use query.`);
  }
  if (json === undefined) return form ? withFields(new URLSearchParams(), form) : body;
  if (!headers.has("content-type")) headers.set("content-type", "application/json");
  return JSON.stringify(json);
}

async function readBytes(response: Response, url: URL): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > LIMITS.inputsSize) {
      throw new DagwireError(
        "LIMIT_EXCEEDED",
        `The reply from ${shown(url)} is larger than ${LIMITS.inputsSize} bytes.`,
      );
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export async function readResponse(response: Response, url: URL): Promise<HttpResponse> {
  const { status, headers } = response;
  const bytes = await readBytes(response, url);
  const charset = /charset="?([\w-]+)/i.exec(headers.get("content-type") ?? "")?.[1] ?? "UTF-8";
  const invalid = (fault: string): DagwireError =>
    new DagwireError("INVALID_VALUE", `The reply from ${shown(url)} is not ${fault}.`);
  let decoded: string | undefined;
  function text(): string {
    try {
      decoded ??= new TextDecoder(charset, { fatal: true }).decode(bytes);
      return decoded;
    } catch {
      throw invalid(`${charset} text. Decode its bytes() yourself, which an operator does in responseFilter`);
    }
  }
  return {
    status,
    url: url.href,
    // `get` joins a repeated Set-Cookie, which iterating does not.
    headers: Object.fromEntries([...headers.keys()].map((name) => [name, headers.get(name) as string])),
    get text() {
      return text();
    },
    bytes: () => bytes,
    json<Value>() {
      const source = text().trim() || "null";
      try {
        return parseIntegersExactly(source) as Value;
      } catch {
        throw invalid("JSON. Set logResponse to see it");
      }
    },
  };
}

/** For a log or an error, where a wrong character does no harm. */
export function printable(response: HttpResponse): string {
  try {
    return response.text;
  } catch {
    return new TextDecoder().decode(response.bytes());
  }
}
