import * as v from "valibot";
import { DagwireError, isJsonObject, LIMITS } from "../../sdk/contract/index.js";
import type { HttpRequest, PagedHttpOptions } from "../../sdk/operators/http.js";
import { executor, type OperatorTask } from "./executor.js";
import { type HttpHook, httpHook, isFullUrl } from "./hooks/http.js";
import { printable, requestEntries } from "./hooks/http-messages.js";

const MAX_PAGES = 10_000;

const requestArgs = (method: string) => ({ connection: v.optional(v.string()), ...requestEntries(method) });

type Callbacks = Partial<PagedHttpOptions<unknown>>;

async function prepare(
  args: HttpRequest & { connection?: string },
  task: OperatorTask,
): Promise<[HttpHook, HttpRequest]> {
  const endpoint = await task.render("endpoint", args.endpoint, "url");
  const connection =
    (await task.render("connection", args.connection)) ?? (isFullUrl(endpoint) ? undefined : "http_default");
  const headers = await task.render("headers", args.headers, "header");
  const type = new Headers(headers).get("content-type") ?? (/^\s*(\{\s*"|\[)/.test(args.body ?? "") ? "json" : "");
  const language = /json/i.test(type)
    ? "json"
    : /urlencoded/i.test(type)
      ? "url"
      : /html|xml/i.test(type)
        ? "html"
        : "text";
  const request = {
    endpoint,
    method: args.method,
    headers,
    query: await task.render("query", args.query),
    json: await task.render("json", args.json, "data"),
    form: await task.render("form", args.form),
    body: await task.render("body", args.body, language),
  };
  task.beforeActing?.();
  return [await httpHook(task.context, connection), request];
}

/** The first request with a page's changes. A link to another host gets none of its headers, fields or body. */
function nextRequest(hook: HttpHook, first: HttpRequest, changes: HttpRequest, currentUrl: string): HttpRequest {
  const { endpoint } = changes;
  // A link from the service is relative to the page that holds it, as in a browser.
  const link = endpoint === undefined ? undefined : new URL(endpoint, currentUrl);
  if (link && link.origin !== hook.resolve(first.endpoint).origin)
    return { method: first.method, ...changes, endpoint: link.href };
  const inherited = Object.entries(first.query ?? {}).filter(([name]) => !link?.searchParams.has(name));
  return {
    ...first,
    ...changes,
    endpoint: link?.href ?? first.endpoint,
    headers: { ...first.headers, ...changes.headers },
    query: { ...Object.fromEntries(inherited), ...changes.query },
    ...(first.form && { form: { ...first.form, ...changes.form } }),
    ...(isJsonObject(first.json) && isJsonObject(changes.json) && { json: { ...first.json, ...changes.json } }),
  };
}

export const http = executor(
  v.strictObject({ ...requestArgs("POST"), logResponse: v.optional(v.boolean()) }),
  async (args, task) => {
    const { responseCheck, responseFilter, paginate }: Callbacks = task.code ?? {};
    const [hook, first] = await prepare(args, task);
    const results: unknown[] = [];
    let size = 0;
    for (let request = first; results.length < MAX_PAGES && size <= LIMITS.xcomSize; ) {
      const response = await hook.request(request);
      task.context.log(`${request.method} ${response.url.replace(/\?.*/s, "")}: HTTP ${response.status}`);
      if (args.logResponse) task.context.log(printable(response));
      if (responseCheck && !(await responseCheck(response)))
        throw new DagwireError("INVALID_VALUE", "The response did not pass responseCheck.");
      const result = responseFilter ? await responseFilter(response) : response.text;
      if (!paginate) return result;
      results.push(result);
      size += JSON.stringify(result ?? null).length;
      const changes = await paginate(response);
      if (!changes) return results;
      request = nextRequest(hook, first, changes, response.url);
    }
    const advice = "Check that paginate ends, or keep less of each page with responseFilter";
    throw new DagwireError(
      "LIMIT_EXCEEDED",
      `The reply has over ${MAX_PAGES} pages or ${LIMITS.xcomSize} characters. ${advice}.`,
    );
  },
);

export const httpSensor = executor(
  v.strictObject({ ...requestArgs("GET"), waitOnStatus: v.optional(v.array(v.number()), [404]) }),
  async (args, task) => {
    const { responseCheck }: Callbacks = task.code ?? {};
    const [hook, request] = await prepare(args, task);
    const response = await hook.request({ ...request, allowStatus: args.waitOnStatus });
    task.context.log(`${request.method} ${response.url.replace(/\?.*/s, "")}: HTTP ${response.status}`);
    return !args.waitOnStatus.includes(response.status) && Boolean(!responseCheck || (await responseCheck(response)));
  },
);
