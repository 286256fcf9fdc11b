import { sqlHook } from "dagwire/hooks";
import { sql } from "dagwire/operators";
import { attempt } from "./attempt.js";

export const connection = "service";

/** A connection's settings, which are known only once its server has started. */
export type Settings = () => { type: string };

export const runOn =
  (settings: () => object, defaults = {}) =>
  (text, options = {}) =>
    attempt(settings()).run(sql(text, { connection, ...defaults, ...options }));

export const withHook = (settings: object, work) =>
  attempt(settings).call(async (context) => work(await sqlHook(context, connection)));
