import * as v from "valibot";
import type { Connection } from "../../../../../sdk/contract/index.js";
import { badConnection, extrasOf } from "../../connection.js";

const Properties = v.record(v.string(), v.union([v.string(), v.number(), v.boolean()]));
const Extras = {
  catalog: v.optional(v.string(), "hive"),
  source: v.optional(v.string(), "dagwire"),
  timezone: v.optional(v.string(), "UTC"),
  auth: v.optional(v.picklist(["basic", "jwt", "certs"])),
  jwt__token: v.optional(v.string()),
  session_properties: v.optional(v.union([Properties, v.pipe(v.string(), v.parseJson(), Properties)]), {}),
};

/** A request header that holds `name=value` pairs, and the response headers that add and remove one. */
const LISTS = [
  ["Session", "Set-Session", "Clear-Session"],
  ["Prepared-Statement", "Added-Prepare", "Deallocated-Prepare"],
  ["Role", "Set-Role", "Clear-Role"],
  ["Session-Function", "Added-Session-Functions", "Removed-Session-Function"],
] as const;

/** A request header, and the response header that changes it. */
const VALUES = [
  ["Catalog", "Set-Catalog"],
  ["Schema", "Set-Schema"],
  ["Path", "Set-Path"],
  ["Transaction-Id", "Started-Transaction-Id"],
] as const;

/** The server keeps no session. The client carries it from each reply to the next request. */
export class TrinoHeaders {
  readonly authorization: string | undefined;
  private readonly prefix: string;
  private readonly values = new Map<string, string>();

  constructor(connection: Connection) {
    const { catalog, source, timezone, jwt__token, session_properties } = extrasOf(connection, Extras);
    const { login, password, schema } = connection;
    if (!login) throw badConnection(connection, "needs a login");
    this.prefix = connection.type === "presto" ? "X-Presto-" : "X-Trino-";
    if (jwt__token) this.authorization = `Bearer ${jwt__token}`;
    else if (password) this.authorization = `Basic ${Buffer.from(`${login}:${password}`).toString("base64")}`;
    const properties = Object.entries(session_properties).map(
      ([name, value]) => `${name}=${encodeURIComponent(value)}`,
    );
    this.values
      .set("User", login)
      .set("Original-User", login)
      .set("Source", source)
      .set("Catalog", catalog)
      .set("Schema", schema ?? "")
      .set("Time-Zone", timezone)
      .set("Session", properties.join(","))
      .set("Transaction-Id", "NONE")
      // Without the first, the server rounds times to milliseconds.
      .set("Client-Capabilities", "PARAMETRIC_DATETIME,PATH,SESSION_AUTHORIZATION");
  }

  get inTransaction(): boolean {
    return this.values.get("Transaction-Id") !== "NONE";
  }

  forRequest(): Record<string, string> {
    return Object.fromEntries(
      [...this.values].filter(([, value]) => value).map(([name, value]) => [this.prefix + name, value]),
    );
  }

  update(reply: Headers): void {
    const itemsOf = (text: string | null | undefined): string[] => text?.split(/\s*,\s*/).filter(Boolean) ?? [];
    const nameOf = (item: string): string | undefined => item.split("=")[0];
    for (const [name, change] of VALUES) {
      const value = reply.get(this.prefix + change);
      if (value !== null) this.values.set(name, value);
    }
    if (reply.has(`${this.prefix}Clear-Transaction-Id`)) this.values.set("Transaction-Id", "NONE");
    const resets = reply.get(`${this.prefix}Reset-Authorization-User`) === "true";
    const user = resets ? this.values.get("Original-User") : reply.get(`${this.prefix}Set-Authorization-User`);
    // The roles were those of the user before.
    if (user) this.values.set("User", user).delete("Role");
    for (const [name, add, remove] of LISTS) {
      const added = itemsOf(reply.get(this.prefix + add));
      const replaced = [...added, ...itemsOf(reply.get(this.prefix + remove))].map(nameOf);
      const kept = itemsOf(this.values.get(name)).filter((item) => !replaced.includes(nameOf(item)));
      this.values.set(name, [...kept, ...added].join(","));
    }
  }
}
