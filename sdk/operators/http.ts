import type { Json } from "../contract/index.js";
import type { Operator } from "../task/operator.js";
import { operatorOf } from "./spec.js";

type Field = string | number | boolean;
/** A field that is null or undefined is left out. */
export type HttpFields = Record<string, Field | Field[] | null | undefined>;

export interface HttpRequest {
  /** Relative to the connection's host. A full URL needs no connection. */
  endpoint?: string;
  method?: string;
  query?: HttpFields;
  headers?: Record<string, string>;
  /** At most one of `json`, `form` and `body` can be given. */
  json?: Json;
  form?: HttpFields;
  body?: string;
}

export interface HttpResponse {
  status: number;
  /** After any redirects. */
  url: string;
  /** By lower-case name. A repeated header's values are joined with commas. */
  headers: Record<string, string>;
  /** In the reply's charset, by default UTF-8. Reading it throws if the reply is not such text. */
  readonly text: string;
  bytes(): Uint8Array;
  /** Null for an empty reply. An integer that a double would round, such as a 19-digit id, is a string of its digits. */
  json<Value = Json>(): Value;
}

/** Every string in the request is a template. */
export interface HttpSensorOptions extends HttpRequest {
  /** Default: `http_default`. */
  connection?: string;
  /** False fails the task, or makes a sensor go on waiting. */
  responseCheck?: (response: HttpResponse) => boolean | Promise<boolean>;
}

export interface HttpOptions<Result = string> extends HttpSensorOptions {
  /** Makes the result of a response. Default: its text. */
  responseFilter?: (response: HttpResponse) => Result | Promise<Result>;
  logResponse?: boolean;
}

export interface PagedHttpOptions<Result = string> extends HttpOptions<Result> {
  /** Gives what changes in the next page's request, or nothing after the last page. Its strings are not templates. */
  paginate: (response: HttpResponse) => HttpRequest | null | undefined | Promise<HttpRequest | null | undefined>;
}

/** Sends a request, by default a POST. With `paginate` it returns one result for each page. */
export function http<Result = string>(options: PagedHttpOptions<Result>): Operator<Result[]>;
export function http<Result = string>(options: HttpOptions<Result>): Operator<Result>;
export function http(options: HttpOptions<unknown>): Operator {
  return operatorOf("http", options);
}

/** Waits until a request, by default a GET, succeeds and passes `responseCheck`. */
export function httpSensor(
  options: HttpSensorOptions & { /** The statuses that mean "not yet". Default: 404. */ waitOnStatus?: number[] },
): Operator<true> {
  return operatorOf("httpSensor", options, { sensor: true });
}
